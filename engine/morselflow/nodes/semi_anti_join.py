"""semi-join and anti-join: keep the left rows that have, or that lack, a match on the right."""

from collections.abc import Iterable

from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.compute.grouping import group_rows
from morselflow.compute.join_table import JoinTable
from morselflow.compute.joining import renamed
from morselflow.expressions.program import Program, Projection
from morselflow.expressions.tree import column
from morselflow.logical.join import RIGHT, Join
from morselflow.nodes.parts.build_side import build_table, concatenate
from morselflow.nodes.parts.partials import Partials
from morselflow.nodes.parts.two_step_join import TwoStepJoin
from morselflow.runtime.pipe import RecvPort
from morselflow.runtime.state import ExecutionState

_MERGE_AT_MORSELS = 20


class SemiAntiJoinNode(TwoStepJoin):
    reason = "holds the distinct keys of its right input"

    def __init__(self, join: Join, morsel_rows: int) -> None:
        super().__init__(build_port=RIGHT)
        self.name = f"{join.options.how}-join"
        self._join = join
        self._left_keys = Program(join.left_keys)
        right_keys = {str(index): key for index, key in enumerate(join.right_keys)}
        self._no_keys = Frame.empty({name: key.dtype for name, key in right_keys.items()})
        keys_of = Projection(right_keys)
        self._keys = Partials(
            self, lambda frame: _distinct(keys_of(frame)), _distinct, _MERGE_AT_MORSELS * morsel_rows
        )
        self._table: JoinTable | None = None

    def spawn_collectors(self, port: RecvPort, state: ExecutionState) -> None:
        self._keys.spawn(port, state)

    async def build(self, state: ExecutionState) -> None:
        keys = await concatenate(self, self._keys.drain() or [self._no_keys], state)
        as_they_are = Program([column(name) for name in keys.columns])
        self._table = await build_table(self, keys, as_they_are, self._join.options.nulls_equal, state)

    def probe(self, frame: Frame, morsel_rows: int) -> Iterable[Frame]:
        assert self._table is not None
        found = self._table.contains(self._left_keys.run(frame))
        rows = buffers.rows_where(found if self._join.options.how == "semi" else ~found)
        return [renamed(frame, self._join.left_columns).keep(rows)]

    def discard(self) -> None:
        self._keys.drain()
        self._table = None


def _distinct(keys: Frame) -> Frame:
    return keys.keep(group_rows(list(keys.columns.values()))[1])
