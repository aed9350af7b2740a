"""asof-join: give each left row the right row whose key is nearest, as both sorted inputs stream by."""

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.joins.joining import renamed, side_by_side
from morselflow.compute.order.ordering import OrderCheck, searchable
from morselflow.expressions.program import Program
from morselflow.logical.node import brief
from morselflow.logical.ordered import AsOfJoin
from morselflow.nodes.base.lockstep import LockstepNode
from morselflow.nodes.buffers.head import Head
from morselflow.types import Schema


class AsOfJoinNode(LockstepNode):
    """Holds the unused rows of the latest morsels, and the right rows that a left row may still match.

    States: reading until the left input is used up, done.
    """

    name = "asof-join"
    reason = "holds only the right rows near the key that it has reached"

    def __init__(self, join: AsOfJoin, right_schema: Schema) -> None:
        super().__init__(inputs=2)
        self._join = join
        self._left, self._right = self.heads
        self._left_key, self._right_key = map(Program, join.keys)
        self._left_check, self._right_check = (OrderCheck([brief(key)], "join_asof") for [key] in join.keys)
        self._nearby = self.memory.hold(Frame.empty(right_schema))
        """The right rows that a left row may still match."""
        self._needs_right = True

    def is_finished(self) -> bool:
        return self._left.exhausted

    def lacking(self) -> Head | None:
        if self._left.starving:
            return self._left
        return self._right if self._needs_right and self._right.starving else None

    def step(self) -> Frame:
        if self._needs_right and self._right.morsels:
            self._advance_right()
        nearby, left = self._nearby.get(), self._left.peek()
        [right_keys], [left_keys] = self._right_key.run(nearby), self._left_key.run(left)
        rows = left.height if self._right.exhausted else _settled_rows(left_keys, right_keys)
        self._needs_right = rows < left.height
        if self._join.matching.check_sortedness:
            self._left_check([left_keys[:rows].drop_null()])
        matches = self._join.matching.match(left_keys[:rows], right_keys)
        matched = renamed(nearby, self._join.right_columns).take(matches, with_gaps=True)
        return side_by_side(renamed(self._left.take(rows), self._join.left_columns), matched)

    def _advance_right(self) -> None:
        """Add a right morsel. Of the rows before it, only those of the last three keys can still matter."""
        nearby = self.memory.release(self._nearby).get()
        old_keys = searchable(*self._right_key.run(nearby))
        first_kept = int(np.searchsorted(old_keys, np.unique(old_keys)[-3:][0])) if nearby.height else 0
        new = self._right.take(self._right.peek().height)
        [new_keys] = self._right_key.run(new)
        if self._join.matching.check_sortedness:
            self._right_check([new_keys.drop_null()])
        self._nearby = self.memory.hold(
            Frame.concat([nearby.slice(first_kept), new.filter(new_keys.is_valid())])
        )


def _settled_rows(left_keys: Array, right_keys: Array) -> int:
    """How many left rows, from the first on, no right row that is still to come could match.

    A key is settled once a greater right key has been seen, with one greater still after it, since "nearest"
    takes the last of equal keys. A null matches nothing, so it is always settled.
    """
    unsettled = buffers.rows_where(buffers.valid_flags(left_keys))
    if len(distinct := np.unique(searchable(right_keys))) >= 2:
        unsettled = unsettled[searchable(left_keys.drop_null()) >= distinct[-2]]
    return int(unsettled[0]) if len(unsettled) else len(left_keys)
