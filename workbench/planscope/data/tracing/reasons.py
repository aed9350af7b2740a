"""Why an operation dropped some rows, in a sentence: the term that was false, or the key that met no row."""

from collections.abc import Sequence
from typing import Any

import plantext
from morselflow.compute.python_values import for_display
from planscope.data.frames import Frame, column_named, table_of
from planscope.data.places import text_of
from planscope.data.tracing.forward import Descent, Flags
from planscope.data.written import operations
from planscope.data.written.operations import Operation
from planscope.data.written.terms import Term
from plantext import listing, printable

_MOST_EXAMPLES = 3
_MOST_COLUMNS = 4
_SIDES = ("left", "right")


def reason_for(descent: Descent, operation: Operation, lost: Flags) -> str:
    """It runs a query, to quote the values of the rows."""
    side = next(
        side
        for side in descent.sides_followed(operation)
        if (descent.present[operation.inputs[side]] & lost).any()
    )
    rows = _LostRows(descent, operation.inputs[side], lost)
    match operation:
        case operations.Filter():
            return _failed_conditions(rows, operation.conditions)
        case operations.Join():
            return _unmatched(rows, operation, side)
        case operations.Unique():
            keys = rows.examples({name: column_named(rows.engine, name) for name in operation.subset})
            if operation.keep == "none":
                return f'Another row has the same {keys}, and keep="none" drops them all.'
            return f"Another row with {keys} was kept."
        case operations.Slice():
            return f"The step keeps only {_kept_by(operation)}."
        case operations.Explode():
            return f"{listing(operation.columns)} is an empty list or null, and gives no row."
    return "It falls into no group or window of this step."


class _LostRows:
    """The rows at an operation's input that it is about to drop."""

    def __init__(self, descent: Descent, input: Operation, lost: Flags) -> None:
        self._descent, self._input = descent, input
        self._rows = descent.only(descent.frames[input], lost)
        self.engine = descent.query.engine

    def with_values(self, terms: Sequence[Term]) -> tuple[Frame, list[Any]]:
        """The rows with a column for each term, and those columns."""
        query = self._descent.query
        values = {query.new_name(): term.expr for term in terms}
        columns = [self.engine.col(name) for name in values]
        if all(term.is_elementwise for term in terms):
            return self._rows.with_columns(**values), columns
        tags = {tag: tag for tag in query.taggings[self._input].tags}
        return self._descent.beside(
            query.frames[self._input].with_columns(**values), self._rows, tags
        ), columns

    def count(self, frames: Sequence[Frame]) -> list[int]:
        """How many of the picked rows each frame has."""
        counts = [frame.select(self.engine.col(self._descent.number).n_unique()) for frame in frames]
        return [each.item() for each in self._descent.query.collect(counts)]

    def examples(self, values: dict[str, Any], rows: Frame = None) -> str:
        """Such as `id = 7`, or `id = 7, 8, 9 and more`."""
        titles, exprs = list(values)[:_MOST_COLUMNS], list(values.values())[:_MOST_COLUMNS]
        chosen = (self._rows if rows is None else rows).sort(self._descent.number)
        chosen = chosen.select(expr.alias(f"value_{number}") for number, expr in enumerate(exprs))
        [found] = self._descent.query.collect([chosen.unique(maintain_order=True).head(_MOST_EXAMPLES + 1)])
        table = table_of(found)
        shown = [
            _together([_spelt(column[row]) for column in table.columns]) for row in range(table.num_rows)
        ]
        more = " and more" if len(shown) > _MOST_EXAMPLES else ""
        return f"{_together(titles)} = {', '.join(shown[:_MOST_EXAMPLES])}{more}"


def _failed_conditions(lost: _LostRows, conditions: Sequence[Term]) -> str:
    """A row is put down to the first term that is not true for it."""
    rows, columns = lost.with_values(conditions)
    cases = []
    for term, column in zip(conditions, columns, strict=True):
        cases += [(term, "false", rows.filter(~column)), (term, "null", rows.filter(column.is_null()))]
        rows = rows.filter(column)
    counted = [
        (case, count)
        for case, count in zip(cases, lost.count([case[2] for case in cases]), strict=True)
        if count
    ]
    sentences = []
    for (term, value, failing), count in counted:
        share = f" for {plantext.rows(count)}" if len(counted) > 1 else ""
        read = {name: column_named(lost.engine, name) for name in sorted(term.columns)}
        where = f", where {lost.examples(read, failing)}" if read else ""
        sentences.append(f"{text_of(term)} is {value}{share}{where}.")
    return " ".join(sentences) or "The condition was not true, though it is when the query runs again."


def _unmatched(lost: _LostRows, join: operations.Join, side: int) -> str:
    other = f"on the {_SIDES[1 - side]}"
    condition = " and ".join(text_of(term) for term in join.conditions)
    if not join.keys[side]:
        if join.how == "anti":
            return f"There are rows {other}, and an anti join keeps only the rows that meet none."
        return f"No row {other} makes {condition} true." if condition else f"There are no rows {other}."
    rows, columns = lost.with_values(join.keys[side])
    keys = {term.column or text_of(term): each for term, each in zip(join.keys[side], columns, strict=True)}
    if join.how == "anti":
        return f"The key {lost.examples(keys, rows)} has a match {other}, and an anti join drops such rows."
    if join.how == "asof":
        return f"With {lost.examples(keys, rows)}, it is not the nearest match of any row {other}."
    has_null = lost.engine.any_horizontal(each.is_null() for each in columns) & (not join.nulls_equal)
    nulls, others = rows.filter(has_null), rows.filter(~has_null)
    null_count, other_count = lost.count([nulls, others])
    sentences = []
    if null_count:
        share = f" in {plantext.rows(null_count)}" if other_count else ""
        sentences.append(f"The key {' or '.join(keys)} is null{share}, and a null key matches no row.")
    if other_count:
        proviso = f" for which {condition} is true" if condition else ""
        sentences.append(f"The key {lost.examples(keys, others)} found no match {other}{proviso}.")
    return " ".join(sentences)


def _kept_by(slice: operations.Slice) -> str:
    if slice.offset < 0 and slice.length in (None, -slice.offset):
        return "the last row" if slice.offset == -1 else f"the last {plantext.rows(-slice.offset)}"
    if slice.length is None:
        return f"the rows after the first {slice.offset:,}"
    if slice.offset == 0:
        return "the first row" if slice.length == 1 else f"the first {plantext.rows(slice.length)}"
    return f"{plantext.rows(slice.length)} from position {slice.offset:,} on"


def _together(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _spelt(value: Any) -> str:
    shown = for_display(value) if value.is_valid else None
    is_text = isinstance(shown, str) and isinstance(value.as_py(), str)
    return "null" if shown is None else printable(f'"{shown}"' if is_text else str(shown), 40)
