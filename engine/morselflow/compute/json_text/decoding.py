"""JSON texts as a column of a given type, by Polars' rules for which values convert."""

import re
from collections.abc import Callable
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting, lists
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Flags, Words
from morselflow.compute.json_text.tokens import (
    ARRAY,
    FALSE,
    FLOAT,
    INTEGER,
    MISSING,
    NULL,
    OBJECT,
    TEXT,
    TRUE,
    Tokens,
)
from morselflow.compute.segments import offsets_of
from morselflow.compute.time import time_parsing
from morselflow.exceptions import ComputeError
from morselflow.types import Type
from plantext import printable

_NUMBERS, _BOOLEANS = (INTEGER, FLOAT), (FALSE, TRUE)
_KIND_NAMES = {
    **dict.fromkeys(_NUMBERS, "a number"),
    **dict.fromkeys(_BOOLEANS, "a boolean"),
    TEXT: "a string",
    ARRAY: "an array",
    OBJECT: "an object",
}
_BACKSLASH_OR_HALF_PAIR = re.compile(r"(\\\\)|\\u[dD][89abAB][0-9a-fA-F]{2}(?!\\u)")
_CLOCKS = ["%H:%M:%S%.f", "%H:%M"]
_DATETIME_FORMATS = [
    f"%Y-%m-%d{between}{clock}{offset}" for clock in _CLOCKS for between in "T " for offset in ("", "%#z")
]


def decoded(texts: Array, dtype: Type) -> Array:
    """A text that is not JSON is an error, and so is a value of a kind that the type cannot take."""
    tokens = Tokens.of(texts)
    if (is_invalid := _is_invalid(tokens)).any():
        mended = pa.array(map(_without_half_pairs, texts.filter(is_invalid).to_pylist()), types.STRING)
        tokens = Tokens.of(pc.replace_with_mask(texts, is_invalid, mended))
    if (is_invalid := _is_invalid(tokens)).any():
        text = printable(texts[int(is_invalid.argmax())].as_py(), 80)
        raise ComputeError(f"str.json_decode was given a text that is not JSON: '{text}'")
    return _column(tokens, tokens.roots, dtype)


def _is_invalid(tokens: Tokens) -> Flags:
    is_invalid: Flags = (tokens.roots == MISSING) & buffers.valid_flags(tokens.texts)
    return is_invalid


def _without_half_pairs(text: str) -> str:
    """A text that was cut inside an emoji ends in half a surrogate pair. Polars reads that as U+0000."""
    return _BACKSLASH_OR_HALF_PAIR.sub(lambda match: match[1] or r"\u0000", text)


def can_decode(dtype: Type) -> bool:
    """Whether `decoded` can make this type."""
    if types.is_list(dtype):
        return can_decode(dtype.value_type)
    if types.is_struct(dtype):
        return all(can_decode(field.type) for field in dtype)
    return _reader_of(dtype) is not None


def _column(tokens: Tokens, values: Words, dtype: Type) -> Array:
    reader = _reader_of(dtype)
    assert reader is not None
    kinds, read = reader
    _require(tokens, values, np.isin(tokens.kinds[values], (NULL, *kinds)), dtype)
    return read(tokens, tokens.only(values, *kinds), dtype)


def _reader_of(dtype: Type) -> tuple[tuple[int, ...], Callable[[Tokens, Words, Type], Array]] | None:
    """The kinds of value that a type takes, and the function that reads them."""
    if types.is_struct(dtype):
        return (OBJECT,), _structs
    if types.is_list(dtype):
        return (ARRAY, TEXT, *_NUMBERS, *_BOOLEANS), _lists
    if types.is_text(dtype):
        return (TEXT, *_NUMBERS, *_BOOLEANS), _texts
    if types.is_integer(dtype) or types.is_float(dtype) or types.is_duration(dtype):
        return (*_NUMBERS, *_BOOLEANS), _numbers
    if types.is_decimal(dtype):
        return (TEXT, *_NUMBERS), _decimals
    if types.is_temporal(dtype):
        return (TEXT, *_NUMBERS) if dtype == types.DATE else (TEXT,), _times
    if dtype == types.BOOLEAN:
        return _BOOLEANS, _booleans
    return ((), lambda _, values, dtype: pa.nulls(len(values))) if dtype == types.NULL else None


def _require(tokens: Tokens, values: Words, fits: Flags, dtype: Type) -> None:
    if not fits.all():
        _refuse(tokens, values[fits.argmin()], dtype)


def _refuse(tokens: Tokens, token: int, dtype: Type) -> NoReturn:
    row = np.searchsorted(buffers.bytes_of(tokens.texts)[0], tokens.starts[token], "right") - 1
    raise ComputeError(
        f"str.json_decode found {_KIND_NAMES[tokens.kinds[token]]} that cannot be read as "
        f"{types.type_name(dtype)}, in '{printable(tokens.texts[int(row)].as_py(), 80)}'"
    )


