"""One value for each group of rows: the loops behind every aggregation. Nulls are skipped."""

import numpy as np
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing import keys
from morselflow.compute.hashing.grouping import Groups
from morselflow.compute.jit import NO_ROW, Floats, FloatsOut, Rows, RowsOut, Words, WordsOut, kernel
from morselflow.compute.numbers import decimals
from morselflow.exceptions import ComputeError


def without_nulls(groups: Groups, column: Array) -> tuple[Groups, Array]:
    """The groups and the column, without the rows in which it is null."""
    valid = buffers.validity_of(column)
    if valid is None:
        return groups, column
    rows = buffers.rows_where(valid)
    return groups.keep(rows), buffers.take_rows(column, rows)


def counts(groups: Groups, column: Array) -> Words:
    """How many values each group has that are not null."""
    valid = buffers.validity_of(column)
    return (groups if valid is None else groups.keep(buffers.rows_where(valid))).sizes()


def sums(groups: Groups, column: Array) -> Array:
    """Sums as Float64, as a decimal of full precision, or as Int64, which wraps around."""
    groups, column = without_nulls(groups, column)
    if types.is_decimal(column.type):
        return decimals.sums(groups.ids, groups.count, column)
    values = buffers.values_of(column)
    if types.is_float(column.type):
        return buffers.column_of(float_sums(groups, values.astype(np.float64, copy=False)), types.FLOAT64)
    totals = np.zeros(groups.count, np.int64)
    _add_words(groups.ids, buffers.as_words(values), totals)
    return buffers.column_of(totals, types.INT64)


def float_sums(groups: Groups, values: Floats) -> Floats:
    """Each group's sum. The values have no nulls."""
    totals = np.zeros(groups.count, np.float64)
    _add_floats(groups.ids, values, totals)
    return totals


def least_first(column: Array, *, greatest: bool) -> Words:
    """Words that are least for the value that is looked for. NaN wins only where there is no number."""
    words = keys.ordered_words(column)
    if greatest:
        words = ~words
        if types.is_float(column.type):
            words[np.isnan(buffers.values_of(column))] = np.iinfo(np.int64).max
    return words


def extreme_rows(groups: Groups, column: Array, *, greatest: bool) -> Rows:
    """The first row that holds each group's least or greatest value, or NO_ROW."""
    words = least_first(column, greatest=greatest)
    valid = buffers.validity_of(column)
    rows = buffers.every_row(len(column)) if valid is None else buffers.rows_where(valid)
    winners = np.full(groups.count, NO_ROW)
    _least_rows(groups.ids, words, rows, np.empty(groups.count, np.int64), winners)
    return winners


def end_rows(groups: Groups, *, last: bool) -> Rows:
    """Each group's first or last row, or NO_ROW."""
    winners = np.full(groups.count, NO_ROW)
    _end_rows(groups.ids, last, winners)
    return winners


def only_row(counts: Value, values: Value) -> Array:
    """The values of a subquery, which has so many rows for each of them."""
    if pc.any(pc.greater(counts, 1)).as_py():
        raise ComputeError(
            "a subquery that is used as a value gave more than one row. Use IN, an aggregate or LIMIT 1"
        )
    return values


def picked(column: Array, rows: Rows) -> Array:
    """One row of the column for each group, or null."""
    return buffers.plain(buffers.take_rows(column, rows, with_gaps=True))


def ranks(column: Array) -> Array:
    """Integers in the order of the values, in which NaN is greater than every number."""
    return buffers.column_of(keys.ordered_words(column), types.INT64, buffers.validity_of(column))


def exact_sums(groups: Groups, column: Array) -> list[Array]:
    """Each group's sum, and its number of values. A sum of integers is a decimal, and never wraps around."""
    groups, column = without_nulls(groups, column)
    if column.type in (types.INT64, types.UINT64):
        values = buffers.values_of(column)
        if max(-int(values.min(initial=0)), int(values.max(initial=0))) * len(values) >= 2**63:
            column = decimals.from_integers(column)
    totals = sums(groups, column)
    if totals.type == types.INT64 and not types.is_duration(column.type):
        totals = decimals.from_integers(totals)
    return [totals, buffers.column_of(groups.sizes(), types.INT64)]


def unless_empty(values: Array, counts: Array) -> Array:
    """Null for each group that has no value."""
    return pc.if_else(pc.greater(counts, 0), values, None)


def zero_if_single(values: Array, counts: Array) -> Array:
    """0 for each group that has just one value."""
    return pc.if_else(pc.equal(counts, 1), 0.0, values)


@kernel
def _add_words(ids: Rows, values: Words, totals: WordsOut) -> None:
    for row in range(len(ids)):
        totals[ids[row]] += values[row]


@kernel
def _add_floats(ids: Rows, values: Floats, totals: FloatsOut) -> None:
    for row in range(len(ids)):
        totals[ids[row]] += values[row]


@kernel
def _least_rows(ids: Rows, words: Words, rows: Rows, least: WordsOut, winners: RowsOut) -> None:
    for row in rows:
        group = ids[row]
        if winners[group] == NO_ROW or words[row] < least[group]:
            least[group] = words[row]
            winners[group] = row


@kernel
def _end_rows(ids: Rows, last: bool, winners: RowsOut) -> None:
    for step in range(len(ids)):
        row = step if last else len(ids) - 1 - step
        winners[ids[row]] = row
