"""Building lists, and looking into them. Positions count from 1, or back from -1."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, comparison
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import Flags, Words
from morselflow.compute.reshaping import ranges
from morselflow.compute.segments import Segments, offsets_of
from morselflow.compute.text.slicing import inclusive_bounds, positions_of
from morselflow.types import Type


def sizes_of(lists: Array) -> Words:
    """A null counts as an empty list."""
    return buffers.values_of(pc.list_value_length(lists).fill_null(0)).astype(np.int64, copy=False)


def as_segments(lists: Array) -> Segments:
    """A segment for each list."""
    return Segments.of_sizes(lists.flatten(), sizes_of(lists))


def of_sizes(items: Array, sizes: Words, valid: Flags | None = None) -> Array:
    """Lists that take so many of the items each. One that is not `valid` must take none."""
    mask = None if valid is None else buffers.column_of(~valid, types.BOOLEAN)
    return pa.LargeListArray.from_arrays(offsets_of(sizes), items, mask=mask)


def with_items(lists: Array, items: Array) -> Array:
    """The lists, with these in place of `lists.flatten()`."""
    return of_sizes(items, sizes_of(lists), buffers.validity_of(lists))


def null_unless(lists: Array, valid: Flags | None) -> Array:
    """The lists, with null where they are not `valid`."""
    return lists if valid is None else pc.if_else(valid, lists, None)


def of_columns(*values: Value) -> Array:
    """A list of each row's values."""
    columns = buffers.aligned(*values)
    height = len(columns[0])
    row_by_row = np.arange(len(columns) * height).reshape(len(columns), height).T.ravel()
    return of_sizes(pa.concat_arrays(columns).take(row_by_row), np.full(height, len(columns)))


def concatenated(*values: Value, item_type: Type, null_as_empty: bool) -> Array:
    """Each row's lists, end to end. A value that is not a list counts as a list of one."""
    columns = buffers.aligned(*values)
    height, lists = len(columns[0]), [each for each in columns if types.is_list(each.type)]
    parts = [as_segments(each) if types.is_list(each.type) else Segments.singles(each) for each in columns]
    owners = np.concatenate([np.repeat(np.arange(height), part.sizes) for part in parts])
    items = pa.concat_arrays([buffers.exported(part.values, item_type) for part in parts])
    result = of_sizes(items.take(np.argsort(owners, kind="stable")), np.bincount(owners, minlength=height))
    return result if null_as_empty else null_unless(result, buffers.validity_of(*lists))


def item_at(lists: Value, positions: Value) -> Array:
    """Null where a list has no such item."""
    lists, positions = buffers.aligned(lists, positions)
    offsets, wanted = buffers.values_of(lists.offsets), positions_of(positions)
    rows = np.where(wanted < 0, offsets[1:] + wanted, offsets[:-1] + wanted - 1)
    exists = buffers.valid_flags(lists, positions) & (rows >= offsets[:-1]) & (rows < offsets[1:])
    return lists.values.take(buffers.column_of(rows, types.INT64, exists))


def inclusive_slice(lists: Value, firsts: Value, lasts: Value) -> Array:
    """SQL's `list[first:last]`."""
    lists, firsts, lasts = buffers.aligned(lists, firsts, lasts)
    valid = buffers.valid_flags(lists, firsts, lasts)
    starts, stops = inclusive_bounds(firsts, lasts, sizes_of(lists))
    sizes = np.maximum(stops - starts, 0) * valid
    rows = ranges(buffers.values_of(lists.offsets)[:-1] + starts, sizes)
    return of_sizes(lists.values.take(rows), sizes, valid)


def count_equal(lists: Array, sought: Array) -> Words:
    """How many items of each list equal its own row's value. Null equals null."""
    owners = np.repeat(np.arange(len(lists)), sizes_of(lists))
    is_equal = comparison.equal_or_both_null(buffers.plain(lists.flatten()), sought.take(owners))
    return np.bincount(owners[buffers.values_of(is_equal)], minlength=len(lists))


def contains(lists: Value, sought: Value, *, null_is: Literal["found", "unknown", "unknown_if_any"]) -> Array:
    """Whether each list holds its own row's value, which has the type of the items.

    A null that is sought can be `found` like any value. Or it gives null: always, or if the list has items.
    """
    lists, sought = buffers.aligned(lists, sought)
    sizes, is_known = sizes_of(lists), buffers.valid_flags(lists)
    found = count_equal(lists, sought) > 0
    if null_is == "unknown":
        is_known = is_known & buffers.valid_flags(sought)
    elif null_is == "unknown_if_any":
        is_known = is_known & (buffers.valid_flags(sought) | (sizes == 0))
    return buffers.column_of(found, types.BOOLEAN, is_known)


def joined(lists: Value, separators: Value) -> Array:
    """Each list's texts that are not null, as one text. A list of nothing but nulls gives null."""
    lists, separators = buffers.aligned(lists, separators)
    items = as_segments(lists)
    present = items.keep(buffers.rows_where(buffers.valid_flags(items.values)))
    valid = buffers.valid_flags(lists) & ((present.sizes > 0) | (items.sizes == 0))
    return pc.binary_join(of_sizes(present.values, present.sizes, valid), separators)
