"""Small steps on a DataFrame of tags, of either engine. A query for each would cost more than the trace."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

import morselflow
from planscope.data.codes import Rows, codes_of
from planscope.data.frames import Frame, engine_of, table_of


def taken(tags: Frame, rows: Rows) -> Frame:
    """The rows at these positions."""
    if isinstance(tags, morselflow.DataFrame):
        return morselflow.DataFrame(tags.to_arrow().take(rows))
    return tags[rows]


def under_names(tags: Frame, names: Mapping[str, str]) -> Frame:
    """Only these columns, each under its new name."""
    if isinstance(tags, morselflow.DataFrame):
        return morselflow.DataFrame(tags.to_arrow().select(list(names)).rename_columns(list(names.values())))
    return type(tags)([tags[old].alias(new) for old, new in names.items()])


def counted(tags: Frame, *, keeps_nulls: bool = False) -> tuple[Frame, Rows]:
    """Each different row once, and how often it occurs. Nothing but nulls is an outer join's missing row."""
    columns = [column.combine_chunks() for column in table_of(tags).columns]
    codes = codes_of(columns)
    counts = np.bincount(codes)
    rows = np.zeros(len(counts), np.int64)
    rows[codes] = np.arange(len(codes))
    if not keeps_nulls and all(column.null_count for column in columns):
        is_there = np.logical_or.reduce([_flags(column.take(rows).is_valid()) for column in columns])
        rows, counts = rows[is_there], counts[is_there]
    return taken(tags, rows), counts


def united(parts: Sequence[Frame]) -> Frame:
    """The different rows of them all."""
    if isinstance(parts[0], morselflow.DataFrame):
        return counted(morselflow.DataFrame(pa.concat_tables(part.to_arrow() for part in parts)))[0]
    polars: Any = engine_of(parts[0])
    return counted(polars.concat(parts))[0]


def _flags(booleans: pa.Array) -> Any:
    return booleans.to_numpy(zero_copy_only=False)
