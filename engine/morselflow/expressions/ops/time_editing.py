"""Moving dates and datetimes, and converting them to and from text and numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, calendar, casting, time_text
from morselflow.compute.buffers import Array, Value
from morselflow.compute.calendar import Interval
from morselflow.compute.jit import Words
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.ops.cast import converted
from morselflow.expressions.tree import Elementwise, Expression
from morselflow.text import printable
from morselflow.types import Type


@dataclass(frozen=True)
class CalendarMove(Elementwise):
    """Works on the ticks of the column's own clock."""

    def moved(self, ticks: Words, per_day: int) -> Words:
        raise NotImplementedError

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_datetime, types.DATE.equals)
        self.moved(np.zeros(1, np.int64), calendar.DAY_NS)  # Refuses a bad option now.
        return Expression(self, args, args[0].dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return calendar.from_ticks(self.moved(*calendar.ticks_of(args[0])), dtype, args[0])


@dataclass(frozen=True)
class Truncate(CalendarMove):
    name = "dt.truncate"
    every: Interval

    def moved(self, ticks: Words, per_day: int) -> Words:
        self.every.require_fit(types.DATE)
        return self.every.truncated(ticks, per_day)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        if self.every.follows_calendar or dtype == types.DATE:
            return super().evaluate(args, dtype)
        # Within a day, step back from the moment itself: its local time may occur twice.
        ticks, per_day = calendar.ticks_of(args[0])
        moments = buffers.values_of(args[0]) - (ticks - self.moved(ticks, per_day))
        return buffers.column_of(moments, dtype, buffers.validity_of(args[0]))


@dataclass(frozen=True)
class RoundTime(Truncate):
    """To the nearer end of its span. Halfway goes to the later."""

    name = "dt.round"

    def moved(self, ticks: Words, per_day: int) -> Words:
        start = super().moved(ticks, per_day)
        end = self.every.added_to(start, per_day)
        return np.where(ticks - start < end - ticks, start, end)


@dataclass(frozen=True)
class OffsetBy(CalendarMove):
    name = "dt.offset_by"
    by: Interval

    def moved(self, ticks: Words, per_day: int) -> Words:
        self.by.require_fit(types.DATE)
        return self.by.added_to(ticks, per_day)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        if not getattr(dtype, "tz", None):
            return super().evaluate(args, dtype)
        # Days follow the local calendar, but hours are elapsed time.
        days, moved = self.by._replace(nanoseconds=0), args[0]
        if days.follows_calendar:
            moved = calendar.from_ticks(days.added_to(*calendar.ticks_of(moved)), dtype, moved)
        elapsed = self.by.elapsed_ticks(casting.ticks_per_day(dtype))
        return pc.add(moved, pa.scalar(elapsed, pa.duration(dtype.unit)))


@dataclass(frozen=True)
class MonthStart(CalendarMove):
    name = "dt.month_start"

    def moved(self, ticks: Words, per_day: int) -> Words:
        return calendar.first_days(calendar.months_of(ticks // per_day)) * per_day + ticks % per_day


@dataclass(frozen=True)
class MonthEnd(CalendarMove):
    name = "dt.month_end"

    def moved(self, ticks: Words, per_day: int) -> Words:
        return (calendar.first_days(calendar.months_of(ticks // per_day) + 1) - 1) * per_day + ticks % per_day


@dataclass(frozen=True)
class ChangeZone(Elementwise):
    """Either the moment or the time on the clock stays the same."""

    time_zone: str | None
    keep_clock: bool

    @property
    def name(self) -> str:
        return "dt.replace_time_zone" if self.keep_clock else "dt.convert_time_zone"

    @property
    def can_fail(self) -> bool:
        return self.keep_clock

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_datetime)
        return Expression(self, args, pa.timestamp(args[0].dtype.unit, self.time_zone))

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [column] = args
        return (
            calendar.from_ticks(calendar.ticks_of(column)[0], dtype, column)
            if self.keep_clock
            else column.view(dtype)
        )

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}({self.time_zone!r})"


@dataclass(frozen=True)
class CountUnits(Elementwise):
    """Whole units since 1970, rounded down, or in a duration, rounded towards 0."""

    method: str
    unit_ns: int

    @property
    def name(self) -> str:
        return f"dt.{self.method}"

    def bind(self, args: Sequence[Expression]) -> Expression:
        tests = [types.is_datetime, types.DATE.equals] if self.method == "epoch" else [types.is_duration]
        self.require(args[0], *tests)
        return Expression(self, args, types.INT64)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [column] = args
        ticks = buffers.values_of(column).astype(np.int64)
        tick_ns = calendar.DAY_NS // casting.ticks_per_day(column.type)
        if tick_ns >= self.unit_ns:
            units = ticks * (tick_ns // self.unit_ns)
        elif types.is_duration(column.type):
            units = np.sign(ticks) * (np.abs(ticks) // (self.unit_ns // tick_ns))
        else:
            units = ticks // (self.unit_ns // tick_ns)
        return buffers.column_of(units, dtype, buffers.validity_of(column))

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}()"


@dataclass(frozen=True)
class FormatTime(Elementwise):
    name = "dt.to_string"
    format: str

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_datetime, types.DATE.equals, types.TIME.equals)
        return Expression(self, args, types.STRING)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return time_text.formatted(args[0], self.format)


@dataclass(frozen=True)
class ParseTime(Elementwise):
    name = "str.strptime"
    target: Type
    format: str | None = None
    strict: bool = True

    @property
    def can_fail(self) -> bool:
        return self.strict

    @property
    def _has_offset(self) -> bool:
        return any(code in (self.format or "") for code in ("%z", "%:z"))

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.STRING.equals, types.NULL.equals)
        dtype = self.target
        if types.is_datetime(dtype) and self._has_offset and not dtype.tz:
            dtype = pa.timestamp(dtype.unit, "UTC")
        return Expression(self, [converted(args[0], types.STRING)], dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [texts] = args
        usual = time_text.DATE_FORMATS if dtype == types.DATE else time_text.DATETIME_FORMATS
        moments = time_text.parsed(texts, [self.format] if self.format else usual, aware=self._has_offset)
        if self.strict and moments.null_count > texts.null_count:
            failed = printable(texts.filter(pc.and_not(moments.is_null(), texts.is_null()))[0].as_py(), 60)
            expected = (
                f'the format "{self.format}"' if self.format else "a usual format; give one with format="
            )
            raise InvalidOperationError(
                f'"{failed}" is not a {types.type_name(dtype)} in {expected}. '
                "With strict=False it becomes null"
            )
        if getattr(dtype, "tz", None) and not self._has_offset:
            moments = pc.assume_timezone(moments, dtype.tz)
        return casting.cast(moments, dtype)

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}({types.type_name(self.target)}, {self.format!r})"
