"""Evenly spaced values: as a column, or as a list for each row."""

import datetime as dt
from typing import Any

import numpy as np
import pyarrow as pa

from morselflow import types
from morselflow.api.arguments import as_expression, as_interval, call, choice
from morselflow.api.dataframe import DataFrame
from morselflow.api.datatypes import Datetime, Int64, IntoType, TimeUnit, to_arrow
from morselflow.api.expr import Expr
from morselflow.api.functions import lit
from morselflow.api.series import Series
from morselflow.compute import buffers, casting, ranges
from morselflow.compute.buffers import Array
from morselflow.compute.time import zones
from morselflow.compute.time.calendar import DAY_NS
from morselflow.compute.time.time_windows import Closed
from morselflow.exceptions import InvalidOperationError, located
from morselflow.expressions.ops.row_ranges import DateRanges, DatetimeRanges, IntRanges
from morselflow.expressions.tree import Operation
from morselflow.source import caller
from morselflow.types import Type


def date_range(
    start: dt.date,
    end: dt.date,
    interval: str | dt.timedelta = "1d",
    *,
    closed: Closed = "both",
    eager: bool = False,
) -> Any:
    """The dates from `start` to `end`, one each `interval`, as an expression or, with `eager`, a Series."""
    if as_interval(interval).nanoseconds % DAY_NS:
        raise ValueError(f"the `interval` of dates must be whole days, not {interval!r}")
    return _spaced((start, end), interval, closed, types.DATE, eager)


def datetime_range(
    start: dt.date,
    end: dt.date,
    interval: str | dt.timedelta = "1d",
    *,
    closed: Closed = "both",
    time_unit: TimeUnit | None = None,
    time_zone: str | None = None,
    eager: bool = False,
) -> Any:
    """The times from `start` to `end`, one each `interval`, as an expression or, with `eager`, a Series.

    The zone is `time_zone`, or else that of the ends. An end with no zone is on that zone's clock.
    """
    unit = time_unit or ("ns" if "ns" in as_interval(interval).text else "us")
    own_zones = {getattr(_as_column(each).type, "tz", None) for each in (start, end)}
    if len(own_zones) > 1:
        raise ValueError("the two ends of a range must have the same time zone")
    return _spaced(
        (start, end), interval, closed, to_arrow(Datetime(unit, time_zone or own_zones.pop())), eager
    )


def date_ranges(
    start: Any, end: Any, interval: str | dt.timedelta = "1d", *, closed: Closed = "both", eager: bool = False
) -> Any:
    """For each row, a list of the dates from its `start` to its `end`. With `eager` it is a Series."""
    return _lists(DateRanges(as_interval(interval), choice("closed", closed, Closed)), (start, end), eager)


def datetime_ranges(
    start: Any,
    end: Any,
    interval: str | dt.timedelta = "1d",
    *,
    closed: Closed = "both",
    time_unit: TimeUnit | None = None,
    time_zone: str | None = None,
    eager: bool = False,
) -> Any:
    """For each row, a list of the times from its `start` to its `end`. With `eager` it is a Series."""
    unit = None if time_unit is None else choice("time_unit", time_unit, TimeUnit)
    op = DatetimeRanges(as_interval(interval), choice("closed", closed, Closed), unit, time_zone)
    return _lists(op, (start, end), eager)


def int_ranges(
    start: Any = 0, end: Any = None, step: Any = 1, *, dtype: IntoType = Int64, eager: bool = False
) -> Any:
    """For each row, a list of whole numbers like Python's `range`. With `eager` it is a Series."""
    ends = (0, start) if end is None else (start, end)
    return _lists(IntRanges(to_arrow(dtype)), (*ends, step), eager)


def _lists(op: Operation, args: tuple[Any, ...], eager: bool) -> Any:
    lists = Expr(call(op, *map(as_expression, args)))
    return DataFrame().select(lists).to_series() if eager else lists


def _as_column(end: dt.date) -> Array:
    if not isinstance(end, dt.date):
        raise TypeError(f"an end of a range must be a date or a datetime, not {end!r}")
    return Series([end]).to_arrow()


def _tick_of(end: dt.date, dtype: Type) -> int:
    given = _as_column(end)
    column = casting.cast(given, dtype)
    if column.null_count:
        raise InvalidOperationError(f"{end} lies outside the years that {types.type_name(dtype)} can hold")
    if zones.has_own_clock(dtype) and not getattr(given.type, "tz", None):
        column = zones.from_local_time(column.view(pa.timestamp(dtype.unit)), dtype.tz)
    return int(buffers.values_of(column)[0])


def _spaced(
    ends: tuple[dt.date, dt.date], every: str | dt.timedelta, closed: Closed, dtype: Type, eager: bool
) -> Any:
    step, per_day = as_interval(every), casting.ticks_per_day(dtype)
    with located(caller()):
        step.require_fit(dtype)
        first, last = (_tick_of(end, dtype) for end in ends)
    if step.shortest_ticks(per_day) <= 0:
        raise ValueError(f"`interval` must be positive, not {every!r}")
    start, end = (buffers.column_of(np.array([tick]), dtype) for tick in (first, last))
    with located(caller()):
        values = Series(
            "literal", ranges.of_moments(start, end, step, choice("closed", closed, Closed)).values
        )
    return values if eager else lit(values)
