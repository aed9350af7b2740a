"""Calls on dates, times and durations."""

import polars as pl

import morselflow
from morselflow import Expr
from morselflow.compute.time.calendar import Interval
from planscope.adapter.operands import Operand, native, require
from planscope.adapter.options import closed_of, interval_of, unit_of
from planscope.capture.written import Tree

native.alike("millennium century year iso_year is_leap_year quarter month days_in_month week", prefix="dt.")
native.alike("weekday day ordinal_day hour minute second millisecond microsecond nanosecond", prefix="dt.")
native.alike("date time month_start month_end", prefix="dt.")
native.alike("total_days total_hours total_minutes total_seconds", "fractional", prefix="dt.")
native.alike("total_milliseconds total_microseconds total_nanoseconds", "fractional", prefix="dt.")


@native("dt.cast_time_unit")
def _(moment: Operand, *, option: Tree) -> Expr:
    return moment.dt.cast_time_unit(unit_of(option))


@native("dt.timestamp")
def _(moment: Operand, *, option: Tree) -> Expr:
    require(option != "Nanoseconds" or moment.dtype == pl.Datetime("ns"))  # A far date wraps in Polars.
    return moment.dt.timestamp(unit_of(option))


@native("dt.to_string")
def _(moment: Operand, *, option: str) -> Expr:
    return moment.dt.to_string(option)


@native("dt.offset_by")
def _(moment: Operand, by: Operand) -> Expr:
    return moment.dt.offset_by(by.value(str))


@native("dt.truncate")
def _(moment: Operand, every: Operand) -> Expr:
    return moment.dt.truncate(_step(moment, every))


@native("dt.round")
def _(moment: Operand, every: Operand) -> Expr:
    return moment.dt.round(_step(moment, every))


def _step(moment: Operand, every: Operand) -> str:
    """Polars moves a date from before 1970 the other way, if the step is in hours."""
    text: str = every.value(str)
    require(moment.dtype != pl.Date or not Interval.parse(text).nanoseconds)
    return text


@native("dt.convert_time_zone")
def _(moment: Operand, *, inner: str) -> Expr:
    return moment.dt.convert_time_zone(inner)


@native("dt.replace_time_zone")
def _(moment: Operand, ambiguous: Operand, *, option: Tree) -> Expr:
    zone, non_existent = option
    require(non_existent in ("Raise", "Null"))
    return moment.dt.replace_time_zone(
        zone and zone["inner"], ambiguous=ambiguous.value(str), non_existent=non_existent.lower()
    )


@native("datetime")
def _(*parts: Operand, time_unit: Tree, time_zone: Tree) -> Expr:
    *fields, ambiguous = parts
    require(ambiguous.value(str) == "raise")
    return morselflow.datetime(
        *fields, time_unit=unit_of(time_unit), time_zone=time_zone and time_zone["inner"]
    )


@native("duration")
def _(*counts: Operand, option: Tree) -> Expr:
    require(all(each.dtype.is_integer() for each in counts))
    units = ("weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds")
    given = {
        unit: count
        for unit, count in zip(units, counts, strict=True)
        if not (count._node.constant and count.value(int) == 0)
    }
    return morselflow.duration(**given, time_unit=unit_of(option))


@native("date_ranges")
def _(start: Operand, end: Operand, *, interval: Tree, closed: Tree, arg_type: Tree) -> Expr:
    require(arg_type == "StartEndInterval" and start.dtype == end.dtype == pl.Date)
    lists: Expr = morselflow.date_ranges(start, end, interval_of(interval), closed=closed_of(closed))
    return lists


@native("datetime_ranges")
def _(
    start: Operand,
    end: Operand,
    *,
    interval: Tree,
    closed: Tree,
    time_unit: Tree,
    time_zone: None,
    arg_type: Tree,
) -> Expr:
    require(arg_type == "StartEndInterval" and time_zone is None and start.dtype == end.dtype)
    lists: Expr = morselflow.datetime_ranges(
        start,
        end,
        interval_of(interval),
        closed=closed_of(closed),
        time_unit=time_unit and unit_of(time_unit),
    )
    return lists
