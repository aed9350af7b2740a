"""Taking the items of each list by their positions, which count from 0 as in Polars.

Each argument has a value for each row, and a null among them gives null.
"""

import numpy as np
import pyarrow as pa

from morselflow.compute import buffers, lists
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import NO_ROW, Flags, Words
from morselflow.compute.random_numbers import fractions
from morselflow.compute.segments import Segments
from morselflow.exceptions import ComputeError, OutOfBoundsError, ShapeError


def gathered(column: Value, positions: Value, *, null_on_oob: bool) -> Array:
    """The items at each row's list of positions. A negative one counts from the end."""
    column, positions = buffers.aligned(column, positions)
    valid = buffers.valid_flags(column, positions)
    wanted = lists.as_segments(lists.null_unless(positions, valid))
    places, is_given = buffers.values_of(wanted.values), buffers.valid_flags(wanted.values)
    sizes = lists.sizes_of(column)[wanted.groups.ids]
    if not null_on_oob and (outside := is_given & ((places < -sizes) | (places >= sizes))).any():
        first = outside.argmax()
        raise OutOfBoundsError(f"there is no position {places[first]} in a list of {sizes[first]:,} items")
    return _taken(column, wanted, np.where(is_given, places + sizes * (places < 0), -1), valid)


def every_nth(column: Value, steps: Value, offsets: Value) -> Array:
    """Every so many items, from an offset on."""
    columns = buffers.aligned(column, steps, offsets)
    valid = buffers.valid_flags(*columns)
    step, offset = (buffers.values_of(each).astype(np.int64) for each in columns[1:])
    if (valid & (step == 0)).any():
        raise ComputeError("the `n` of list.gather_every must be at least 1")
    slots = _slots(np.maximum(-((offset - lists.sizes_of(columns[0])) // np.maximum(step, 1)), 0) * valid)
    rows = slots.groups.ids
    return _taken(columns[0], slots, offset[rows] + slots.places * step[rows], valid)


def shifted(column: Value, distances: Value) -> Array:
    """The items moved towards the end, or back if the distance is negative. Nulls fill the gap."""
    column, distances = buffers.aligned(column, distances)
    valid = buffers.valid_flags(column, distances)
    slots = _slots(lists.sizes_of(column) * valid)
    return _taken(column, slots, slots.places - buffers.values_of(distances)[slots.groups.ids], valid)


def sampled(
    column: Array, counts: Array, row_numbers: Array, entropy: int, *, with_replacement: bool, shuffle: bool
) -> Array:
    """Items drawn at random. A row's draws follow from its number, so morsels make no difference."""
    valid = buffers.valid_flags(column, counts)
    sizes, wanted = lists.sizes_of(column) * valid, buffers.values_of(counts).astype(np.int64) * valid
    if (too_many := (wanted > sizes) & ((sizes == 0) | (not with_replacement))).any():
        row = too_many.argmax()
        raise ShapeError(f"a sample of {wanted[row]:,} cannot be drawn from a list of {sizes[row]:,} items")
    draws = _slots(wanted if with_replacement else sizes)
    rows = draws.groups.ids
    chances = fractions((buffers.values_of(row_numbers).astype(np.int64)[rows] << 32) + draws.places, entropy)
    if with_replacement:
        places = (chances * sizes[rows]).astype(np.int64)
    else:
        places = draws.places[np.lexsort((chances, rows))][draws.places < wanted[rows]]
    slots = _slots(wanted)
    return _taken(column, slots, places if shuffle else places[np.lexsort((places, slots.groups.ids))], valid)


def _slots(sizes: Words) -> Segments:
    return Segments.of_sizes(pa.nulls(int(sizes.sum())), sizes)


def _taken(column: Array, slots: Segments, places: Words, valid: Flags) -> Array:
    """Lists with the sizes of `slots`, of the items at these places. A place outside its list gives null."""
    offsets, rows = buffers.values_of(column.offsets), slots.groups.ids
    is_inside = (places >= 0) & (places < np.diff(offsets)[rows])
    items = np.where(is_inside, offsets[rows] + places, NO_ROW).astype(np.uint32)
    return lists.of_sizes(buffers.take_rows(column.values, items, with_gaps=True), slots.sizes, valid)
