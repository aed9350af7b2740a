"""The windows of `group_by_dynamic`. Window `k` starts at `origin + k * every`, for k from 0."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from morselflow.compute import calendar
from morselflow.compute.calendar import Interval
from morselflow.compute.jit import Words

Closed = Literal["both", "left", "right", "none"]
StartBy = Literal[
    "window", "datapoint", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"
]
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Windows(NamedTuple):
    """For each window that has rows: its number, its bounds, and its first row and the row after its last."""

    numbers: Words
    lower: Words
    upper: Words
    starts: Words
    ends: Words


def rows_between(ticks: Words, lower: Words, upper: Words, closed: Closed) -> tuple[Words, Words]:
    starts = np.searchsorted(ticks, lower, "left" if closed in ("left", "both") else "right")
    ends = np.searchsorted(ticks, upper, "right" if closed in ("right", "both") else "left")
    return starts, np.maximum(starts, ends)


def rows_within_segments(
    ticks: Words, offsets: Words, lower: Words, upper: Words, closed: Closed
) -> tuple[Words, Words]:
    """As `rows_between`, for a window a row, which stays inside that row's segment."""
    starts, ends = np.empty_like(ticks), np.empty_like(ticks)
    for first, last in pairwise(offsets.tolist()):
        own = slice(first, last)
        starts[own], ends[own] = (
            first + rows for rows in rows_between(ticks[own], lower[own], upper[own], closed)
        )
    return starts, ends


@dataclass(frozen=True)
class WindowGrid:
    every: Interval
    period: Interval
    offset: Interval
    closed: Closed
    start_by: StartBy

    def origin(self, first_tick: int, per_day: int) -> int:
        """The start of window 0, which is moved back until the first row is in it or after it."""
        if self.start_by == "datapoint":
            return first_tick
        start = np.array([first_tick])
        if self.start_by == "window":
            start = self.every.truncated(start, per_day)
        else:
            start = Interval.parse("1w").truncated(start, per_day) + _WEEKDAYS.index(self.start_by) * per_day
        start = self.offset.added_to(start, per_day)
        while start[0] > first_tick or (start[0] == first_tick and self.closed in ("right", "none")):
            steps = (
                1 if self.every.months else max((start[0] - first_tick) // self.every.fixed_ticks(per_day), 1)
            )
            start = self.every.added_to(start, per_day, -steps)
        return int(start[0])

    def windows(self, ticks: Words, per_day: int, origin: int) -> Windows:
        """The windows that hold any of these sorted ticks. Empty stretches cost nothing."""
        if self.every.months:
            months = calendar.months_of(np.append(ticks, origin) // per_day)
            latest = (months[:-1] - months[-1]) // self.every.months
        else:
            latest = (ticks - origin) // self.every.fixed_ticks(per_day)
        longest_period = self.period.fixed_ticks(per_day) + self.period.months * 31 * per_day
        reach = longest_period // (self.every.fixed_ticks(per_day) + self.every.months * 28 * per_day) + 2
        # Each row may be in the `reach` windows up to its latest. Take the union of those ranges.
        latest = np.unique(latest)
        counts = np.minimum(np.diff(latest, prepend=-1), reach).clip(0)
        numbers = np.repeat(latest + 1 - np.cumsum(counts), counts) + np.arange(counts.sum())
        lower = self.every.added_to(np.full(len(numbers), origin), per_day, numbers)
        upper = self.period.added_to(lower, per_day)
        starts, ends = rows_between(ticks, lower, upper, self.closed)
        return Windows(*(part[starts < ends] for part in (numbers, lower, upper, starts, ends)))
