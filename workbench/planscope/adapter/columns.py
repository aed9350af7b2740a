"""Columns and their types, between Polars and morselflow.

A type that morselflow cannot compute on travels as a *carrier*: another type that holds its values without
loss. Nodes move such a column like any other, and only Polars ever looks into it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import polars as pl
import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame, frames_to_table
from morselflow.types import Schema, Type

PolarsSchema = Mapping[str, pl.DataType]


class UncarriedError(Exception):
    """A column has a type that cannot pass through Arrow at all, such as `Object`."""


def is_carried(dtype: pl.DataType) -> bool:
    """Whether morselflow can only move a column of this type."""
    return _carrier(dtype) != dtype


@lru_cache(maxsize=1024)
def engine_type(dtype: pl.DataType) -> Type:
    """The type that a column has inside morselflow."""
    return types.type_of_field(pl.DataFrame(schema={"column": _carrier(dtype)}).to_arrow().field(0))


def engine_schema(schema: PolarsSchema) -> Schema:
    """The types that the columns have inside morselflow."""
    return {name: engine_type(dtype) for name, dtype in schema.items()}


def polars_schema(schema: Schema) -> PolarsSchema:
    """Polars' names for morselflow's types."""
    dtypes = _imported(frames_to_table([], schema)).dtypes
    return dict(zip(schema, dtypes, strict=True))


def to_array(series: pl.Series) -> Array:
    """One of Polars' columns as one of morselflow's."""
    dtype = engine_type(series.dtype)
    return buffers.imported(_as_type(series, _carrier(series.dtype)).to_arrow(), dtype)


def to_frame(frame: pl.DataFrame) -> Frame:
    """One of Polars' frames as one of morselflow's."""
    return Frame({series.name: to_array(series) for series in frame.iter_columns()}, frame.height)


def from_arrays(arrays: Sequence[Array], schema: PolarsSchema, height: int) -> pl.DataFrame:
    """A Polars frame of morselflow's columns, which are in the schema's order."""
    frame = Frame(dict(zip(schema, arrays, strict=True)), height)
    return from_table(frames_to_table([frame], engine_schema(schema)), schema)


def from_table(table: pa.Table, schema: PolarsSchema) -> pl.DataFrame:
    """A Polars frame of a table that left morselflow."""
    if not schema:
        return pl.DataFrame(height=table.num_rows)
    columns = zip(_imported(table).iter_columns(), schema.items(), strict=True)
    frame = pl.DataFrame([_as_type(series, dtype) for series, (_, dtype) in columns])
    frame.columns = list(schema)
    return frame


def _imported(table: pa.Table) -> pl.DataFrame:
    """The columns go by their positions, since Polars would rename one whose name is empty."""
    return pl.DataFrame(table.rename_columns([str(place) for place in range(table.num_columns)]))


def _as_type(series: pl.Series, dtype: pl.DataType) -> pl.Series:
    if series.dtype == dtype:
        return series
    if isinstance(series.dtype, pl.BaseExtension):
        return _as_type(series.ext.storage(), dtype)
    if isinstance(dtype, pl.BaseExtension):
        return _as_type(series, dtype.ext_storage()).ext.to(dtype)  # type: ignore[arg-type]
    return series.cast(dtype)


def _carrier(dtype: pl.DataType, *, is_nested: bool = False) -> pl.DataType:
    def inner(each: object) -> pl.DataType:
        assert isinstance(each, pl.DataType | type)
        return _carrier(each() if isinstance(each, type) else each, is_nested=True)

    match dtype:
        case pl.Int128() | pl.UInt128():
            return pl.String()
        case pl.Float16():
            return pl.Float32()
        case pl.Categorical() if is_nested or not dtype.categories.is_global():
            return pl.String()
        case pl.List() | pl.Array():
            return pl.List(inner(dtype.inner))
        case pl.Struct() if dtype.fields:
            return pl.Struct({field.name: inner(field.dtype) for field in dtype.fields})
        case pl.Map():
            return pl.List(pl.Struct({"key": inner(dtype.key), "value": inner(dtype.value)}))
        case pl.BaseExtension() if not is_nested:
            return inner(dtype.ext_storage())
        case pl.Object() | pl.Unknown() | pl.Struct() | pl.BaseExtension():
            raise UncarriedError(f"a column of type {dtype} cannot pass through Arrow")
    return dtype
