"""Intervals, and arithmetic on dates. An interval is a number of months and a number of microseconds."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, calendar, casting
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import Words
from morselflow.exceptions import ComputeError, InvalidOperationError
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.tree import Expression, Operation
from morselflow.sql.values.calls import by_numpy, call
from morselflow.sql.values.casts import cast, widened
from morselflow.sql.values.datatypes import (
    CALENDAR_INTERVAL,
    DURATION,
    TIMESTAMP,
    TIMESTAMPTZ,
    is_moment,
    is_text_literal,
    is_whole,
    value,
)
from morselflow.text import did_you_mean, printable
from morselflow.types import Type

CHECKED = {"+": "add_checked", "-": "subtract_checked", "*": "multiply_checked"}
DAY = 86_400 * 10**6
MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12_000}
MICROSECONDS = {
    "microsecond": 1,
    "millisecond": 10**3,
    "second": 10**6,
    "minute": 60 * 10**6,
    "hour": 3600 * 10**6,
    "day": DAY,
    "week": 7 * DAY,
}
_SPELLINGS = {
    "year": "y yr yrs",
    "month": "mon mons",
    "day": "d dayofmonth",
    "week": "w weekofyear",
    "hour": "h hr hrs",
    "minute": "m min mins",
    "second": "s sec secs",
    "millisecond": "ms msec msecs",
    "microsecond": "us usec usecs",
    "century": "centuries",
    "millennium": "millennia",
}
UNITS = {
    spelling: unit
    for unit in (*MONTHS, *MICROSECONDS)
    for spelling in (unit, f"{unit}s", *_SPELLINGS.get(unit, "").split())
}
_MOST_MONTHS = 2**62 // (31 * DAY)
_OUT_OF_RANGE = "overflow: an interval or a timestamp is out of range, or is not a number"
_PIECE = re.compile(r"\s*(?:(-?)(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?|([+-]?\d+(?:\.\d+)?)\s*([a-z]+))\s*")


@dataclass(frozen=True)
class CalendarInterval(Operation):
    """The arguments are the months and a duration. It is taken apart by what uses it, and never evaluated."""

    name = "interval"


def is_interval(dtype: Type) -> bool:
    return bool(types.is_duration(dtype) or dtype == CALENDAR_INTERVAL)


def unit_named(name: str) -> str:
    if (unit := UNITS.get(name.lower())) is None:
        raise InvalidOperationError(
            f'"{printable(name, 40)}" is not a unit of time.{did_you_mean(name, UNITS)}'
        )
    return unit


def parsed(text: str) -> Expression:
    """From text such as '1 year 2 days' or '01:30:00'."""
    if not text.strip() or _PIECE.sub("", text.lower()):
        raise InvalidOperationError(f"'{printable(text, 60)}' is not an interval such as '1 year 2 days'")
    months = micros = Fraction()
    for sign, hours, minutes, seconds, count, name in _PIECE.findall(text.lower()):
        if hours:
            micros += (
                int(f"{sign}1") * ((int(hours) * 60 + int(minutes)) * 60 + Fraction(seconds or 0)) * 10**6
            )
        else:
            months += Fraction(count) * MONTHS.get(unit_named(name), 0)
            micros += Fraction(count) * MICROSECONDS.get(unit_named(name), 0)
    if months.denominator != 1 or abs(months) > _MOST_MONTHS or abs(micros) >= 2**62:
        raise InvalidOperationError(
            f"the interval '{printable(text, 60)}' is too long, or has part of a month"
        )
    return of_parts(value(int(months), types.INT64), value(round(micros), DURATION))


def counted(count: Expression, unit: str) -> Expression:
    """So many of a unit. Only seconds and milliseconds keep a fraction."""
    size, dtype = MONTHS.get(unit) or MICROSECONDS[unit], types.INT64 if unit in MONTHS else DURATION

    def scaled(counts: Array) -> Array:
        if unit in ("second", "millisecond") and types.is_float(counts.type):
            return as_ticks(pc.multiply(counts, size), dtype)
        whole = as_ticks(pc.trunc(counts), types.INT64) if types.is_float(counts.type) else counts
        return pc.multiply_checked(whole, size).view(dtype)

    count = cast(count, types.INT64 if types.is_integer(count.dtype) else types.FLOAT64)
    total = call(f"to_{unit}s", scaled, [count], dtype)
    return of_parts(total, value(0, DURATION)) if unit in MONTHS else total


def as_ticks(floats: Array, dtype: Type) -> Array:
    """The nearest whole numbers, as a type that is stored in 64 bits."""
    ticks = casting.cast(pc.round(floats), types.INT64)
    if ticks.null_count > floats.null_count:
        raise ComputeError(_OUT_OF_RANGE)
    return ticks.view(dtype)


def parts_of(interval: Expression) -> tuple[Expression, Expression]:
    if interval.dtype == CALENDAR_INTERVAL:
        return interval.args[0], interval.args[1]
    return value(0, types.INT64), widened(interval, DURATION)


def arithmetic(symbol: str, left: Expression, right: Expression) -> Expression | None:
    """None where the operator is not defined for the two types."""
    comes_second = (
        is_interval(right.dtype) if symbol == "*" else is_moment(right.dtype) or right.dtype == types.TIME
    )
    if symbol in ("+", "*") and comes_second:
        left, right = right, left
    if right.dtype == types.NULL and (symbol in ("+", "-") or is_interval(left.dtype)):
        return widened(right, DURATION if is_interval(left.dtype) else left.dtype)
    if is_interval(left.dtype) and types.is_numeric(right.dtype) and symbol in ("*", "/"):
        return _scaled(symbol, left, right)
    if symbol not in ("+", "-"):
        return None
    if symbol == "-" and is_moment(right.dtype) and is_text_literal(left):
        left = widened(left, right.dtype)
    if symbol == "-" and is_moment(left.dtype) and is_text_literal(right):
        right = widened(right, left.dtype)
    if left.dtype == types.DATE and is_whole(right.dtype):
        return _combined(symbol, left, widened(right, types.INT64), types.DATE)
    if is_moment(left.dtype) and is_moment(right.dtype) and symbol == "-":
        if left.dtype == right.dtype == types.DATE:
            return _combined(symbol, left, right, types.INT64)
        return _combined(symbol, widened(left, TIMESTAMP), widened(right, TIMESTAMP), DURATION)
    if not is_interval(right.dtype):
        return None
    months, duration = parts_of(right)
    if is_interval(left.dtype):
        pairs = zip(parts_of(left), (months, duration), strict=True)
        return of_parts(*(_combined(symbol, own, other, own.dtype) for own, other in pairs))
    if not is_moment(left.dtype):
        return None
    moment = widened(left, TIMESTAMPTZ if getattr(left.dtype, "tz", None) else TIMESTAMP)
    if not _is_zero(months):
        months = months if symbol == "+" else _combined("-", value(0, types.INT64), months, types.INT64)
        moment = call("add_months", _with_months, [moment, months], moment.dtype)
    return moment if _is_zero(duration) else _combined(symbol, moment, duration, moment.dtype)


def _with_months(*args: Value) -> Array:
    moments, months = buffers.aligned(*args)
    if (pc.max(pc.abs_checked(months)).as_py() or 0) > _MOST_MONTHS:
        raise ComputeError(_OUT_OF_RANGE)
    return by_numpy(add_months, moments.type)(moments, months)


def add_months(ticks: Words, months: Words) -> Words:
    return calendar.Interval("1mo", months=1).added_to(ticks, DAY, months)


def of_parts(months: Expression, duration: Expression) -> Expression:
    return (
        duration
        if _is_zero(months)
        else Expression(CalendarInterval(), [months, duration], CALENDAR_INTERVAL)
    )


def _is_zero(part: Expression) -> bool:
    return (scalar := value_of(part)) is not None and scalar.is_valid and not scalar.as_py()


def _combined(symbol: str, left: Expression, right: Expression, dtype: Type) -> Expression:
    """Of the two's ticks, and checked for overflow."""

    def kernel(*args: Value) -> Array:
        ticks = pc.call_function(
            CHECKED[symbol], [casting.cast(arg, types.INT64) for arg in buffers.aligned(*args)]
        )
        return (ticks.cast(types.INT32) if dtype == types.DATE else ticks).view(dtype)

    return call(symbol, kernel, [left, right], dtype)


def _scaled(symbol: str, interval: Expression, factor: Expression) -> Expression | None:
    months, duration = parts_of(interval)
    if symbol == "*" and is_whole(factor.dtype):
        factor = widened(factor, types.INT64)
        months = months if _is_zero(months) else _combined("*", months, factor, types.INT64)
        return of_parts(months, _combined("*", duration, factor, DURATION))
    if not _is_zero(months):
        return None
    scale = by_numpy(np.multiply if symbol == "*" else np.divide, types.FLOAT64)
    args = [duration, widened(factor, types.FLOAT64)]
    may_be_zero = symbol == "/" and (value_of(args[1]) is None or _is_zero(args[1]))
    return call(symbol, lambda *pair: as_ticks(scale(*pair), DURATION), args, DURATION, fails=may_be_zero)
