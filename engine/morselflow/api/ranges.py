"""Columns of evenly spaced dates and times."""

import datetime as dt
from typing import Any

import numpy as np

from morselflow import types
from morselflow.api.arguments import as_interval, choice
from morselflow.api.datatypes import Datetime, TimeUnit, to_arrow
from morselflow.api.functions import lit
from morselflow.api.series import Series
from morselflow.compute import buffers, casting
from morselflow.compute.calendar import DAY_NS
from morselflow.compute.time_windows import Closed
from morselflow.types import Type

_SHORTEST_MONTH = 28


def date_range(
    start: dt.date,
    end: dt.date,
    interval: str | dt.timedelta = "1d",
    *,
    closed: Closed = "both",
    eager: bool = False,
) -> Any:
    """An expression or, with `eager`, a Series."""
    if as_interval(interval).nanoseconds % DAY_NS:
        raise ValueError(f"the `interval` of dates must be whole days, not {interval!r}")
    return _spaced((start, end), interval, closed, types.DATE, eager)


def datetime_range(
    start: dt.date,
    end: dt.date,
    interval: str | dt.timedelta = "1d",
    *,
    closed: Closed = "both",
    time_unit: TimeUnit = "us",
    eager: bool = False,
) -> Any:
    return _spaced((start, end), interval, closed, to_arrow(Datetime(time_unit)), eager)


def _spaced(
    ends: tuple[dt.date, dt.date], every: str | dt.timedelta, closed: Closed, dtype: Type, eager: bool
) -> Any:
    for end in ends:
        if not isinstance(end, dt.date) or getattr(end, "tzinfo", None):
            raise TypeError(f"an end of a range must be a date or a datetime with no time zone, not {end!r}")
    step, per_day = as_interval(every), casting.ticks_per_day(dtype)
    step.require_fit(dtype)
    if (shortest := step.fixed_ticks(per_day) + step.months * _SHORTEST_MONTH * per_day) <= 0:
        raise ValueError(f"`interval` must be positive, not {every!r}")
    first, last = (int(buffers.values_of(casting.cast(Series([end]).to_arrow(), dtype))[0]) for end in ends)
    counts = np.arange(max((last - first) // shortest + 1, 0))
    ticks = step.added_to(np.full(len(counts), first), per_day, counts)
    first += choice("closed", closed, Closed) in ("right", "none")
    last -= closed in ("left", "none")
    values = Series("literal", buffers.column_of(ticks[(ticks >= first) & (ticks <= last)], dtype))
    return values if eager else lit(values)
