"""Running totals and extremes, which start afresh in each segment. A null stays null and is passed over."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.aggregation import accumulators
from morselflow.compute.buffers import Array
from morselflow.compute.hashing import keys
from morselflow.compute.jit import NO_ROW, Flags, Floats, FloatsOut, Rows, RowsOut, Words, WordsOut, kernel
from morselflow.compute.numbers import decimals, wide_decimals
from morselflow.compute.segments import Segments
from morselflow.exceptions import ComputeError


def totals(column: Segments, *, multiply: bool) -> Array:
    """The sum or the product so far, in the column's own type."""
    dtype, valid = column.values.type, buffers.validity_of(column.values)
    if types.is_decimal(dtype):
        return _decimal_sums(column)
    values: NDArray[Any] = buffers.values_of(column.values).astype(
        np.float64 if types.is_float(dtype) else np.int64
    )
    if valid is not None:
        values[~valid] = int(multiply)
    (_accumulate_floats if types.is_float(dtype) else _accumulate_words)(column.groups.ids, multiply, values)
    with np.errstate(over="ignore"):
        return buffers.column_of(values, dtype, valid)


def _decimal_sums(column: Segments) -> Array:
    dtype, words = column.values.type, keys.words_of(column.values)
    if words is not None and np.abs(words.astype(np.float64)).sum() < 2.0**62:
        units = buffers.column_of(words, types.INT64, buffers.validity_of(column.values))
        return decimals.from_integers(totals(column.with_values(units), multiply=False)).view(dtype)
    sums, by_group = wide_decimals.units_of(column.values), [0] * column.groups.count
    for row, group in enumerate(column.groups.ids.tolist()):
        sums[row] = by_group[group] = by_group[group] + sums[row]
    result = wide_decimals.from_units(sums, dtype, buffers.valid_flags(column.values))
    if result.null_count > column.values.null_count:
        raise ComputeError(f"a decimal sum has more than {types.MAX_PRECISION} digits")
    return result


def extreme_rows(column: Segments, *, greatest: bool) -> Rows:
    """The row that holds the least or the greatest value so far."""
    rows = np.full(len(column.values), NO_ROW)
    words = accumulators.least_first(column.values, greatest=greatest)
    _running_least(column.groups.ids, words, buffers.valid_flags(column.values), rows)
    return rows


def weighted_means(column: Segments, alpha: float, *, adjust: bool, ignore_nulls: bool) -> Floats:
    """Exponentially weighted means. Unless nulls are ignored, each one ages the values before it."""
    means = buffers.values_of(column.values).astype(np.float64)
    _weigh(column.groups.ids, buffers.valid_flags(column.values), alpha, adjust, ignore_nulls, means)
    return means


@kernel
def _weigh(
    ids: Rows, valid: Flags, alpha: float, adjust: bool, ignore_nulls: bool, values: FloatsOut
) -> None:
    last, weight = -1, 0.0
    for row in range(len(ids)):
        if not valid[row]:
            continue
        if last < 0 or ids[last] != ids[row]:
            weight = 1.0
        else:
            old, new = weight * (1 - alpha) ** (1 if ignore_nulls else row - last), 1.0 if adjust else alpha
            values[row] = values[last] + (values[row] - values[last]) * new / (old + new)
            weight = old + new if adjust else 1.0
        last = row


@kernel
def _accumulate_words(ids: Rows, multiply: bool, values: WordsOut) -> None:
    for row in range(1, len(ids)):
        if ids[row] == ids[row - 1]:
            values[row] = values[row - 1] * values[row] if multiply else values[row - 1] + values[row]


@kernel
def _accumulate_floats(ids: Rows, multiply: bool, values: FloatsOut) -> None:
    for row in range(1, len(ids)):
        if ids[row] == ids[row - 1]:
            values[row] = values[row - 1] * values[row] if multiply else values[row - 1] + values[row]


@kernel
def _running_least(ids: Rows, words: Words, valid: Flags, rows: RowsOut) -> None:
    least = -1
    for row in range(len(ids)):
        if valid[row]:
            if least < 0 or ids[least] != ids[row] or words[row] < words[least]:
                least = row
            rows[row] = least
