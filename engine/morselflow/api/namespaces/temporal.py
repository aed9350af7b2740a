"""`Expr.dt`."""

from datetime import timedelta
from typing import TYPE_CHECKING, Literal

from morselflow import types
from morselflow.api.arguments import as_interval, choice
from morselflow.api.datatypes import TimeUnit
from morselflow.api.namespaces.base import Namespace
from morselflow.compute.time.calendar import DAY_NS, NANOSECONDS
from morselflow.compute.time.zones import Ambiguous
from morselflow.expressions.ops import time_editing as editing
from morselflow.expressions.ops.cast import Cast
from morselflow.expressions.ops.temporal import DatePart
from morselflow.expressions.ops.time_text import FormatTime

if TYPE_CHECKING:
    from morselflow.api.expr import Expr

EpochUnit = Literal["ns", "us", "ms", "s", "d"]
NonExistent = Literal["raise", "null"]


class DateTimeNamespace(Namespace):
    """The methods of `Expr.dt`, for dates, times and durations."""

    _polars_name = "dt"

    def year(self) -> "Expr":
        """The calendar year of each date, as an integer."""
        return self._expr._apply(DatePart("year"))

    def iso_year(self) -> "Expr":
        """The year that each date's ISO week belongs to. It can differ from `year` around New Year."""
        return self._expr._apply(DatePart("iso_year"))

    def quarter(self) -> "Expr":
        """The quarter of the year, from 1 to 4."""
        return self._expr._apply(DatePart("quarter"))

    def month(self) -> "Expr":
        """The month's number, from 1 to 12."""
        return self._expr._apply(DatePart("month"))

    def week(self) -> "Expr":
        """The ISO week of the year, from 1 to 53. A week starts on Monday."""
        return self._expr._apply(DatePart("week"))

    def weekday(self) -> "Expr":
        """The day of the week, from 1 for Monday to 7 for Sunday."""
        return self._expr._apply(DatePart("weekday"))

    def day(self) -> "Expr":
        """The day of the month, from 1 to 31."""
        return self._expr._apply(DatePart("day"))

    def ordinal_day(self) -> "Expr":
        """The day of the year, from 1 to 366."""
        return self._expr._apply(DatePart("ordinal_day"))

    def is_leap_year(self) -> "Expr":
        """Whether each date's year has a 29 February."""
        return self._expr._apply(DatePart("is_leap_year"))

    def days_in_month(self) -> "Expr":
        """The length of each date's month, from 28 to 31."""
        return self._expr._apply(DatePart("days_in_month"))

    def hour(self) -> "Expr":
        """The hour on the clock, from 0 to 23."""
        return self._expr._apply(DatePart("hour"))

    def minute(self) -> "Expr":
        """The minute within the hour, from 0 to 59."""
        return self._expr._apply(DatePart("minute"))

    def millisecond(self) -> "Expr":
        """The fraction of the second, in whole milliseconds."""
        return self._expr._apply(DatePart("millisecond"))

    def microsecond(self) -> "Expr":
        """The fraction of the second, in whole microseconds."""
        return self._expr._apply(DatePart("microsecond"))

    def nanosecond(self) -> "Expr":
        """The fraction of the second, in nanoseconds."""
        return self._expr._apply(DatePart("nanosecond"))

    def month_start(self) -> "Expr":
        """Move each date to the first day of its month. The time of day stays."""
        return self._expr._apply(editing.MonthStart())

    def month_end(self) -> "Expr":
        """Move each date to the last day of its month. The time of day stays."""
        return self._expr._apply(editing.MonthEnd())

    def date(self) -> "Expr":
        """The Date of each Datetime, in its own time zone."""
        return self._expr._apply(editing.OnOwnClock(types.DATE))

    def time(self) -> "Expr":
        """The time of day of each Datetime, in its own time zone."""
        return self._expr._apply(editing.OnOwnClock(types.TIME))

    def total_days(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole days or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_days", DAY_NS, fractional))

    def total_hours(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole hours or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_hours", NANOSECONDS["h"], fractional))

    def total_minutes(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole minutes or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_minutes", NANOSECONDS["m"], fractional))

    def total_seconds(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole seconds or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_seconds", NANOSECONDS["s"], fractional))

    def total_milliseconds(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole milliseconds or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_milliseconds", NANOSECONDS["ms"], fractional))

    def total_microseconds(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole microseconds or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_microseconds", NANOSECONDS["us"], fractional))

    def total_nanoseconds(self, *, fractional: bool = False) -> "Expr":
        """The length of each duration in whole nanoseconds or, with `fractional`, as a float."""
        return self._expr._apply(editing.CountUnits("total_nanoseconds", NANOSECONDS["ns"], fractional))

    def century(self) -> "Expr":
        """The century's number. The 21st runs from 2001 to 2100."""
        return (self.year() - 1) // 100 + 1

    def millennium(self) -> "Expr":
        """The millennium's number. The third runs from 2001 to 3000."""
        return (self.year() - 1) // 1000 + 1

    def second(self, *, fractional: bool = False) -> "Expr":
        """The second within the minute, from 0 to 59. With `fractional` it is a float."""
        whole = self._expr._apply(DatePart("second"))
        return whole + self.nanosecond() / 1e9 if fractional else whole

    def cast_time_unit(self, time_unit: TimeUnit) -> "Expr":
        """Store the same times in another unit. A coarser one drops the rest."""
        return self._expr._apply(editing.ChangeUnit(choice("time_unit", time_unit, TimeUnit)))

    def epoch(self, time_unit: EpochUnit = "us") -> "Expr":
        """The time since the start of 1970 in UTC, as a whole number of `time_unit`."""
        unit_ns = NANOSECONDS.get(choice("time_unit", time_unit, EpochUnit), DAY_NS)
        units = self._expr._apply(editing.CountUnits("epoch", unit_ns))
        return units._apply(Cast(types.INT32, implicit=True)) if time_unit == "d" else units

    def timestamp(self, time_unit: TimeUnit = "us") -> "Expr":
        """The time since the start of 1970 in UTC, in "ms", "us" or "ns"."""
        return self.epoch(choice("time_unit", time_unit, TimeUnit))

    def truncate(self, every: str | timedelta) -> "Expr":
        """Move each time back to the start of its interval, such as "15m" or "1mo"."""
        return self._expr._apply(editing.Truncate(as_interval(every)))

    def round(self, every: str | timedelta) -> "Expr":
        """Move each time to the nearest boundary of an interval, such as "15m" or "1mo"."""
        return self._expr._apply(editing.RoundTime(as_interval(every)))

    def offset_by(self, by: str) -> "Expr":
        """Add an interval such as "1mo" or "-2d". Days and months follow the calendar."""
        return self._expr._apply(editing.OffsetBy(as_interval(by)))

    def convert_time_zone(self, time_zone: str) -> "Expr":
        """The same instants, on another zone's clock."""
        return self._expr._apply(editing.ChangeZone(time_zone, keep_clock=False))

    def replace_time_zone(
        self, time_zone: str | None, *, ambiguous: Ambiguous = "raise", non_existent: NonExistent = "raise"
    ) -> "Expr":
        """The same clock times, taken to be in another zone, or in none. The instants change.

        The options say what to make of a time that the zone's clock shows twice, or skips.
        """
        choices = choice("ambiguous", ambiguous, Ambiguous), choice("non_existent", non_existent, NonExistent)
        return self._expr._apply(editing.ChangeZone(time_zone, True, *choices))

    def to_string(self, format: str | None = None) -> "Expr":
        """Write each value as text, by a `format` such as "%d.%m.%Y". The default is ISO 8601."""
        return self._expr._apply(FormatTime("iso" if format is None else format))

    strftime = to_string
