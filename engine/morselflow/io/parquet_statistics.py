"""A Parquet column's statistics, as columns of the engine's own types."""

import json
import re
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from morselflow import types
from morselflow.compute import enums
from morselflow.io.reading import Bounds
from morselflow.types import Type

_UNITS = {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}
_ORDERS_DECIMALS_SINCE = {
    "parquet-mr": (1, 10),
    "parquet-cpp-arrow": (4, 0),
    "parquet-rs": (50, 0),
    "Polars": (),
    "DuckDB": (),
}
"""Older writers ordered a decimal that is stored as bytes by those bytes, so that 2.00 came before 1.00."""


def bounds_of(footer: pq.FileMetaData, leaf: int, dtype: Type) -> Bounds:
    column = footer.schema.column(leaf)
    in_bytes = types.is_decimal(dtype) and column.physical_type.endswith("BYTE_ARRAY")
    stored = None if in_bytes and not _orders_decimals(footer.created_by) else _stored_type(column, dtype)
    ranges, has_nulls, has_values = [], [], []
    for group in map(footer.row_group, range(footer.num_row_groups)):
        statistics = group.column(leaf).statistics
        nulls = statistics.null_count if statistics is not None and statistics.has_null_count else None
        has_nulls.append(None if nulls is None else nulls > 0)
        has_values.append(None if nulls is None else nulls < group.num_rows)
        has_range = stored is not None and statistics is not None and statistics.has_min_max
        ranges.append(_range(statistics, column, dtype) if has_range else (None, None))
    least, most = (_as_column([pair[end] for pair in ranges], stored, dtype) for end in (0, 1))
    if types.is_enum(dtype):  # Its bounds are in the alphabet's order, so they tell only of a single value.
        least = most = enums.to_codes(pc.if_else(pc.equal(least, most), least, None), dtype, strict=False)
    return Bounds(least, most, pa.array(has_nulls, types.BOOLEAN), pa.array(has_values, types.BOOLEAN))


def _orders_decimals(created_by: str) -> bool:
    """Going by text such as `parquet-mr version 1.8.2 (build c652)`. An unknown writer is not trusted."""
    writer, _, rest = created_by.partition(" ")
    version = tuple(map(int, re.findall(r"\d{1,9}", rest.partition("(")[0])))
    return writer in _ORDERS_DECIMALS_SINCE and version >= _ORDERS_DECIMALS_SINCE[writer]


def _stored_type(column: pq.ColumnSchema, dtype: Type) -> Type | None:
    """The type of what `_range` gives, or None if the statistics are of no use."""
    if types.is_text(dtype) or types.is_enum(dtype):
        return types.BINARY
    if types.is_datetime(dtype) or dtype == types.TIME:
        unit = _UNITS.get(json.loads(column.logical_type.to_json()).get("timeUnit", ""))
        if unit is None:
            return None
        if dtype == types.TIME:
            return pa.time32(unit) if unit == "ms" else pa.time64(unit)
        return pa.timestamp(unit, dtype.tz)
    if types.is_float(dtype):
        return dtype if column.physical_type in ("FLOAT", "DOUBLE") else None
    return dtype if types.is_numeric(dtype) or dtype in (types.DATE, types.BOOLEAN) else None


def _range(statistics: pq.Statistics, column: pq.ColumnSchema, dtype: Type) -> tuple[object, object]:
    if types.is_decimal(dtype) and column.physical_type in ("INT32", "INT64"):
        # pyarrow 20 converts only the bounds of a decimal that is stored as bytes.
        least, most = (Decimal(f"{raw}e{-column.scale}") for raw in (statistics.min_raw, statistics.max_raw))
    elif types.is_decimal(dtype) or dtype in types.UNSIGNED:
        least, most = statistics.min, statistics.max
    else:
        least, most = statistics.min_raw, statistics.max_raw
    return (least, most) if least <= most else (None, None)  # Some writers let a NaN into them.


def _as_column(values: list[object], stored: Type | None, dtype: Type) -> pa.Array:
    if types.is_text(dtype) or types.is_enum(dtype):
        # A writer may cut a long bound off in mid-character. Text is compared by its bytes, so that is fine.
        return pa.array(values, types.BINARY).view(types.STRING)
    try:
        return pa.array(values, stored).cast(dtype)
    except (pa.ArrowException, OverflowError):
        return pa.nulls(len(values), dtype)
