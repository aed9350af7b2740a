"""group-by: aggregate each morsel as it comes, then merge the partial results, partition by partition."""

from itertools import pairwise

from morselflow.compute.frame import Frame
from morselflow.compute.grouping import partition_rows
from morselflow.expressions.aggregation import Aggregation
from morselflow.nodes.parts.blocking import BlockingNode
from morselflow.nodes.parts.partials import MERGE_AT_MORSELS, Partials
from morselflow.runtime.node import Inputs
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style

_MOST_PARTITIONS = 64


class GroupByNode(BlockingNode):
    name = "group-by"
    style = Style.MEMORY_INTENSIVE
    reason = "holds a row for every group"

    def __init__(self, aggregation: Aggregation, morsel_rows: int, *, maintain_order: bool) -> None:
        super().__init__()
        self._aggregation = aggregation
        self._maintain_order = maintain_order
        self._partials = Partials(
            self, aggregation.partial, aggregation.merge, MERGE_AT_MORSELS * morsel_rows
        )

    def spawn_collectors(self, inputs: Inputs, state: ExecutionState) -> None:
        assert inputs[0] is not None
        self._partials.spawn(inputs[0], state)

    def make_result(self, state: ExecutionState) -> None:
        self.finish_in_subphase(self._merge, state)

    async def _merge(self, state: ExecutionState) -> None:
        held, morsel_rows = self.memory.held, state.settings.morsel_rows
        partials = self._partials.drain()
        if not partials:
            return
        # A partition of about one morsel has a hash table that fits the cache. Partitions would mix up the
        # order of the groups, though.
        wanted = sum(partial.height for partial in partials) // morsel_rows + 1
        count = 1 if self._maintain_order or len(partials) == 1 else min(wanted, _MOST_PARTITIONS)
        with self.memory.working_with(held):
            partitions = [partials] if count == 1 else await self._partitioned(partials, count, state)
            self.outbox.fill(await state.map_in_parallel(self, self._finish, partitions), morsel_rows)

    async def _partitioned(
        self, partials: list[Frame], count: int, state: ExecutionState
    ) -> list[list[Frame]]:
        """Empties `partials` as it goes, so that only a few exist twice at any time."""
        unsplit = dict(enumerate(partials))
        partials.clear()

        def split(index: int) -> list[Frame]:
            partial = unsplit.pop(index)
            rows, offsets = partition_rows(self._aggregation.keys_of(partial), count).arrange()
            arranged = partial.take(rows)
            return [arranged.slice(start, end - start) for start, end in pairwise(offsets.tolist())]

        pieces = await state.map_in_parallel(self, split, list(unsplit))
        return [list(partition) for partition in zip(*pieces, strict=True)]

    def _finish(self, partials: list[Frame]) -> Frame:
        merged = partials[0] if len(partials) == 1 else self._aggregation.merge(Frame.concat(partials))
        return self._aggregation.finish(merged)

    def discard(self) -> None:
        self._partials.drain()
