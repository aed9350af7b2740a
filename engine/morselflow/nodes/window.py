"""window: collect every row, work out each `over` expression, and serve the rows with the results.

Rows that do not fit are worked out a part at a time, in one *pass* for the expressions that share a key.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.joins.joining import side_by_side
from morselflow.expressions.ops.window import Over, OverTime
from morselflow.expressions.tree import Expression, columns_in
from morselflow.in_memory.expressions import Evaluator
from morselflow.nodes.base.blocking import BlockingNode, Collecting
from morselflow.nodes.base.stateful import MakingResult, State
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.inbox import Inbox
from morselflow.nodes.buffers.outbox import Outbox, Stream
from morselflow.nodes.buffers.spillable import SpillableBuffer, concatenate
from morselflow.nodes.spilling.keyed import keying
from morselflow.nodes.spilling.order import beside, in_order
from morselflow.nodes.spilling.partitions import Input, Partitioning
from morselflow.runtime.executor import give_way
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style
from morselflow.types import Schema, unused_name

_SCRATCH_PER_ROW = 64
"""An estimate for a window that sorts its partitions: their order, its inverse, ties and results."""


@dataclass
class _Pass:
    """Windows that all partition by these keys."""

    keys: list[Expression]
    windows: dict[str, Expression]


class WindowNode(BlockingNode):
    """Holds every row, and then the rows with their results.

    States: collecting, emitting, done. The windows are worked out between the first two.
    """

    name = "window"
    style = Style.MEMORY_INTENSIVE
    reason = "holds every row, since any of them may belong to any partition"

    def __init__(self, input_schema: Schema, kept: Sequence[str], windows: Mapping[str, Expression]) -> None:
        self._passes = _passes(windows)
        self.can_spill = bool(self._passes)
        super().__init__()
        self._input_schema = input_schema
        self._kept = kept
        self._windows = windows
        self.state = Collecting(self, [Inbox(self)], is_expensive=True)

    def end_collecting(self, collected: Sequence[Collector], execution: ExecutionState) -> State:
        return MakingResult(self, collected, self._evaluate)

    async def _evaluate(self, collected: Sequence[Collector], execution: ExecutionState) -> Outbox:
        rows = collected[0].take_all()
        scratch = _SCRATCH_PER_ROW * min(len(self._windows), execution.settings.threads)
        if not self.can_spill or execution.memory.admits(self.memory, rows.nbytes, rows.rows, scratch):
            return await self._evaluate_at_once(rows, execution)
        return await self._evaluate_by_partition(rows, execution)

    async def _evaluate_at_once(self, rows: SpillableBuffer, execution: ExecutionState) -> Outbox:
        input_bytes = rows.nbytes
        frame = await concatenate(self, rows, self._input_schema, execution)
        results = await self._results(self._windows, frame, execution)
        self.memory.add(-input_bytes)
        columns = frame.select(self._kept).columns | results.columns
        return Outbox.of_frames(self.memory, [Frame(columns, results.height)], execution.settings.morsel_rows)

    async def _results(
        self, windows: Mapping[str, Expression], frame: Frame, execution: ExecutionState
    ) -> Frame:
        def evaluate(window: Expression) -> Array:
            return Evaluator(frame).evaluate(window).values

        results = await execution.map_in_parallel(self, evaluate, windows.values())
        return Frame(dict(zip(windows, results, strict=True)), len(results[0]))

    async def _evaluate_by_partition(self, rows: SpillableBuffer, execution: ExecutionState) -> Outbox:
        """Each pass puts its results beside those of the earlier ones. At last they go beside the rows."""
        first, *others = self._passes
        results = await self._results_of_pass(first, rows, execution)
        for other in others:
            earlier = SpillableBuffer(self.memory)
            async for frame in results:
                earlier.add(frame)
                await give_way()
            pairs = beside(earlier, await self._results_of_pass(other, rows, execution))
            results = (side_by_side(*pair) async for pair in pairs)
        pairs = beside(rows, (frame.select(self._windows) async for frame in results))
        return Outbox.of_streams([(side_by_side(own.select(self._kept), new) async for own, new in pairs)])

    async def _results_of_pass(self, work: _Pass, rows: SpillableBuffer, execution: ExecutionState) -> Stream:
        """In the order of the rows. Only the columns that the expressions read are partitioned."""
        position = unused_name("row position", [*self._input_schema, *self._windows])

        async def evaluate_part(parts: list[SpillableBuffer]) -> Stream:
            with parts[0].loaded() as part:
                with execution.memory.measuring(self.memory, part.nbytes + _SCRATCH_PER_ROW * part.height):
                    results = await self._results(work.windows, part, execution)
                yield side_by_side(results, part.select([position]))

        read = sorted(columns_in(work.windows.values()))
        source = Input(rows, keying(work.keys, read), position, keep=True)
        partitioning = Partitioning(self, execution, evaluate_part, scratch_per_row=_SCRATCH_PER_ROW)
        return await in_order(self, await partitioning.streams([source]), [position], execution)


def _passes(windows: Mapping[str, Expression]) -> list[_Pass]:
    """None at all if any window needs every row at once."""
    passes: list[_Pass] = []
    for name, window in windows.items():
        if not (keys := _partition_keys(window)):
            return []
        for each in passes:
            if shared := [key for key in each.keys if key in keys]:
                each.keys, each.windows[name] = shared, window
                break
        else:
            passes.append(_Pass(keys, {name: window}))
    return passes


def _partition_keys(window: Expression) -> list[Expression]:
    """The keys by which it partitions, if each row's result depends on its partition alone."""
    op, keys = window.op, [key for key_list in window.args[1:] for key in key_list.args]
    by_partition = isinstance(op, Over) and not isinstance(op, OverTime) and op.mapping != "explode"
    if not by_partition or not all(key.elementwise for key in keys):
        return []
    return [key for key in window.args[1].args if not key.constant]
