"""Finding the rows that pass a filter. Each term of an AND tests only the rows that are still left."""

import math
from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from morselflow import types
from morselflow.compute import buffers, narrowing
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows
from morselflow.expressions.ops.comparison import MIRRORED, Compare
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.ops.logic import AND, OR, joined, terms
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Expression

_LEAST_WORD, _GREATEST_WORD = -(2**63), 2**63 - 1
_WORTH_GATHERING = 0.2
"""With a greater share of the rows left, testing them all costs less than picking those out."""


class Condition:
    """A term that can fail is tested first, on every row, so that the other terms cannot hide its error."""

    def __init__(self, predicate: Expression) -> None:
        ranges: dict[str, _Range] = {}
        others: dict[frozenset[str], list[Expression]] = {}
        failing = []
        for term in terms(AND, predicate):
            if term.can_fail:
                failing.append(term)
            elif (own := _range_of(term)) is not None:
                ranges[own.name] = own & ranges.get(own.name, own)
            else:
                others.setdefault(term.columns, []).append(term)
        self._tests: list[_Range | _Test] = [
            *([_Test(failing)] if failing else []),
            *sorted(ranges.values(), key=lambda each: each.is_open),
            *sorted(map(_Test, others.values()), key=lambda test: test.reads_text),
        ]

    def rows(self, frame: Frame) -> Rows:
        rows = buffers.every_row(frame.height)
        for test in self._tests:
            if len(rows):
                rows = test.narrow(frame, rows)
        return rows


class _Range(NamedTuple):
    """Comparisons of one column with constants, as the least and the greatest stored value that passes."""

    name: str
    low: float
    high: float

    def __and__(self, other: "_Range") -> "_Range":
        return _Range(self.name, max(self.low, other.low), min(self.high, other.high))

    @property
    def is_open(self) -> bool:
        """A range with two ends is likely to leave fewer rows."""
        return self.low in (_LEAST_WORD, -math.inf) or self.high in (_GREATEST_WORD, math.inf)

    def narrow(self, frame: Frame, rows: Rows) -> Rows:
        return narrowing.within(frame[self.name], rows, self.low, self.high)


class _Test:
    """Any other terms."""

    def __init__(self, parts: Iterable[Expression]) -> None:
        predicate = joined(AND, parts)
        self._program, self._columns, self._can_fail = (
            Program([predicate]),
            [*predicate.columns],
            predicate.can_fail,
        )
        self.reads_text = any(types.is_text(node.dtype) for node in predicate.walk())

    def narrow(self, frame: Frame, rows: Rows) -> Rows:
        if self._is_one_small_dictionary(frame):
            [name], column = self._columns, frame[self._columns[0]]
            [mask] = self._program.run(Frame({name: column.dictionary}, len(column.dictionary)))
            return narrowing.with_flagged_entry(column, buffers.true_flags(mask), rows)
        if len(rows) < _WORTH_GATHERING * frame.height:
            [mask] = self._program.run(frame.select(self._columns).take(rows))
            return rows.take(buffers.rows_where_true(mask))
        return narrowing.flagged(buffers.true_flags(*self._program.run(frame)), rows)

    def _is_one_small_dictionary(self, frame: Frame) -> bool:
        if len(self._columns) != 1 or self._can_fail:
            return False
        column = frame[self._columns[0]]
        return buffers.is_encoded(column) and len(column.dictionary) < len(column) and not column.null_count


def _range_of(term: Expression) -> _Range | None:
    """One comparison, or an OR of ranges of one column that leave no gap."""
    if term.op != OR:
        return _compared_range(term)
    branches = [[_compared_range(part) for part in terms(AND, branch)] for branch in terms(OR, term)]
    if len(term.columns) > 1 or not all(map(all, branches)):
        return None
    whole, *others = sorted(reduce(_Range.__and__, filter(None, parts)) for parts in branches)
    for other in others:
        if other.low > whole.high:
            return None
        whole = whole._replace(high=max(whole.high, other.high))
    return whole


def _compared_range(term: Expression) -> _Range | None:
    if type(term.op) is not Compare or term.op.symbol not in ("==", "<", "<=", ">", ">="):
        return None
    (own, other), symbol = term.args, term.op.symbol
    if own.column_name is None:
        own, other, symbol = other, own, MIRRORED[symbol]
    scalar = value_of(other)
    if (
        own.column_name is None
        or scalar is None
        or not scalar.is_valid
        or not narrowing.has_ranges(own.dtype)
    ):
        return None
    if types.is_float(own.dtype):
        value, ends = scalar.as_py(), (-math.inf, math.inf)
        below, above = (math.nextafter(value, end) for end in ends)
        if not math.isfinite(above - below):
            return None
    else:
        value, ends = buffers.stored_integer(scalar), (_LEAST_WORD, _GREATEST_WORD)
        below, above = value - 1, value + 1
    low = {"==": value, ">=": value, ">": above}.get(symbol, ends[0])
    high = {"==": value, "<=": value, "<": below}.get(symbol, ends[1])
    return _Range(own.column_name, low, high)
