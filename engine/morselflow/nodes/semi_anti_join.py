"""semi-join and anti-join: keep the left rows that have, or that lack, a match on the right."""

from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.compute.joining import renamed
from morselflow.expressions.program import Program
from morselflow.logical.join import Join
from morselflow.nodes.parts.keyed_join import KeyKeepingJoin


class SemiAntiJoinNode(KeyKeepingJoin):
    def __init__(self, join: Join, morsel_rows: int) -> None:
        super().__init__(join.right_keys, join.options.nulls_equal, morsel_rows)
        self.name = f"{join.options.how}-join"
        self._join = join
        self._left_keys = Program(join.left_keys)

    def probe(self, frame: Frame, morsel_rows: int) -> list[Frame]:
        found = self.contains(self._left_keys.run(frame))
        rows = buffers.rows_where(found if self._join.options.how == "semi" else ~found)
        return [renamed(frame, self._join.left_columns).keep(rows)]
