"""is-first-distinct: whether each value is new. Rows stream through, but every value seen is remembered.

Once those values no longer fit, the rest of the input is kept too, and is answered by partition at the end.
"""

import numpy as np

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.hashing.grouping import group_rows
from morselflow.compute.joins.join_table import JoinTable
from morselflow.expressions.tree import Expression
from morselflow.nodes.base.columnwise import VALUES, ColumnNode
from morselflow.nodes.buffers.outbox import Stream
from morselflow.nodes.buffers.spillable import SpillableBuffer
from morselflow.nodes.spilling.keyed import Keying
from morselflow.nodes.spilling.order import in_order
from morselflow.nodes.spilling.partitions import Input, Partitioning
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.memory_manager import MemoryManager
from morselflow.runtime.node import ComputeNode, Inputs, Outputs
from morselflow.runtime.state import ExecutionState


class _Seen:
    """A set of values. A table cannot grow, so there are several, each over twice the size of the next."""

    def __init__(self, memory: MemoryAccount) -> None:
        self._memory = memory
        self._tables: list[tuple[Frame, JoinTable]] = []

    @property
    def values(self) -> list[Frame]:
        return [values for values, _ in self._tables]

    def add(self, values: Frame) -> Array:
        """Remember the values, and return a flag for each row: whether its value was new."""
        _, rows = group_rows([values[VALUES]])
        for _, table in self._tables:
            rows = rows[~table.contains([values.take(rows)[VALUES]])]
        if len(rows):
            self._remember(values.take(rows))
        is_first = np.zeros(values.height, np.bool_)
        is_first[rows] = True
        return buffers.column_of(is_first, types.BOOLEAN)

    def _remember(self, new: Frame) -> None:
        while self._tables and self._tables[-1][0].height <= 2 * new.height:
            new = Frame.concat([self.pop(), new])
        table = JoinTable([new[VALUES]], nulls_equal=True)
        table.link(0, 1)
        self._tables.append((new, table))
        self._memory.add(new.nbytes + table.nbytes)

    def pop(self) -> Frame:
        values, table = self._tables.pop()
        self._memory.add(-values.nbytes - table.nbytes)
        return values

    def clear(self) -> None:
        while self._tables:
            self.pop()


class _Deferred:
    """The values that were seen while they still fitted in memory, and every row since. Both can spill."""

    def __init__(self, node: ComputeNode, seen: _Seen, frame_rows: int) -> None:
        self._node = node
        self._answered, self.unanswered = SpillableBuffer(node.memory), SpillableBuffer(node.memory)
        while seen.values:
            for frame in seen.pop().split(frame_rows):
                self._answered.add(frame)

    async def answers(self, execution: ExecutionState) -> Stream:
        """The column "first", for the unanswered rows in their order."""
        node = self._node

        async def answer(parts: list[SpillableBuffer]) -> Stream:
            answered, unanswered = parts
            seen = _Seen(node.memory)
            for portion in answered.portions(execution.memory):
                with portion.loaded() as rows:
                    seen.add(rows.select([VALUES]))
            for portion in unanswered.portions(execution.memory):
                with portion.loaded() as rows:
                    is_first = seen.add(rows.select([VALUES]))
                    yield Frame({"position": rows["position"], "first": is_first}, rows.height)
            seen.clear()

        keying = Keying([VALUES])
        inputs = [Input(self._answered, keying), Input(self.unanswered, keying, "position")]
        streams = await Partitioning(node, execution, answer, to_load=_largest).streams(inputs)
        async for frame in await in_order(node, streams, ["position"], execution):
            yield frame

    def clear(self) -> None:
        self._answered.clear()
        self.unanswered.clear()


class IsFirstDistinctNode(ColumnNode):
    """Holds every distinct value so far. Once those no longer fit, it holds the rest of the input too.

    States: streaming, emitting the answers for the rows that it had to hold, done.
    """

    name = "is-first-distinct"
    reason = "passes rows on at once, though it remembers each distinct value"
    can_spill = True
    _manager: MemoryManager

    def __init__(self, output: str, expression: Expression) -> None:
        super().__init__(output, expression)
        self._kept: _Seen | _Deferred = _Seen(self.memory)

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        self._manager = execution.memory
        super().spawn(inputs, outputs, execution)

    def step(self, frame: Frame) -> list[Frame]:
        values = self.arguments(frame)
        if isinstance(self._kept, _Seen) and not self._fit([*self._kept.values, values]):
            self._kept = _Deferred(self, self._kept, max(frame.height, self._manager.least_rows))
        if isinstance(self._kept, _Deferred):
            self._kept.unanswered.add(values)
            return []
        with self._manager.measuring(self.memory):
            is_first = self._kept.add(values)
        self.memory.claimed = 0
        return [self.as_output(is_first)]

    def _fit(self, frames: list[Frame]) -> bool:
        nbytes, rows = sum(each.nbytes for each in frames), sum(each.height for each in frames)
        return self._manager.admits(self.memory, nbytes, rows)

    def flush_lazily(self, execution: ExecutionState) -> list[Stream]:
        if isinstance(self._kept, _Seen):
            return []
        return [(self.as_output(frame["first"]) async for frame in self._kept.answers(execution))]

    def drop_data(self) -> None:
        self._kept.clear()
        super().drop_data()


def _largest(parts: list[SpillableBuffer]) -> SpillableBuffer:
    return max(parts, key=lambda part: part.nbytes)
