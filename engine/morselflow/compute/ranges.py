"""A list of evenly spaced numbers, dates or times for each row's start and end."""

import numpy as np
import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers, casting, lists
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import NO_ROW, Hashes, Words
from morselflow.compute.segments import Segments
from morselflow.compute.time import zones
from morselflow.compute.time.calendar import Interval
from morselflow.compute.time.time_windows import Closed
from morselflow.exceptions import InvalidOperationError


def of_integers(starts: Value, ends: Value, steps: Value) -> Array:
    """As Python's `range`, for columns of Int64. A null among them gives null."""
    columns = buffers.aligned(starts, ends, steps)
    valid = buffers.valid_flags(*columns)
    first, last, step = map(buffers.values_of, columns)
    if (valid & (step == 0)).any():
        raise InvalidOperationError("the step of a range must not be 0")
    has_values = valid & np.where(step > 0, first < last, first > last)
    strides = np.maximum(np.abs(step).view(np.uint64), 1)
    slots = _slots(np.where(has_values, (_distances(first, last) - 1) // strides + 1.0, 0))
    rows = slots.groups.ids
    values = buffers.column_of(first[rows] + slots.places * step[rows], types.INT64)
    return lists.of_sizes(values, slots.sizes, valid)


def of_moments(starts: Value, ends: Value, step: Interval, closed: Closed) -> Array:
    """Each value is a multiple of the step from the start, so a 31st that became a 28th does not stay one."""
    columns = buffers.aligned(starts, ends)
    valid, dtype = buffers.valid_flags(*columns), columns[0].type
    first, last = (buffers.values_of(each).astype(np.int64) for each in columns)
    per_day = casting.ticks_per_day(dtype)
    # These are at least enough steps. A zone's clock may gain up to a day on elapsed time.
    spare = step.follows_calendar and zones.has_own_clock(dtype)
    most = _distances(first, last) // step.shortest_ticks(per_day) + 1.0 + spare
    slots = _slots(np.where(valid & (first <= last), most, 0))
    rows = slots.groups.ids
    ticks = step.added_in_zone(first[rows], per_day, dtype, slots.places)

    # Steps past the end can wrap around at the end of the type's range, and so come back.
    descents = np.cumsum(ticks < np.roll(ticks, 1))
    is_kept = descents == descents[slots.offsets[rows]]
    is_kept &= ticks >= first[rows] if closed in ("both", "left") else ticks > first[rows]
    is_kept &= ticks <= last[rows] if closed in ("both", "right") else ticks < last[rows]
    sizes = np.bincount(rows[is_kept], minlength=len(valid))
    return lists.of_sizes(buffers.column_of(ticks[is_kept], dtype), sizes, valid)


def _distances(first: Words, last: Words) -> Hashes:
    """Unsigned, the distance between any two 64-bit numbers fits."""
    return (np.maximum(first, last) - np.minimum(first, last)).view(np.uint64)


def _slots(sizes: np.ndarray) -> Segments:
    """Empty segments of these sizes. They come as floats, whose sum cannot wrap around."""
    if (total := sizes.sum()) >= NO_ROW:
        raise InvalidOperationError(
            f"ranges can have at most {NO_ROW - 1:,} values at once, not {total:,.0f}"
        )
    return Segments.of_sizes(pa.nulls(int(total)), sizes.astype(np.int64))
