"""Parts of dates, datetimes and durations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, calendar
from morselflow.compute.buffers import Array, Value
from morselflow.exceptions import ComputeError
from morselflow.expressions.ops.cast import converted
from morselflow.expressions.tree import Elementwise, Expression
from morselflow.types import Type


class _Part(NamedTuple):
    dtype: Type
    extract: Callable[[Array], Array]
    of_the_clock: bool = False


def _fraction_of_second(per_second: int) -> _Part:
    def extract(column: Array) -> Array:
        ticks = types.TICKS_PER_SECOND[column.type.unit]
        fractions = buffers.values_of(column) % ticks * per_second // ticks
        return buffers.column_of(fractions, types.INT32, buffers.validity_of(column))

    return _Part(types.INT32, extract, of_the_clock=True)


_CLOCK = {"hour": 24, "minute": 60, "second": 60, "microsecond": 10**6}

_PARTS = {
    "year": _Part(types.INT32, pc.year),
    "iso_year": _Part(types.INT32, pc.iso_year),
    "quarter": _Part(types.INT8, pc.quarter),
    "month": _Part(types.INT8, pc.month),
    "week": _Part(types.INT8, pc.iso_week),
    "day": _Part(types.INT8, pc.day),
    "ordinal_day": _Part(pa.int16(), pc.day_of_year),
    "weekday": _Part(types.INT8, lambda column: pc.day_of_week(column, count_from_zero=False)),
    "is_leap_year": _Part(types.BOOLEAN, pc.is_leap_year),
    "hour": _Part(types.INT8, pc.hour, of_the_clock=True),
    "minute": _Part(types.INT8, pc.minute, of_the_clock=True),
    "second": _Part(types.INT8, pc.second, of_the_clock=True),
    "millisecond": _fraction_of_second(10**3),
    "microsecond": _fraction_of_second(10**6),
    "nanosecond": _fraction_of_second(10**9),
}


@dataclass(frozen=True)
class DatePart(Elementwise):
    part: str

    @property
    def name(self) -> str:
        return f"dt.{self.part}"

    def bind(self, args: Sequence[Expression]) -> Expression:
        part = _PARTS[self.part]
        self.require(args[0], types.is_datetime, (types.TIME if part.of_the_clock else types.DATE).equals)
        return Expression(self, args, part.dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return _PARTS[self.part].extract(args[0]).cast(dtype)

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}()"


@dataclass(frozen=True)
class MakeDate(Elementwise):
    """From a year, a month and a day."""

    name = "date"
    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        for arg in args:
            self.require(arg, types.is_integer, types.NULL.equals)
        return Expression(self, [converted(arg, types.INT64) for arg in args], types.DATE)

    def output_name(self, args: Sequence[str]) -> str:
        return self.name

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        columns = buffers.aligned(*args)
        (year, month, day), valid = map(buffers.values_of, columns), buffers.validity_of(*columns)
        months = (year - 1970) * 12 + month - 1
        days = calendar.first_days(months) + day - 1
        wrong = (month < 1) | (month > 12) | (day < 1) | (days >= calendar.first_days(months + 1))
        for row in np.flatnonzero(wrong if valid is None else wrong & valid):
            raise ComputeError(
                f"there is no date with year {year[row]}, month {month[row]} and day {day[row]}"
            )
        return buffers.column_of(days, dtype, valid)

    def show(self, args: Sequence[str]) -> str:
        return f"{self.name}({', '.join(args)})"


@dataclass(frozen=True)
class TimeOfDay(MakeDate):
    """The duration since midnight, from an hour, a minute, a second and a microsecond."""

    name = "time"

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, super().bind(args).args, pa.duration("us"))

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        columns = buffers.aligned(*args)
        ticks, valid = np.zeros(len(columns[0]), np.int64), buffers.valid_flags(*columns)
        for column, (unit, count) in zip(columns, _CLOCK.items(), strict=True):
            values = buffers.values_of(column)
            for value in values[valid & ((values < 0) | (values >= count))]:
                raise ComputeError(f"there is no {unit} {value}: it must be from 0 to {count - 1}")
            ticks = ticks * count + values
        return buffers.column_of(ticks, dtype, valid)
