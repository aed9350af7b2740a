"""The match of an as-of join: for each left key, the nearest of the sorted right keys."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from morselflow import types
from morselflow.compute import buffers, casting
from morselflow.compute.buffers import Array
from morselflow.compute.jit import NO_ROW, Rows
from morselflow.compute.order.ordering import searchable
from morselflow.compute.time import calendar
from morselflow.compute.time.calendar import Interval

Strategy = Literal["backward", "forward", "nearest"]


@dataclass(frozen=True)
class AsOf:
    """The options of an as-of join, and the search that follows them."""

    strategy: Strategy = "backward"
    tolerance: float | Interval | None = None
    allow_exact_matches: bool = True
    check_sortedness: bool = True

    def match(self, left: Array, right: Array) -> Rows:
        """A right row for each left row, or NO_ROW. `right` has no nulls."""
        matches = np.full(len(left), NO_ROW)
        rows = buffers.rows_where(buffers.valid_flags(left))
        if len(rows) == 0 or len(right) == 0:
            return matches
        left = buffers.take_rows(left, rows)
        wanted, known = searchable(left), searchable(right)
        before = np.searchsorted(known, wanted, "right" if self.allow_exact_matches else "left") - 1
        after = np.searchsorted(known, wanted, "left" if self.allow_exact_matches else "right")
        chosen = after if self.strategy == "forward" else before
        if self.strategy == "nearest":
            # Of equal keys the last wins, and so does the later of two that are equally near.
            last = np.searchsorted(known, known.take(after, mode="clip"), "right") - 1
            is_nearer = _distances(left, right, last) <= _distances(left, right, before)
            chosen = np.where((after < len(known)) & ((before < 0) | is_nearer), last, before)
        found = (chosen >= 0) & (chosen < len(known))
        if self.tolerance is not None:
            found &= _distances(left, right, chosen) <= self._tolerance_in_ticks(left)
        matches[rows[found]] = chosen[found]
        return matches

    def _tolerance_in_ticks(self, left: Array) -> Any:
        if not isinstance(self.tolerance, Interval):
            return self.tolerance
        return self.tolerance.fixed_ticks(
            calendar.DAY_NS if left.type == types.TIME else casting.ticks_per_day(left.type)
        )


def _distances(left: Array, right: Array, rows: NDArray[Any]) -> Any:
    if types.is_float(left.type) or types.is_decimal(left.type):
        ours, theirs = (buffers.values_of(casting.cast(column, types.FLOAT64)) for column in (left, right))
        with np.errstate(invalid="ignore"):
            return np.abs(ours - theirs.take(rows, mode="clip"))
    ours, theirs = searchable(left), searchable(right).take(rows, mode="clip")
    return (np.maximum(ours, theirs) - np.minimum(ours, theirs)).view(np.uint64)
