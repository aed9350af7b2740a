"""Exact decimal arithmetic. A decimal is a 128-bit integer that counts units of 10**-scale.

Nearly all real values fit 64 bits, so kernels work on the low word and give up when a value or a result
does not fit. `wide_decimals` then does the same sum, more slowly. Results round half to even.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import Flags, FlagsOut, Floats, FloatsOut, Rows, Words, WordsOut, inlined, kernel
from morselflow.compute.numbers import wide_decimals
from morselflow.exceptions import ComputeError
from morselflow.types import Type

_HIGH_HALF_LIMIT = 10**types.MAX_PRECISION >> 64
_LARGEST_POWER = 18
_LARGEST_FLOAT_POWER = 22
"""A float holds the powers of ten up to this one exactly."""


def arithmetic(symbol: str, left: Value, right: Value, result: Type) -> Array:
    """Combine two decimal values of any scales, and round to the scale of `result`."""
    length = len(left if isinstance(left, pa.Array) else right)
    scales = left.type.scale, right.type.scale
    if left.is_valid is False or right.is_valid is False:  # A null scalar. On a column it is a method.
        return buffers.nulls(length, result)
    operands = (*_stepped(left), *_stepped(right))
    halves = buffers.allocate(2 * length, np.int64)
    done = False
    if symbol in ("+", "-") and scales == (result.scale, result.scale):
        done = _add_wide(*operands, symbol == "-", halves)
    elif symbol in ("+", "-") and all(0 <= result.scale - scale <= _LARGEST_POWER for scale in scales):
        left_factor, right_factor = (10 ** (result.scale - scale) for scale in scales)
        done = _add(*operands, left_factor, right_factor if symbol == "+" else -right_factor, halves)
    elif symbol == "*" and 0 <= (excess := sum(scales) - result.scale) <= _LARGEST_POWER:
        done = _multiply(*operands, 10**excess, halves)
    elif symbol == "/" and 0 <= (lack := result.scale + scales[1] - scales[0]) <= _LARGEST_POWER:
        done = _divide(*operands, 10**lack, halves)
    elif symbol in ("//", "%") and all(0 <= result.scale - scale <= _LARGEST_POWER for scale in scales):
        done = _floor_divide(symbol, buffers.aligned(left, right), result.scale, halves)
    if done:
        columns = [value for value in (left, right) if isinstance(value, pa.Array)]
        return buffers.column_of(halves, result, buffers.validity_of(*columns))
    left, right = buffers.aligned(left, right)
    return wide_decimals.arithmetic(symbol, left, right, result)


def _floor_divide(symbol: str, columns: Sequence[Array], scale: int, out: WordsOut) -> bool:
    """// or %, in units of `scale`. False if a divisor is 0, or if 64 bits are too few."""
    valid, operands = buffers.valid_flags(*columns), []
    for column in columns:
        halves, factor = buffers.halves_of(column), 10 ** (scale - column.type.scale)
        low, high = np.where(valid, halves[::2], 1), np.where(valid, halves[1::2], 0)
        if (high != low >> 63).any() or not _products_fit(low, factor):
            return False
        operands.append(low * factor)
    dividends, divisors = operands
    if not divisors.all():
        return False
    results, unit = (dividends // divisors, 10**scale) if symbol == "//" else (dividends % divisors, 1)
    if not _products_fit(results, unit):
        return False
    out[::2] = results * unit
    out[1::2] = out[::2] >> 63
    return True


def _products_fit(values: Words, factor: int) -> bool:
    return max(-int(values.min(initial=0)), int(values.max(initial=1))) * factor < 2**62


def less_than(left: Value, right: Value, flags: FlagsOut) -> None:
    """Set `flags` where `left < right`. Both have one scale, and neither is a null scalar."""
    _less_than(*_stepped(left), *_stepped(right), flags)


def sums(ids: Rows, count: int, column: Array) -> Array:
    """The sum for each group. The column has no nulls."""
    halves = np.zeros(2 * count, np.int64)
    if not _add_up(ids, buffers.halves_of(column), halves):
        raise ComputeError(f"a decimal sum has more than {types.MAX_PRECISION} digits")
    return buffers.column_of(halves, types.decimal(column.type.scale))


def to_floats(column: Array) -> Floats:
    """The nearest float to each value."""
    floats, scale = buffers.allocate(len(column), np.float64), column.type.scale
    is_nearest = _to_floats(buffers.halves_of(column), float(10**scale), floats)
    if not is_nearest or scale > _LARGEST_FLOAT_POWER:
        # The division would round a second time. Arrow reads text with one rounding.
        return buffers.values_of(column.cast(types.STRING).cast(types.FLOAT64))
    return floats


def from_floats(column: Array, target: Type, to_whole: Callable[[Floats], Floats] = np.rint) -> Array:
    """Scale as floats do, and round by `to_whole`. What is too large or no number becomes null."""
    with np.errstate(over="ignore", invalid="ignore"):
        units = to_whole(buffers.values_of(column).astype(np.float64) * float(10**target.scale))
    fits = np.abs(units) < float(10**target.precision)
    high, low = np.divmod(np.where(fits, np.abs(units), 0), 2.0**64)
    halves = np.column_stack([low.astype(np.uint64), high.astype(np.uint64)]).view(np.int64).ravel()
    sizes = buffers.column_of(halves, target, fits & buffers.valid_flags(column))
    return pc.if_else(units < 0, pc.negate(sizes), sizes)


def from_integers(column: Array) -> Array:
    """An integer or boolean column as decimals of scale 0."""
    halves = buffers.allocate(2 * len(column), np.int64)
    halves[::2] = buffers.values_of(column)
    halves[1::2] = 0 if column.type == types.UINT64 else halves[::2] >> 63
    return buffers.column_of(halves, types.decimal(0), buffers.validity_of(column))


def rescale(column: Array, target: Type) -> Array:
    """Round to another scale. A value with too many digits for `target` becomes null."""
    halves, change = buffers.halves_of(column), target.scale - column.type.scale
    valid = buffers.validity_of(column)
    if change == 0 and target.precision >= column.type.precision:
        return buffers.column_of(halves, target, valid)
    if abs(change) <= _LARGEST_POWER:
        scaled, factor = buffers.allocate(len(halves), np.int64), np.array([10 ** max(change, 0), 0])
        if _multiply(halves, 2, factor, 0, 10 ** max(-change, 0), scaled):
            if target.precision <= _LARGEST_POWER:
                fits: Flags = np.abs(scaled[::2]) < 10**target.precision
                valid = fits if valid is None else valid & fits
            return buffers.column_of(scaled, target, valid)
    units = wide_decimals.rescaled(wide_decimals.units_of(column), change)
    return wide_decimals.from_units(units, target, buffers.valid_flags(column))


def _stepped(value: Value) -> tuple[Words, int]:
    """The halves, and how far to step in them from one row to the next: nowhere, in a scalar."""
    if isinstance(value, pa.Array):
        return buffers.halves_of(value), 2
    return buffers.halves_of(pa.repeat(value, 1)), 0


@inlined
def _load(halves: Words, at: int) -> tuple[int, bool]:
    """The low half of a value, and whether it is the whole value."""
    low = halves[np.uint64(at)]
    return low, halves[np.uint64(at + 1)] == low >> 63


@inlined
def _store(halves: WordsOut, row: int, value: int) -> None:
    halves[2 * row] = value
    halves[2 * row + 1] = value >> 63


@inlined
def _product_fits(a: int, b: int) -> bool:
    """True only if the product is below 2**62, which leaves room to add another."""
    return abs(float(a) * float(b)) < 4e18


@inlined
def _rounded_quotient(dividend: int, divisor: int) -> int:
    top, bottom = np.uint64(abs(dividend)), np.uint64(abs(divisor))
    quotient = top // bottom
    twice_rest = (top - quotient * bottom) << np.uint64(1)
    quotient += np.uint64(twice_rest + (quotient & np.uint64(1)) > bottom)
    return int(np.int64(quotient) if (dividend < 0) == (divisor < 0) else -np.int64(quotient))


@kernel
def _add(a: Words, a_step: int, b: Words, b_step: int, a_factor: int, b_factor: int, out: WordsOut) -> bool:
    fits = True
    for row in range(len(out) // 2):
        (x, x_fits), (y, y_fits) = _load(a, row * a_step), _load(b, row * b_step)
        fits &= x_fits & y_fits & _product_fits(x, a_factor) & _product_fits(y, b_factor)
        _store(out, row, x * a_factor + y * b_factor)
    return fits


@kernel
def _add_wide(a: Words, a_step: int, b: Words, b_step: int, subtracts: bool, out: WordsOut) -> bool:
    """In 128 bits. To subtract is to add the inverted bits, and 1. False if a value is near the limit."""
    inverted, one, fits = -np.int64(subtracts), np.uint64(1), True
    for row in range(len(out) // 2):
        i, j = np.uint64(row * a_step), np.uint64(row * b_step)
        partial = np.uint64(a[i]) + np.uint64(b[j] ^ inverted)
        low = partial + np.uint64(subtracts)
        carry = (partial < np.uint64(a[i])) | (low < partial)
        out[2 * row], out[2 * row + 1] = low, a[i + one] + (b[j + one] ^ inverted) + carry
        fits &= max(abs(a[i + one]), abs(b[j + one])) < _HIGH_HALF_LIMIT // 2
    return fits


@kernel
def _multiply(a: Words, a_step: int, b: Words, b_step: int, divisor: int, out: WordsOut) -> bool:
    fits = True
    for row in range(len(out) // 2):
        (x, x_fits), (y, y_fits) = _load(a, row * a_step), _load(b, row * b_step)
        fits &= x_fits & y_fits & _product_fits(x, y)
        _store(out, row, x * y if divisor == 1 else _rounded_quotient(x * y, divisor))
    return fits


@kernel
def _divide(a: Words, a_step: int, b: Words, b_step: int, factor: int, out: WordsOut) -> bool:
    for row in range(len(out) // 2):
        (x, x_fits), (y, y_fits) = _load(a, row * a_step), _load(b, row * b_step)
        if y == 0 or not (x_fits and y_fits and _product_fits(x, factor)):
            return False
        _store(out, row, _rounded_quotient(x * factor, y))
    return True


@kernel
def _less_than(a: Words, a_step: int, b: Words, b_step: int, flags: FlagsOut) -> None:
    for row in range(len(flags)):
        i, j, one = np.uint64(row * a_step), np.uint64(row * b_step), np.uint64(1)
        lower = np.uint64(a[i]) < np.uint64(b[j])
        flags[row] = (a[i + one] < b[j + one]) | ((a[i + one] == b[j + one]) & lower)


@kernel
def _add_up(ids: Rows, halves: Words, totals: WordsOut) -> bool:
    """Add in 128 bits, carrying from the low half to the high one."""
    fits = True
    for row in range(len(ids)):
        low_at = np.uint64(ids[row]) << np.uint64(1)
        high_at = low_at + np.uint64(1)
        low = totals[low_at] + halves[2 * row]
        high = totals[high_at] + halves[2 * row + 1] + (np.uint64(low) < np.uint64(halves[2 * row]))
        totals[low_at], totals[high_at] = low, high
        fits &= abs(high) <= _HIGH_HALF_LIMIT
    return fits


@kernel
def _to_floats(halves: Words, unit: float, floats: FloatsOut) -> bool:
    """False if a float cannot hold one of the numbers exactly before it is divided."""
    is_exact = True
    for row in range(len(floats)):
        low, fits = _load(halves, 2 * row)
        is_exact &= fits & ((unit == 1.0) | (abs(float(low)) < 2.0**53))
        floats[row] = low / unit
    return is_exact
