"""The types of JSON values, and JSON values as columns of a type."""

import json
import sys
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.types import Type

MAX_NESTING = 64
_INT64 = types.integer_range(types.INT64)
_LONG = types.decimal(0)
_NUMBERS = (types.INT64, _LONG, types.FLOAT64)


class TooDeepError(Exception):
    pass


class TypeConflictError(Exception):
    """A JSON value does not fit the type of the values before it. Its argument is that value."""


def widened(dtype: Type, value: Any, depth: int = 0) -> Type:
    """The type that holds what `dtype` does, and the value too. As in Polars, the last resort is text."""
    if depth > MAX_NESTING:
        raise TooDeepError
    if value is None or dtype == types.STRING:
        return dtype
    is_new = dtype == types.NULL
    if isinstance(value, dict) and (is_new or types.is_struct(dtype)):
        fields = {} if is_new else {field.name: field.type for field in dtype}
        return pa.struct(
            fields
            | {key: widened(fields.get(key, types.NULL), item, depth + 1) for key, item in value.items()}
        )
    if isinstance(value, list) and (is_new or types.is_list(dtype)):
        inner = types.NULL if is_new else dtype.value_type
        for item in value:
            inner = widened(inner, item, depth + 1)
        return pa.large_list(inner)
    own = _scalar_type(value)
    if is_new or own == dtype:
        return own
    return max(own, dtype, key=_NUMBERS.index) if own in _NUMBERS and dtype in _NUMBERS else types.STRING


def _scalar_type(value: Any) -> Type:
    if isinstance(value, bool):
        return types.BOOLEAN
    if isinstance(value, int) and abs(value) < 10**types.MAX_PRECISION:
        return types.INT64 if value in _INT64 else _LONG
    return types.FLOAT64 if isinstance(value, Decimal | float) else types.STRING


def as_written(dtype: Type) -> Type:
    """The type in which JSON holds such values. A date, say, is text."""
    if types.is_struct(dtype):
        return pa.struct({field.name: as_written(field.type) for field in dtype})
    if types.is_list(dtype):
        return pa.list_(as_written(dtype.value_type))
    if dtype in (types.NULL, types.BOOLEAN) or types.is_integer(dtype) or types.is_float(dtype):
        return dtype
    return types.STRING


def fitted(value: Any, written: Type, on_new_key: Callable[[str], None], compact: bool) -> Any:
    """The value as pyarrow takes it for that type. Where text is wanted, anything else is its own JSON."""
    if value is None:
        return None
    if written == types.STRING:
        return value if isinstance(value, str) else spelt(value, compact)
    if isinstance(value, dict) and types.is_struct(written):
        for key in value.keys() - set(written.names):
            on_new_key(key)
        return {
            field.name: fitted(value.get(field.name), field.type, on_new_key, compact) for field in written
        }
    if isinstance(value, list) and pa.types.is_list(written):
        return [fitted(item, written.value_type, on_new_key, compact) for item in value]
    if type(value) is int and types.is_integer(written) and value in types.integer_range(written):
        return value
    if type(value) in (int, float, Decimal) and types.is_float(written):
        return float(Decimal(value))
    if type(value) is bool and written == types.BOOLEAN:
        return value
    raise TypeConflictError(value)


def spelt(value: Any, compact: bool = False, depth: int = 0) -> str:
    """JSON as Polars spells it, or `compact` as DuckDB does.

    A number with a fraction was loaded as a Decimal, so that it keeps its digits.
    """
    if isinstance(value, Decimal):
        if abs(value.adjusted()) > sys.float_info.max_10_exp:
            return str(value)
        whole, _, fraction = f"{value:f}".partition(".")
        fraction = fraction.rstrip("0") or ("0" if compact else "")
        return f"{whole}.{fraction}" if fraction else whole
    if depth > MAX_NESTING:
        raise TooDeepError
    comma, colon = (",", ":") if compact else (", ", ": ")
    if isinstance(value, list):
        return "[" + comma.join(spelt(item, compact, depth + 1) for item in value) + "]"
    if isinstance(value, dict):
        return (
            "{"
            + comma.join(spelt(key) + colon + spelt(item, compact, depth + 1) for key, item in value.items())
            + "}"
        )
    return json.dumps(value, ensure_ascii=False)


def from_written(column: Array, dtype: Type, convert: Callable[[Array, Type], Array]) -> Array:
    """A nested column as its own type. `convert` is given the text inside it."""
    if types.is_struct(dtype) and dtype.num_fields:
        pairs = zip(column.flatten(), dtype, strict=True)
        fields = [from_written(values, field.type, convert) for values, field in pairs]
        return pa.StructArray.from_arrays(
            fields, fields=list(types.enums_as_codes(dtype)), mask=column.is_null()
        )
    if types.is_list(dtype):
        items = from_written(column.values, dtype.value_type, convert)
        return pa.LargeListArray.from_arrays(column.offsets, items, mask=column.is_null())
    if column.type != types.STRING:
        return column
    return buffers.exported(convert(column, dtype), types.enums_as_codes(dtype))
