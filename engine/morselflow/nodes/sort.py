"""sort: collect every row, order them, and serve them."""

from collections.abc import Sequence

from morselflow.compute.frame import Frame
from morselflow.compute.sorting import Direction, sorted_rows
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Expression
from morselflow.nodes.parts.gathering import GatheringNode
from morselflow.runtime.executor import give_way
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style
from morselflow.types import Schema


class SortNode(GatheringNode):
    name = "sort"
    style = Style.MEMORY_INTENSIVE
    reason = "holds every row, since the last to arrive may be the first to leave"

    def __init__(
        self,
        input_schema: Schema,
        keys: Sequence[Expression],
        directions: Sequence[Direction],
        columns: Sequence[str],
    ) -> None:
        super().__init__([input_schema])
        self._keys = Program(keys)
        self._directions = directions
        self._columns = columns

    def make_result(self, state: ExecutionState) -> None:
        self.finish_in_subphase(self._sort, state)

    async def _sort(self, state: ExecutionState) -> None:
        [frame] = self.gathered()
        unsorted = self.memory.hold(frame)
        await give_way()
        order = sorted_rows(self._keys.run(frame), self._directions)
        payload, size = frame.select(self._columns), state.settings.morsel_rows

        def gather(start: int) -> Frame:
            return payload.take(order[start : start + size])

        self.outbox.fill(await state.map_in_parallel(self, gather, range(0, len(order), size)), size)
        self.memory.release(unsorted)
