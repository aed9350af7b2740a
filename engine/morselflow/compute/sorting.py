"""The order of rows, by keys that each have their own direction and their own place for nulls."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, keys
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Rows
from morselflow.exceptions import ShapeError


class Direction(NamedTuple):
    descending: bool = False
    nulls_last: bool = False


def directions_for(
    keys: int, descending: Sequence[bool] | bool, nulls_last: Sequence[bool] | bool
) -> tuple[Direction, ...]:
    def for_each_key(name: str, flags: Sequence[bool] | bool) -> Sequence[bool]:
        if isinstance(flags, bool):
            return [flags] * keys
        if len(flags) != keys:
            raise ShapeError(f"`{name}` has {len(flags)} values, but there are {keys} sort keys")
        return flags

    return tuple(
        map(Direction, for_each_key("descending", descending), for_each_key("nulls_last", nulls_last))
    )


def sorted_rows(columns: Sequence[Array], directions: Sequence[Direction]) -> Rows:
    """The rows in sorted order. Rows with equal keys keep their order."""
    parts = [part for pair in zip(columns, directions, strict=True) for part in _sortable(*pair)]
    batch = pa.record_batch([column for column, _ in parts], names=[str(i) for i in range(len(parts))])
    orders = [
        (str(i), "descending" if descending else "ascending") for i, (_, descending) in enumerate(parts)
    ]
    return buffers.values_of(pc.sort_indices(batch, sort_keys=orders)).astype(np.uint32)


def first_sorted_rows(columns: Sequence[Array], directions: Sequence[Direction], k: int) -> Rows:
    """The first `k` of `sorted_rows`. Rows that the leading key alone rules out are never sorted."""
    leading, direction = columns[0], directions[0]
    words = keys.words_of(leading) if 0 < 4 * k < len(leading) else None
    if words is None:
        return sorted_rows(columns, directions)[:k]
    words = ~words if direction.descending else words
    if (valid := buffers.validity_of(leading)) is not None:
        limits = np.iinfo(np.int64)
        words = np.where(valid, words, limits.max if direction.nulls_last else limits.min)
    candidates = buffers.rows_where(words <= np.partition(words, k - 1)[k - 1])
    indices = buffers.as_indices(candidates)
    return candidates[sorted_rows([buffers.take(column, indices) for column in columns], directions)[:k]]


def _sortable(column: Array, direction: Direction) -> list[tuple[Array, bool]]:
    """Columns that pyarrow sorts as Polars sorts this one, each with whether it descends."""
    valid = buffers.validity_of(column)
    parts = [] if valid is None else [(buffers.column_of(valid, types.BOOLEAN), direction.nulls_last)]
    if types.is_struct(column.type):
        return parts + [part for field in column.flatten() for part in _sortable(field, direction)]
    if column.type not in (types.STRING, types.BINARY):
        column = buffers.column_of(keys.ordered_words(column), types.INT64, valid)
    return [*parts, (column, direction.descending)]
