"""window: collect every row, work out each `over` expression, and serve the rows with the results."""

from collections.abc import Mapping, Sequence

from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.expressions.tree import Expression
from morselflow.in_memory.expressions import Evaluator
from morselflow.nodes.parts.gathering import GatheringNode
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style
from morselflow.types import Schema


class WindowNode(GatheringNode):
    name = "window"
    style = Style.MEMORY_INTENSIVE
    reason = "holds every row, since any of them may belong to any partition"

    def __init__(self, input_schema: Schema, kept: Sequence[str], windows: Mapping[str, Expression]) -> None:
        super().__init__([input_schema])
        self._kept = kept
        self._windows = windows

    def make_result(self, state: ExecutionState) -> None:
        self.finish_in_subphase(self._evaluate, state)

    async def _evaluate(self, state: ExecutionState) -> None:
        [frame] = self.gathered()
        held = self.memory.hold(frame)

        def evaluate(window: Expression) -> Array:
            return Evaluator(frame).evaluate(window).values

        results = await state.map_in_parallel(self, evaluate, self._windows.values())
        columns = frame.select(self._kept).columns | dict(zip(self._windows, results, strict=True))
        self.memory.release(held)
        self.outbox.fill([Frame(columns, len(results[0]))], state.settings.morsel_rows)
