"""Intervals, and arithmetic on dates. An interval is a number of months and a number of microseconds."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, calendar, casting
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import Words
from morselflow.exceptions import ComputeError
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.tree import Expression, Operation
from morselflow.sql.values.calls import by_numpy, call
from morselflow.sql.values.casts import cast, widened
from morselflow.sql.values.conditions import choice, is_not_null
from morselflow.sql.values.datatypes import (
    CALENDAR_INTERVAL,
    DURATION,
    TIMESTAMP,
    is_moment,
    is_text_literal,
    is_whole,
    python_value,
    timestamp_like,
    value,
)
from morselflow.sql.values.interval_text import (
    DAY,
    MICROSECONDS,
    MONTHS,
    MOST_MONTHS,
    months_and_microseconds,
)
from morselflow.types import Type

CHECKED = {"+": "add_checked", "-": "subtract_checked", "*": "multiply_checked"}
_OUT_OF_RANGE = "overflow: an interval or a timestamp is out of range, or is not a number"


@dataclass(frozen=True)
class CalendarInterval(Operation):
    """The arguments are the months and a duration. It is taken apart by what uses it, and never evaluated."""

    name = "interval"


def is_interval(dtype: Type) -> bool:
    return bool(types.is_duration(dtype) or dtype == CALENDAR_INTERVAL)


def parsed(text: str) -> Expression:
    months, micros = months_and_microseconds(text)
    return of_parts(value(months, types.INT64), value(micros, DURATION))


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


def months_of(interval: Expression) -> Expression:
    """Null where the interval is, which one of `parts_of` alone need not be."""
    months, duration = parts_of(interval)
    return months if _is_zero(duration) else choice(is_not_null(duration), months)


def rest_of(interval: Expression) -> Expression:
    """The duration beyond the months, and null where the interval is."""
    months, duration = parts_of(interval)
    return duration if _is_zero(months) else choice(is_not_null(months), duration)


def arithmetic(symbol: str, left: Expression, right: Expression) -> Expression | None:
    """None where the operator is not defined for the two types."""
    comes_second = (
        is_interval(right.dtype) if symbol == "*" else is_moment(right.dtype) or right.dtype == types.TIME
    )
    if symbol == "+" and {left.dtype, right.dtype} == {types.DATE, types.TIME}:
        date, time = (left, right) if left.dtype == types.DATE else (right, left)
        since_midnight = call(
            "since_midnight", by_numpy(lambda nanos: nanos // 1000, DURATION), [time], DURATION
        )
        return arithmetic("+", date, since_midnight)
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
    if symbol == "+" and left.dtype != types.DATE and is_text_literal(right):
        right = parsed(python_value(right, "an INTERVAL") or "")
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
    if left.dtype == types.TIME:
        return _around_the_clock(symbol, left, rest_of(right))
    if not is_moment(left.dtype):
        return None
    moment = widened(left, timestamp_like(left.dtype))
    if not _is_zero(months):
        months = months if symbol == "+" else _combined("-", value(0, types.INT64), months, types.INT64)
        moment = call("add_months", _with_months, [moment, months], moment.dtype)
    return moment if _is_zero(duration) else _combined(symbol, moment, duration, moment.dtype)


def _around_the_clock(symbol: str, time: Expression, duration: Expression) -> Expression:
    def moved(nanos: Words, micros: Words) -> Words:
        return (nanos + (micros if symbol == "+" else -micros) % DAY * 1000) % (DAY * 1000)

    return call(symbol, by_numpy(moved, types.TIME), [time, duration], types.TIME)


def _with_months(*args: Value) -> Array:
    moments, months = buffers.aligned(*args)
    if (pc.max(pc.abs_checked(months)).as_py() or 0) > MOST_MONTHS:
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
