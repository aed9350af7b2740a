"""Narrowing a list of rows down to those whose value passes a test. A null passes none.

Every loop writes each row and counts only those that pass, so it has no branch to mispredict.
"""

import numpy as np

from morselflow import types
from morselflow.compute import buffers, keys
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Flags, Floats, HalfWords, Rows, RowsOut, Unsigned, Words, inlined, kernel
from morselflow.types import Type


def has_ranges(dtype: Type) -> bool:
    """Whether `within` takes columns of this type."""
    if types.is_decimal(dtype):
        return keys.fits_a_word(dtype)
    is_time = types.is_temporal(dtype) and dtype.byte_width <= 8
    return is_time or dtype in (types.INT32, types.INT64, types.FLOAT64)


def within(column: Array, rows: Rows, low: float, high: float) -> Rows:
    """The bounds are included, and are as the values are stored: days, say, or a decimal's units.

    NaN is above every number, and passes only where `high` is infinite.
    """
    if low > high:
        return rows[:0]
    kept = buffers.allocate(len(rows), np.uint32)
    if types.is_float(column.type):
        count = _floats_within(buffers.values_of(column), rows, low, high, kept)
    elif types.is_decimal(column.type):
        count = _words_within(buffers.halves_of(column), 2, rows, int(low), np.uint64(high - low), kept)
    elif column.type.byte_width == 8:
        count = _words_within(buffers.values_of(column), 1, rows, int(low), np.uint64(high - low), kept)
    else:
        count = _half_words_within(buffers.values_of(column), rows, int(low), np.uint64(high - low), kept)
    return not_null(column, kept[:count])


def not_null(column: Array, rows: Rows) -> Rows:
    valid = buffers.validity_of(column)
    return rows if valid is None else flagged(valid, rows)


def flagged(flags: Flags, rows: Rows) -> Rows:
    kept = buffers.allocate(len(rows), np.uint32)
    return kept[: _flagged(flags, rows, kept)]


def with_flagged_entry(column: Array, flags: Flags, rows: Rows) -> Rows:
    """For a column that is dictionary-encoded, and a flag for each entry of its dictionary."""
    rows = not_null(column, rows)
    kept = buffers.allocate(len(rows), np.uint32)
    return kept[: _with_flagged_entry(buffers.values_of(column.indices), flags, rows, kept)]


@inlined
def _is_within(value: int, low: int, span: Unsigned) -> np.uint64:
    """Below `low` the difference wraps around to a huge one, so one comparison tests both ends."""
    return np.uint64(np.uint64(value - low) <= span)


@kernel
def _words_within(words: Words, step: int, rows: Rows, low: int, span: Unsigned, kept: RowsOut) -> int:
    count = np.uint64(0)
    for row in rows:
        kept[count] = row
        count += _is_within(words[row * np.uint64(step)], low, span)
    return int(count)


@kernel
def _half_words_within(values: HalfWords, rows: Rows, low: int, span: Unsigned, kept: RowsOut) -> int:
    count = np.uint64(0)
    for row in rows:
        kept[count] = row
        count += _is_within(values[row], low, span)
    return int(count)


@kernel
def _floats_within(values: Floats, rows: Rows, low: float, high: float, kept: RowsOut) -> int:
    count, is_open = np.uint64(0), high == np.inf
    for row in rows:
        kept[count] = row
        count += np.uint64((not values[row] < low) & ((values[row] <= high) | is_open))
    return int(count)


@kernel
def _flagged(flags: Flags, rows: Rows, kept: RowsOut) -> int:
    count = np.uint64(0)
    for row in rows:
        kept[count] = row
        count += np.uint64(flags[row])
    return int(count)


@kernel
def _with_flagged_entry(entries: HalfWords, flags: Flags, rows: Rows, kept: RowsOut) -> int:
    count = np.uint64(0)
    for row in rows:
        kept[count] = row
        count += np.uint64(flags[np.uint32(entries[row])])
    return int(count)
