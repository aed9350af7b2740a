"""Functions of dates, timestamps and intervals. A timestamp with a time zone is read in UTC."""

import datetime as dt
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import calendar
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Words
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.ops.temporal import MakeDate
from morselflow.expressions.tree import Expression
from morselflow.sql.functions.registry import expect, plain, scalar, wrong_type
from morselflow.sql.values import exact, intervals
from morselflow.sql.values.arithmetic import arithmetic
from morselflow.sql.values.calls import by_numpy, call
from morselflow.sql.values.casts import cast, folded, widened
from morselflow.sql.values.datatypes import (
    CALENDAR_INTERVAL,
    DURATION,
    TIMESTAMP,
    TIMESTAMPTZ,
    integer,
    is_whole,
    python_value,
    timestamp_like,
)
from morselflow.sql.values.interval_text import DAY, MICROSECONDS, MONTHS, UNITS, unit_named
from morselflow.text import did_you_mean, printable

WHOLE = types.INT64
_MONTHS_BEFORE_1970 = 1970 * 12
_A_MONDAY = (dt.date(2000, 1, 3) - dt.date(1970, 1, 1)).days * DAY

_OF_THE_CALENDAR: dict[str, Callable[[Array], Array]] = {
    "year": pc.year,
    "quarter": pc.quarter,
    "month": pc.month,
    "week": pc.iso_week,
    "day": pc.day,
    "dayofyear": pc.day_of_year,
    "dayofweek": lambda dates: pc.day_of_week(dates, week_start=7),
    "isodow": lambda dates: pc.day_of_week(dates, count_from_zero=False),
    "isoyear": pc.iso_year,
    "yearweek": lambda dates: pc.add(pc.multiply(pc.iso_year(dates), 100), pc.iso_week(dates)),
    "decade": lambda dates: pc.divide(pc.year(dates), 10),
    "century": lambda dates: pc.divide(pc.add(pc.year(dates), 99), 100),
    "millennium": lambda dates: pc.divide(pc.add(pc.year(dates), 999), 1000),
}
_WITHIN = {
    "hour": "day",
    "minute": "hour",
    "second": "minute",
    "millisecond": "minute",
    "microsecond": "minute",
}
"""The parts of the clock, each with the unit that it starts again in."""
_PARTS = {name: name for name in (*_OF_THE_CALENDAR, "epoch")} | UNITS
_PARTS |= {"dow": "dayofweek", "weekday": "dayofweek", "doy": "dayofyear"}


def _part(part: str, arg: Expression) -> Expression:
    if intervals.is_interval(arg.dtype) and part in ("year", "month"):
        return arithmetic("//" if part == "year" else "%", intervals.months_of(arg), integer(12))
    if arg.dtype == CALENDAR_INTERVAL and part in MICROSECONDS:
        arg = intervals.rest_of(arg)
    is_duration = types.is_duration(arg.dtype)
    if part in _OF_THE_CALENDAR and not (is_duration and part == "day"):
        return call(
            part, _OF_THE_CALENDAR[part], [arg if arg.dtype == types.DATE else expect(arg, TIMESTAMP)], WHOLE
        )
    per_micro = 1000 if arg.dtype == types.TIME else 1
    if arg.dtype != types.TIME:
        arg = widened(arg, DURATION) if is_duration else expect(arg, TIMESTAMP)
    if part == "epoch":
        return call(
            part, by_numpy(lambda ticks: ticks / (10**6 * per_micro), types.FLOAT64), [arg], types.FLOAT64
        )

    def count(ticks: Words) -> Any:
        signs = np.sign(ticks) if is_duration else 1
        micros = ticks * signs // per_micro
        return signs * (
            (micros % MICROSECONDS[_WITHIN[part]] if part in _WITHIN else micros) // MICROSECONDS[part]
        )

    return call(part, by_numpy(count, WHOLE), [arg], WHOLE)


def _register_part(name: str) -> None:
    scalar(name)(lambda arg: _part(_PARTS[name], arg))


for _name in (*_OF_THE_CALENDAR, *_WITHIN, "epoch", "dayofmonth", "weekday", "weekofyear"):
    _register_part(_name)


def _register_unit(unit: str) -> None:
    scalar(f"to_{unit}s")(lambda count: intervals.counted(count, unit))


for _name in (*MICROSECONDS, "month", "quarter", "year"):
    _register_unit(_name)


def _name_of(part: Expression) -> str:
    return str(python_value(expect(part, types.STRING), "the part of a date"))


@scalar("date_part datepart")
def _(part: Expression, arg: Expression) -> Expression:
    if (name := _name_of(part).lower()) not in _PARTS:
        raise InvalidOperationError(
            f'"{printable(name, 40)}" is not a part of a date.{did_you_mean(name, _PARTS)}'
        )
    return _part(_PARTS[name], arg)


