"""Two-step joins that keep their whole build side, and those that keep only its keys."""

from collections.abc import Sequence

from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.grouping import group_rows
from morselflow.compute.jit import Flags
from morselflow.compute.join_table import JoinTable
from morselflow.expressions.program import Program, Projection
from morselflow.expressions.tree import Expression, column
from morselflow.logical.join import RIGHT
from morselflow.nodes.parts.buffers import Inbox
from morselflow.nodes.parts.build_side import build_table, concatenate
from morselflow.nodes.parts.partials import MERGE_AT_MORSELS, Partials
from morselflow.nodes.parts.two_step_join import TwoStepJoin
from morselflow.runtime.memory import SpillFrame
from morselflow.runtime.pipe import RecvPort
from morselflow.runtime.state import ExecutionState
from morselflow.types import Schema


class RowKeepingJoin(TwoStepJoin):
    reason = "holds its build side"

    def __init__(self, build_port: int, build_schema: Schema) -> None:
        super().__init__(build_port)
        self._build_schema = build_schema
        self._inbox = Inbox(self.memory)
        self._built: SpillFrame | None = None

    @property
    def built(self) -> Frame:
        assert self._built is not None
        return self._built.get()

    def spawn_collectors(self, port: RecvPort, state: ExecutionState) -> None:
        self._inbox.spawn(self, port, state)

    async def build(self, state: ExecutionState) -> None:
        frames = self._inbox.drain() or [Frame.empty(self._build_schema)]
        self._built = self.memory.hold(await concatenate(self, frames, state))

    def discard(self) -> None:
        self._inbox.drain()
        self._built = None


class KeyKeepingJoin(TwoStepJoin):
    reason = "holds the distinct keys of its right input"

    def __init__(self, right_keys: Sequence[Expression], nulls_equal: bool, morsel_rows: int) -> None:
        super().__init__(build_port=RIGHT)
        keys = {str(index): key for index, key in enumerate(right_keys)}
        keys_of = Projection(keys)
        self._nulls_equal = nulls_equal
        self._no_keys = Frame.empty({name: key.dtype for name, key in keys.items()})
        self._keys = Partials(
            self, lambda frame: _distinct(keys_of(frame)), _distinct, MERGE_AT_MORSELS * morsel_rows
        )
        self._table: JoinTable | None = None

    def contains(self, keys: list[Array]) -> Flags:
        assert self._table is not None
        return self._table.contains(keys)

    def spawn_collectors(self, port: RecvPort, state: ExecutionState) -> None:
        self._keys.spawn(port, state)

    async def build(self, state: ExecutionState) -> None:
        keys = await concatenate(self, self._keys.drain() or [self._no_keys], state)
        as_they_are = Program([column(name) for name in keys.columns])
        self._table = await build_table(self, keys, as_they_are, self._nulls_equal, state)

    def discard(self) -> None:
        self._keys.drain()
        self._table = None


def _distinct(keys: Frame) -> Frame:
    return keys.keep(group_rows(list(keys.columns.values()))[1])
