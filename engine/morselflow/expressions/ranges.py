"""Comparisons of one column with constants, as the least and the greatest stored value that passes."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers, narrowing
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows
from morselflow.expressions.ops.cast import Cast
from morselflow.expressions.ops.comparison import MIRRORED, Compare
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.ops.logic import AND, OR, terms
from morselflow.expressions.tree import Expression
from morselflow.types import Type

_ALL_WORDS = (-(2**63), 2**63 - 1)
_ALL_FLOATS = (-math.inf, math.inf)


class Range(NamedTuple):
    name: str
    low: float
    high: float

    def __and__(self, other: "Range") -> "Range":
        return Range(self.name, max(self.low, other.low), min(self.high, other.high))

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def is_open(self) -> bool:
        return not {self.low, self.high}.isdisjoint(_ALL_WORDS + _ALL_FLOATS)

    def narrow(self, frame: Frame, rows: Rows) -> Rows:
        return narrowing.within(frame[self.name], rows, self.low, self.high)


def range_of(term: Expression) -> Range | None:
    """One comparison, or an OR of ranges of one column that leave no gap."""
    if term.op != OR or len(term.columns) > 1:
        return _of_comparison(term)
    branches = [[_of_comparison(part) for part in terms(AND, branch)] for branch in terms(OR, term)]
    if not all(map(all, branches)):
        return None
    whole, *others = sorted(reduce(Range.__and__, filter(None, parts)) for parts in branches)
    for other in others:
        if other.low > whole.high:
            return None
        whole = whole._replace(high=max(whole.high, other.high))
    return whole


def _of_comparison(term: Expression) -> Range | None:
    if type(term.op) is not Compare or term.op.symbol not in ("==", "<", "<=", ">", ">="):
        return None
    (own, other), symbol = term.args, term.op.symbol
    if not own.columns:
        own, other, symbol = other, own, MIRRORED[symbol]
    stored, value = own.args[0] if type(own.op) is Cast else own, value_of(other)
    if (
        stored.column_name is None
        or value is None
        or not value.is_valid
        or not narrowing.has_ranges(stored.dtype)
    ):
        return None
    if (edges := _edges(stored.dtype, value)) is None:
        return None
    last_below, first_at_least, last_at_most, first_above = edges
    least, most = _ALL_FLOATS if types.is_float(stored.dtype) else _ALL_WORDS
    low = {"==": first_at_least, ">=": first_at_least, ">": first_above}.get(symbol, least)
    high = {"==": last_at_most, "<=": last_at_most, "<": last_below}.get(symbol, most)
    return Range(stored.column_name, low, high)


def _edges(stored: Type, value: pa.Scalar) -> tuple[float, float, float, float] | None:
    """The stored values that are: the last below `value`, the first not below, and so on."""
    if types.is_float(value.type) and not math.isfinite(math.nextafter(abs(value.as_py()), math.inf)):
        return None
    if stored == value.type == types.FLOAT64:
        own = value.as_py()
        return math.nextafter(own, -math.inf), own, own, math.nextafter(own, math.inf)
    if stored == value.type:
        own = buffers.stored_integer(value)
        return own - 1, own, own, own + 1
    if (widened := _widening(stored, value.type)) is None:
        return None
    units = range(-(10**18), 10**18)
    first, after = (
        units.start + find(units, value.as_py(), key=widened) for find in (bisect_left, bisect_right)
    )
    return first - 1, first, after - 1, after


def _widening(stored: Type, target: Type) -> Callable[[int], float | Decimal] | None:
    """What a cast makes of a stored whole number, if it keeps the numbers in order and turns none to null."""
    if not (types.is_decimal(stored) or stored == types.INT32):
        return None
    scale, digits = (stored.scale, stored.precision) if types.is_decimal(stored) else (0, 10)
    if target == types.FLOAT64:
        return lambda units: units / 10.0**scale
    is_wider = (
        types.is_decimal(target)
        and scale <= target.scale
        and digits - scale <= target.precision - target.scale
    )
    if is_wider or (stored, target) == (types.INT32, types.INT64):
        return lambda units: Decimal(f"{units}e{-scale}")
    return None
