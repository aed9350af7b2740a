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
        self.memory.add(held)
        # A partition of about one morsel has a hash table that fits the cache. Partitions would mix up the
        # order of the groups, though.
        wanted = sum(partial.height for partial in partials) // morsel_rows + 1
        count = 1 if self._maintain_order or len(partials) == 1 else min(wanted, _MOST_PARTITIONS)
        partitions = [partials]
        if count > 1:
            pieces = await state.map_in_parallel(self, lambda partial: self._split(partial, count), partials)
            partitions = [list(partition) for partition in zip(*pieces, strict=True)]
        self.outbox.fill(await state.map_in_parallel(self, self._finish, partitions), morsel_rows)
        self.memory.add(-held)

    def _split(self, partial: Frame, partitions: int) -> list[Frame]:
        rows, offsets = partition_rows(self._aggregation.keys_of(partial), partitions).arrange()
        arranged = partial.take(rows)
        return [arranged.slice(start, end - start) for start, end in pairwise(offsets.tolist())]

    def _finish(self, partials: list[Frame]) -> Frame:
        merged = partials[0] if len(partials) == 1 else self._aggregation.merge(Frame.concat(partials))
        return self._aggregation.finish(merged)

    def discard(self) -> None:
        self._partials.drain()
