"""Decimals as whole numbers of their smallest unit, for rounding, division and running sums.

The numbers are Int64 where that leaves room to spare, and Python's integers otherwise.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.hashing import keys
from morselflow.compute.jit import Flags
from morselflow.compute.numbers import decimals, wide_decimals
from morselflow.types import Type

Units: TypeAlias = NDArray[Any]


def units_of(column: Array, *, times: int = 1) -> Units:
    """A decimal or integer column, with 0 for null. The numbers can be multiplied by `times`."""
    column = column if types.is_decimal(column.type) else decimals.from_integers(column)
    if (words := keys.words_of(column)) is not None:
        words = np.where(buffers.valid_flags(column), words, 0)
        if max(-int(words.min(initial=0)), int(words.max(initial=1))) * times < 2**62:
            return words
    return wide_decimals.units_of(column)


def from_units(units: Units, dtype: Type, valid: Flags) -> Array:
    """A decimal column. A value with too many digits becomes null."""
    if units.dtype == object:
        return wide_decimals.from_units(units, dtype, valid)
    whole = decimals.from_integers(buffers.column_of(units, types.INT64, valid))
    return decimals.rescale(whole.view(types.decimal(dtype.scale)), dtype)


def whole_quotients(totals: Array, counts: Array) -> Array:
    """Totals divided by counts. As in DuckDB, a half is rounded down, and a negative number towards zero."""
    units, divisors = units_of(totals, times=4), np.maximum(buffers.values_of(counts), 1)
    quotients = np.where(units < 0, -(-units // divisors), (units + (divisors - 1) // 2) // divisors)
    return buffers.column_of(quotients, types.INT64, buffers.validity_of(totals))


def nearest_whole(tenths: Array) -> Array:
    """Decimals with one place, as Int64. A half is rounded up."""
    return buffers.column_of((units_of(tenths, times=2) + 5) // 10, types.INT64, buffers.validity_of(tenths))
