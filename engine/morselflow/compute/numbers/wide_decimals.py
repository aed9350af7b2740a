"""Decimals that 64 bits cannot hold, as arrays of Python's integers, which count the smallest unit."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Flags
from morselflow.exceptions import ComputeError
from morselflow.types import Type

Integers: TypeAlias = NDArray[Any]


def units_of(column: Array) -> Integers:
    """With 0 for null."""
    halves, valid = buffers.halves_of(column), buffers.valid_flags(column)
    low, high = np.where(valid, halves[::2], 0), np.where(valid, halves[1::2], 0)
    units: Integers = (high.astype(object) << 64) | low.view(np.uint64).astype(object)
    return units


def from_units(units: Integers, dtype: Type, valid: Flags) -> Array:
    """A decimal column. A value with too many digits becomes null."""
    valid = valid & (np.abs(units) < 10**dtype.precision)
    units, halves = np.where(valid, units, 0), np.empty(2 * len(units), np.int64)
    halves[::2] = (units & (2**64 - 1)).astype(np.uint64).view(np.int64)
    halves[1::2] = units >> 64
    return buffers.column_of(halves, dtype, valid)


def rescaled(units: Integers, more_digits: int) -> Integers:
    """With more or fewer digits after the point. A half is rounded to even."""
    if more_digits == 0:
        return units
    return units * 10**more_digits if more_digits > 0 else _rounded_quotients(units, 10**-more_digits)


def arithmetic(symbol: str, left: Array, right: Array, result: Type) -> Array:
    """Combine two columns of any scales, and round to the scale of `result`."""
    valid, a, b = buffers.valid_flags(left, right), units_of(left), units_of(right)
    if symbol in ("/", "//", "%"):
        b = np.where(valid, b, 1)
        if not b.all():
            raise ComputeError("division by zero in decimal arithmetic")
    if symbol == "*":
        units = rescaled(a * b, result.scale - left.type.scale - right.type.scale)
    else:
        scale = max(left.type.scale, right.type.scale)
        a, b = rescaled(a, scale - left.type.scale), rescaled(b, scale - right.type.scale)
        if symbol == "/":
            units = _rounded_quotients(rescaled(a, result.scale), b)
        elif symbol == "//":
            units = rescaled(a // b, result.scale)
        else:
            units = rescaled(
                a % b if symbol == "%" else a + b if symbol == "+" else a - b, result.scale - scale
            )
    column = from_units(units, result, valid)
    if column.null_count > len(valid) - valid.sum():
        raise ComputeError(f"the result of decimal {symbol} has more than {result.precision} digits")
    return column


def _rounded_quotients(dividends: Integers, divisors: Integers | int) -> Integers:
    """Adding a half and rounding down is right, but for a tie that then comes out odd."""
    raised, twice = 2 * dividends + divisors, 2 * divisors
    quotients: Integers = raised // twice
    is_tie = raised % twice == 0
    quotients[is_tie] -= quotients[is_tie] & 1
    return quotients