def _structs(tokens: Tokens, objects: Words, dtype: Type) -> Array:
    """An absent key gives null, and one that the type lacks is left out. Of two alike, the first wins."""
    keys, sizes = tokens.children(objects)
    owners = np.repeat(np.arange(len(objects)), sizes)
    wanted = pa.array(dtype.names, types.STRING)
    places = buffers.values_of(pc.index_in(tokens.unquoted(keys), wanted).fill_null(-1))
    fields = []
    for place, field in enumerate(dtype):
        found, values = np.flatnonzero(places == place)[::-1], np.full(len(objects), MISSING)
        values[owners[found]] = keys[found] + 1
        fields.append(buffers.exported(_column(tokens, values, field.type), field.type))
    return pa.Array.from_buffers(
        dtype, len(objects), [buffers.bitmap_of(objects != MISSING)], children=fields
    )


def _lists(tokens: Tokens, values: Words, dtype: Type) -> Array:
    """A plain value counts as an array of one."""
    items, sizes = tokens.children(tokens.only(values, ARRAY))
    is_single = (values != MISSING) & (tokens.kinds[values] != ARRAY)
    items = np.insert(items, offsets_of(sizes)[:-1][is_single], values[is_single])
    column = buffers.exported(_column(tokens, items, dtype.value_type), dtype.value_type)
    return lists.of_sizes(column, sizes + is_single, values != MISSING)


def _booleans(tokens: Tokens, values: Words, _: Type) -> Array:
    words = tokens.only(values, *_BOOLEANS)
    return buffers.column_of(tokens.kinds[words] == TRUE, types.BOOLEAN, words != MISSING)


def _integer_texts(tokens: Tokens, values: Words) -> Array:
    texts = tokens.written(tokens.only(values, INTEGER))
    return pc.if_else(pc.equal(texts, "-0"), pa.scalar("0", types.STRING), texts)


def _floats(tokens: Tokens, numbers: Words) -> Array:
    floats = tokens.written(numbers).cast(types.FLOAT64)
    _require(tokens, numbers, ~buffers.true_flags(pc.is_inf(floats)), types.FLOAT64)
    return floats


def _numbers(tokens: Tokens, values: Words, dtype: Type) -> Array:
    """For a whole number a fraction is cut off, and a number that is too large gives null."""
    if types.is_temporal(dtype):
        return _numbers(tokens, values, types.INT32 if dtype == types.DATE else types.INT64).view(dtype)
    integers = _integer_texts(tokens, values)
    try:
        whole = integers.cast(dtype)
    except pa.ArrowInvalid:
        whole = casting.cast(integers, dtype)
    others = _floats(tokens, tokens.only(values, FLOAT)), _booleans(tokens, values, types.BOOLEAN)
    return pc.coalesce(whole, *(casting.cast(each, dtype) for each in others))


def _decimals(tokens: Tokens, values: Words, dtype: Type) -> Array:
    texts = pc.coalesce(
        tokens.unquoted(tokens.only(values, TEXT)), tokens.written(tokens.only(values, *_NUMBERS))
    )
    decimals = casting.cast(texts, dtype)
    _require(tokens, values, buffers.valid_flags(decimals) | (values == MISSING), dtype)
    return decimals


def _texts(tokens: Tokens, values: Words, _: Type) -> Array:
    """A float is spelt with its shortest digits, and with no exponent."""
    numbers = _floats(tokens, tokens.only(values, FLOAT))
    floats = numbers.cast(types.STRING)
    if (has_exponent := pc.match_substring(floats, "e").fill_null(False)).true_count:
        in_full = (
            np.format_float_positional(each, trim="-") for each in numbers.filter(has_exponent).tolist()
        )
        floats = pc.replace_with_mask(floats, has_exponent, pa.array(in_full, types.STRING))
    words = tokens.written(tokens.only(values, *_BOOLEANS))
    return pc.coalesce(
        tokens.unquoted(tokens.only(values, TEXT)), _integer_texts(tokens, values), floats, words
    )


def _times(tokens: Tokens, values: Words, dtype: Type) -> Array:
    """A text that is not in ISO 8601 gives null. One with no offset is in UTC."""
    texts = pc.utf8_trim_whitespace(tokens.unquoted(tokens.only(values, TEXT)))
    result = _numbers(tokens, values, dtype)
    formats = {types.DATE: ["%Y-%m-%d"], types.TIME: _CLOCKS}.get(dtype, _DATETIME_FORMATS)
    on_utc_clock = pa.timestamp(dtype.unit, "UTC") if types.is_datetime(dtype) else dtype
    for format in formats:
        if (unread := pc.if_else(result.is_null(), texts, None)).null_count < len(unread):
            result = pc.coalesce(result, time_parsing.parsed(unread, format, on_utc_clock).view(dtype))
    return result
