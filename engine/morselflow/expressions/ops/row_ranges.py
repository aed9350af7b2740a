"""A list for each row, that runs from the row's start to its end."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from morselflow import types
from morselflow.compute import casting, ranges
from morselflow.compute.buffers import Array, Value
from morselflow.compute.time.calendar import Interval
from morselflow.compute.time.time_windows import Closed
from morselflow.exceptions import ComputeError
from morselflow.expressions.ops.cast import Cast
from morselflow.expressions.ops.time_editing import ChangeZone, OnOwnClock
from morselflow.expressions.tree import Elementwise, Expression
from morselflow.types import Type


@dataclass(frozen=True)
class IntRanges(Elementwise):
    """The arguments are the start, the end and the step."""

    name = "int_ranges"
    dtype: Type = types.INT64

    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        if not types.is_integer(self.dtype):
            raise self.refuse(self.dtype, hint="`dtype` must be a type of integers")
        for arg in args:
            self.require(arg, types.is_numeric, types.NULL.equals)
        lists = Expression(self, [Cast(types.INT64).bind([arg]) for arg in args], pa.large_list(types.INT64))
        return Cast(pa.large_list(self.dtype)).bind([lists])

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return ranges.of_integers(*args)

    def show(self, args: Sequence[str]) -> str:
        return f"{self.name}({', '.join(args)})"


@dataclass(frozen=True)
class DateRanges(Elementwise):
    """The arguments are the start and the end."""

    name = "date_ranges"
    interval: Interval
    closed: Closed = "both"

    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        for arg in args:
            self.require(arg, types.is_moment, types.NULL.equals)
        ends = self._ends(args)
        dtype = ends[0].dtype
        self.interval.require_fit(dtype)
        if self.interval.shortest_ticks(casting.ticks_per_day(dtype)) <= 0:
            raise ComputeError(f"the `interval` of {self.name} must be positive, not {self.interval!r}")
        return Expression(self, ends, pa.large_list(dtype))

    def _ends(self, args: Sequence[Expression]) -> list[Expression]:
        if self.interval.nanoseconds:
            raise ComputeError(f"the `interval` of dates must be whole days, not {self.interval!r}")
        return [
            (OnOwnClock if types.is_datetime(arg.dtype) else Cast)(types.DATE).bind([arg]) for arg in args
        ]

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return ranges.of_moments(args[0], args[1], self.interval, self.closed)

    def show(self, args: Sequence[str]) -> str:
        return f"{self.name}({', '.join(args)}, {self.interval!r}, closed={self.closed!r})"


@dataclass(frozen=True)
class DatetimeRanges(DateRanges):
    """The unit and the zone default to the ends'. An end with no zone is on `time_zone`'s clock."""

    name = "datetime_ranges"
    time_unit: str | None = None
    time_zone: str | None = None

    def _ends(self, args: Sequence[Expression]) -> list[Expression]:
        zones = {getattr(arg.dtype, "tz", None) for arg in args}
        if len(zones) > 1:
            raise self.refuse(*(arg.dtype for arg in args), hint="The two ends must have the same time zone")
        [own_zone] = zones
        units = [arg.dtype.unit for arg in args if types.is_datetime(arg.dtype)]
        coarsest = min(units, key=types.TICKS_PER_SECOND.__getitem__, default="us")
        unit = self.time_unit or ("ns" if "ns" in self.interval.text else coarsest)
        ends = [Cast(pa.timestamp(unit, own_zone)).bind([arg]) for arg in args]
        if self.time_zone in (None, own_zone):
            return ends
        return [ChangeZone(self.time_zone, keep_clock=own_zone is None).bind([end]) for end in ends]