def _months(ticks: Words) -> Words:
    """Since the start of the year 0."""
    return calendar.months_of(ticks // DAY) + _MONTHS_BEFORE_1970


def _floored(name: str, arg: Expression, months: int, micros: int, first_month: int = 0) -> Expression:
    def floor(ticks: Words) -> Words:
        if not months:
            return ticks - (ticks - _A_MONDAY) % micros
        own = _months(ticks)
        return calendar.first_days(own - (own - first_month) % months - _MONTHS_BEFORE_1970) * DAY

    dtype = timestamp_like(arg.dtype)
    return call(name, by_numpy(floor, dtype), [expect(arg, TIMESTAMP)], dtype)


@scalar("date_trunc datetrunc")
def _(part: Expression, arg: Expression) -> Expression:
    unit = unit_named(_name_of(part))
    return _floored(f"start_of_{unit}", arg, MONTHS.get(unit, 0), MICROSECONDS.get(unit, 0))


@scalar("time_bucket")
def _(width: Expression, arg: Expression) -> Expression:
    if width.dtype == types.STRING:
        width = intervals.parsed(python_value(width, "the width of time_bucket") or "")
    if not intervals.is_interval(width.dtype):
        raise wrong_type("an interval", width)
    months, duration = (python_value(part, "the width of time_bucket") for part in intervals.parts_of(width))
    micros = (duration or dt.timedelta()) // dt.timedelta(microseconds=1)
    if bool(months) == bool(micros) or (months or micros) < 0:
        raise InvalidOperationError("the width of time_bucket must be positive, and not mix months with days")
    start = _floored(
        f"time_bucket[{f'{months} months' if months else duration}]", arg, months, micros, 2000 * 12
    )
    return widened(start, types.DATE) if arg.dtype == types.DATE else start


@scalar("date_diff datediff")
def _(part: Expression, start: Expression, end: Expression) -> Expression:
    """How many of the unit's boundaries lie between the two. Weeks are whole weeks."""
    unit = unit_named(_name_of(part))

    def crossed(first: Words, last: Words) -> Any:
        if unit in MONTHS:
            return _months(last) // MONTHS[unit] - _months(first) // MONTHS[unit]
        if unit == "week":
            days = last // DAY - first // DAY
            return np.sign(days) * (np.abs(days) // 7)
        return last // MICROSECONDS[unit] - first // MICROSECONDS[unit]

    return call(
        f"{unit}s_crossed",
        by_numpy(crossed, WHOLE),
        [expect(start, TIMESTAMP), expect(end, TIMESTAMP)],
        WHOLE,
    )


@scalar("date_sub datesub")
def _(part: Expression, start: Expression, end: Expression) -> Expression:
    """How many whole units lie between the two."""
    unit = unit_named(_name_of(part))

    def whole(first: Words, last: Words) -> Any:
        signs, earlier, later = np.sign(last - first), np.minimum(first, last), np.maximum(first, last)
        if unit not in MONTHS:
            return signs * ((later - earlier) // MICROSECONDS[unit])
        months = _months(later) - _months(earlier)
        return signs * ((months - (intervals.add_months(earlier, months) > later)) // MONTHS[unit])

    return call(
        f"whole_{unit}s", by_numpy(whole, WHOLE), [expect(start, TIMESTAMP), expect(end, TIMESTAMP)], WHOLE
    )


@scalar("age")
def _(end: Expression, start: Expression) -> Expression:
    """The difference of each field. Where days are lacking, the earlier date's month is broken up."""

    def difference(last: Words, first: Words) -> tuple[Any, Any]:
        signs, earlier, later = np.sign(last - first), np.minimum(first, last), np.maximum(first, last)
        own, other = calendar.months_of(earlier // DAY), calendar.months_of(later // DAY)
        rest = (later - calendar.first_days(other) * DAY) - (earlier - calendar.first_days(own) * DAY)
        borrowed = (rest < 0) * (calendar.first_days(own + 1) - calendar.first_days(own)) * DAY
        return signs * (other - own - (rest < 0)), signs * (rest + borrowed)

    args = [expect(end, TIMESTAMP), expect(start, TIMESTAMP)]
    return intervals.of_parts(
        call("months_of_age", by_numpy(lambda *pair: difference(*pair)[0], WHOLE), args, WHOLE),
        call("rest_of_age", by_numpy(lambda *pair: difference(*pair)[1], DURATION), args, DURATION),
    )


@scalar("date_add")
def _(start: Expression, interval: Expression) -> Expression:
    return arithmetic("+", start, interval)


@scalar("date")
def _(arg: Expression) -> Expression:
    return cast(arg, types.DATE)


@scalar("make_date")
def _make_date(year: Expression, month: Expression, day: Expression) -> Expression:
    return folded(MakeDate().bind([expect(arg, WHOLE) for arg in (year, month, day)]))


@scalar("make_timestamp")
def _(
    year: Expression,
    month: Expression,
    day: Expression,
    hour: Expression,
    minute: Expression,
    second: Expression,
) -> Expression:
    moment = _make_date(year, month, day)
    for count, unit in ((hour, "hour"), (minute, "minute"), (second, "second")):
        moment = arithmetic("+", moment, intervals.counted(count, unit))
    return widened(moment, TIMESTAMP)


@scalar("epoch_ms")
def _(arg: Expression) -> Expression:
    if is_whole(arg.dtype):
        return call(
            "epoch_ms", lambda counts: pc.multiply_checked(counts, 1000), [expect(arg, WHOLE)], TIMESTAMP
        )
    nearest = by_numpy(lambda ticks: exact.ROUNDINGS["round"](ticks, 1000), WHOLE)
    return call("epoch_ms", nearest, [expect(arg, TIMESTAMP)], WHOLE)


def _last_day(ticks: Words) -> Words:
    return calendar.first_days(calendar.months_of(ticks // DAY) + 1) - 1


plain("epoch_us", [TIMESTAMP], WHOLE, lambda moments: moments.view(WHOLE))
plain("last_day", [TIMESTAMP], types.DATE, by_numpy(_last_day, types.DATE))
plain(
    "to_timestamp",
    [types.FLOAT64],
    TIMESTAMPTZ,
    lambda seconds: intervals.as_ticks(pc.multiply(seconds, 1e6), TIMESTAMPTZ),
)
