"""range, which stops before its end, and generate_series, which includes it: as a table, or as a list."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.ops.literal import constant, value_of
from morselflow.expressions.tree import Expression
from morselflow.sql.functions.registry import expect, naming, require_arity, scalar
from morselflow.sql.values import intervals
from morselflow.sql.values.datatypes import (
    TIMESTAMP,
    integer,
    is_moment,
    is_text_literal,
    python_value,
    timestamp_like,
    wider,
)
from morselflow.sql.values.interval_text import DAY

MAX_ROWS = 50_000_000

_SHORTEST_MONTH = 28 * DAY


def series(name: str, args: Sequence[Expression]) -> Array:
    require_arity(name, range(1, 4), len(args))
    start, stop, step = [integer(0), *args, integer(1)] if len(args) == 1 else [*args, integer(1)][:3]
    if is_moment(start.dtype) and is_text_literal(step):
        step = intervals.parsed(python_value(step, "the step") or "")
    is_of_time = intervals.is_interval(step.dtype)
    dtype = TIMESTAMP if is_of_time else types.INT64
    with naming(name):
        steps = intervals.parts_of(step) if is_of_time else (integer(0), expect(step, dtype))
        first, last, months, ticks = map(_ticks, (expect(start, dtype), expect(stop, dtype), *steps))
    dtype = timestamp_like(wider(start.dtype, stop.dtype)) if is_of_time else dtype
    if months * ticks < 0 or not (months or ticks):
        raise InvalidOperationError(f"the step of {name} must go either up or down")
    size = months * _SHORTEST_MONTH + ticks
    last -= (name == "range") * (1 if size > 0 else -1)
    count = max((last - first) // size + 1, 0)
    if count > MAX_ROWS:
        raise InvalidOperationError(f"{name} can make at most {MAX_ROWS:,} rows, not {count:,}")
    values = first + size * np.arange(count)
    if not months:
        return buffers.column_of(values, dtype)
    for row in range(1, count):  # Each step starts from the last, so a 31st that became a 28th stays one.
        values[row] = intervals.add_months(values[row - 1 : row], np.array([months]))[0] + ticks
    return buffers.column_of(values[values <= last if size > 0 else values >= last], dtype)


def _ticks(arg: Expression) -> int:
    if (known := value_of(arg)) is None or not known.is_valid:
        raise InvalidOperationError("the arguments of range and generate_series must be constants, not NULL")
    return int(known.cast(types.INT64).as_py())


def _as_list(name: str) -> None:
    @scalar(name)
    def _(*args: Expression) -> Expression:
        values = series(name, args)
        [whole] = pa.LargeListArray.from_arrays([0, len(values)], values)
        return constant(whole, whole.type)


_as_list("range")
_as_list("generate_series")
