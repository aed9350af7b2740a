"""Finding the rows that pass a filter. Each term of an AND tests only the rows that are still left."""

from collections.abc import Iterable

from morselflow import types
from morselflow.compute import buffers, narrowing
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows
from morselflow.expressions.ops.logic import AND, joined, terms
from morselflow.expressions.program import Program
from morselflow.expressions.ranges import Range, range_of
from morselflow.expressions.tree import Expression

_WORTH_GATHERING = 0.2
"""With a greater share of the rows left, testing them all costs less than picking those out."""


class Condition:
    """A term that can fail is tested first, on every row, so that the other terms cannot hide its error."""

    def __init__(self, predicate: Expression) -> None:
        ranges: dict[str, Range] = {}
        others: dict[frozenset[str], list[Expression]] = {}
        failing = []
        for term in terms(AND, predicate):
            if term.can_fail:
                failing.append(term)
            elif (own := range_of(term)) is not None:
                ranges[own.name] = own & ranges.get(own.name, own)
            else:
                others.setdefault(term.columns, []).append(term)
        # A range with two ends is likely to leave fewer rows, and text is the slowest to test.
        self.tests: list[Range | _Test] = [
            *([_Test(failing)] if failing else []),
            *sorted(ranges.values(), key=lambda each: each.is_open),
            *sorted(map(_Test, others.values()), key=lambda test: test.reads_text),
        ]

    def rows(self, frame: Frame) -> Rows:
        rows = buffers.every_row(frame.height)
        for test in self.tests:
            if len(rows):
                rows = test.narrow(frame, rows)
        return rows


class _Test:
    """Any other terms."""

    def __init__(self, parts: Iterable[Expression]) -> None:
        predicate = joined(AND, parts)
        self._program, self.columns = Program([predicate]), [*predicate.columns]
        self._may_go_by_entry = len(self.columns) == 1 and not predicate.can_fail
        self.reads_text = any(types.is_text(node.dtype) for node in predicate.walk())

    def narrow(self, frame: Frame, rows: Rows) -> Rows:
        if self._may_go_by_entry and buffers.worth_doing_by_entry(frame[self.columns[0]]):
            [name], column = self.columns, frame[self.columns[0]]
            [mask] = self._program.run(Frame({name: column.dictionary}, len(column.dictionary)))
            return narrowing.with_flagged_entry(column, buffers.true_flags(mask), rows)
        if len(rows) < _WORTH_GATHERING * frame.height:
            [mask] = self._program.run(frame.select(self.columns).take(rows))
            return buffers.rows_where(buffers.true_flags(mask), rows)
        return narrowing.flagged(buffers.true_flags(*self._program.run(frame)), rows)
