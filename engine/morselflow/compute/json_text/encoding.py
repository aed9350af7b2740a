"""Values as JSON text, spelt as Polars spells them."""

import json
from collections.abc import Callable
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting
from morselflow.compute.buffers import Array
from morselflow.compute.time import interval_text, ticks, time_text
from morselflow.exceptions import ComputeError

_encode = json.JSONEncoder(ensure_ascii=False).encode


def as_json(column: Array) -> Array:
    """Each value as JSON text. JSON has no NaN or infinity, so those become null."""
    column = buffers.plain(column)
    dtype = column.type
    if types.is_struct(dtype):
        keys = ("," * bool(n) + _encode(field.name) + ":" for n, field in enumerate(dtype))
        pairs = chain.from_iterable(zip(keys, map(as_json, column.flatten()), strict=True))
        texts = joined(pc.if_else(column.is_valid(), _text("{"), None), *pairs, "}")
    elif types.is_nested(dtype):
        if pa.types.is_map(dtype):
            column = column.cast(pa.large_list(pa.struct([dtype.key_field, dtype.item_field])))
        ends = pc.cumulative_sum(pc.list_value_length(column).fill_null(0).cast(types.INT64))
        offsets = pa.concat_arrays([pa.array([0]), ends])
        items = pa.LargeListArray.from_arrays(offsets, as_json(column.flatten()), mask=column.is_null())
        texts = joined("[", pc.binary_join(items, _text(",")), "]")
    elif types.is_float(dtype):
        texts = float_texts(column)
    elif types.is_integer(dtype) or dtype in (types.BOOLEAN, types.NULL):
        texts = casting.cast(column, types.STRING)
    else:
        texts = quoted(with_infinity(_as_json_string, column))
    return texts.fill_null("null")


def _as_json_string(column: Array) -> Array:
    dtype = column.type
    if types.is_datetime(dtype):
        return time_text.formatted(column, "%FT%T%.f%:z" if dtype.tz else "%F %T%.f")
    if dtype == types.TIME:
        return time_text.formatted(column, "%T%.f")
    if types.is_duration(dtype):
        return interval_text.in_iso_seconds(column)
    if not casting.can_cast(dtype, types.STRING):
        raise ComputeError(f"JSON cannot hold {types.type_name(dtype)} values")
    return casting.cast(column, types.STRING)


def float_texts(column: Array) -> Array:
    """Null for NaN and infinity."""
    return pc.if_else(pc.is_finite(column), casting.cast(column, types.STRING), None)


def quoted(texts: Array) -> Array:
    """Each text as a JSON string."""
    plain = joined('"', texts, '"')
    needs_escapes = pc.match_substring_regex(texts, r'["\\\x00-\x1f]').fill_null(False)
    if not needs_escapes.true_count:
        return plain
    escaped = pa.array(map(_encode, texts.filter(needs_escapes).to_pylist()), types.STRING)
    return pc.replace_with_mask(plain, needs_escapes, escaped)


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, types.STRING)


def joined(*parts: Array | str) -> Array:
    """Row by row. It is null where any part is."""
    return pc.binary_join_element_wise(
        *(_text(part) if isinstance(part, str) else part for part in (*parts, ""))
    )


def with_infinity(spell: Callable[[Array], Array], column: Array) -> Array:
    """SQL's infinite dates and timestamps are written as DuckDB writes them. Polars has none."""
    if not types.is_moment(column.type):
        return spell(column)
    return ticks.with_infinity_spelt(spell(ticks.without_infinity(column)), column)
