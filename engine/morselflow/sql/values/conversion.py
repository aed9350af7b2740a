"""What CAST does to a column, by DuckDB's rules: numbers are rounded, and text may have spaces around it."""

import datetime as dt
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting
from morselflow.compute.buffers import Array
from morselflow.sql.values import exact, interval_text
from morselflow.sql.values.datatypes import (
    DURATION,
    HUGEINT,
    TIMESTAMP,
)
from morselflow.types import Type

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)
_DATE = re.compile(r"(\d{1,4})([-/ ])(\d\d?)\2(\d\d?)(?:[ T]+(.+))?")
_TIME = re.compile(r"(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d+))?)?\s*(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?")


def convert(column: Array, target: Type) -> Array:
    """A value that does not convert becomes null."""
    source = column.type
    if source in (target, types.NULL):
        return casting.cast(column, target)
    if types.is_datetime(source) and source.tz:
        column = column.view(pa.timestamp(source.unit))
    if source == types.STRING:
        return _from_text(column, target)
    if target == types.STRING:
        return pc.binary_join_element_wise(
            _to_text(column), *_texts("+00" * bool(getattr(source, "tz", "")), "")
        )
    if types.is_float(source) and types.is_integer(target):
        column = pc.round(column)
    elif types.is_float(source) and types.is_decimal(target):
        unit = 10.0**target.scale
        with np.errstate(all="ignore"):
            values = exact.half_away(buffers.values_of(column).astype(np.float64) * unit) / unit
        column = buffers.column_of(values, types.FLOAT64, buffers.validity_of(column))
    elif types.is_decimal(source) and types.is_integer(target):
        column = exact.rounded(column, 0, "round", HUGEINT)
    elif types.is_decimal(source) and types.is_decimal(target) and target.scale < source.scale:
        return exact.rounded(column, target.scale, "round", target)
    elif source == types.BOOLEAN:
        column = column.cast(types.INT8)
    return casting.cast(column, target)


def _texts(*texts: str) -> list[pa.Scalar]:
    return [pa.scalar(text, types.STRING) for text in texts]


def _to_text(column: Array) -> Array:
    if types.is_float(column.type):
        spelt = [repr(float(str(each))) for each in buffers.values_of(column)]
        return pc.if_else(column.is_valid(), pa.array(spelt, types.STRING), None)
    if types.is_datetime(column.type) or column.type == types.TIME:
        return pc.replace_substring_regex(column.cast(types.STRING), r"\.0*$|(\.\d*[1-9])0*$", r"\1")
    if types.is_duration(column.type):
        return _by_distinct(casting.cast(column, DURATION), interval_text.spelt, types.STRING)
    return casting.cast(column, types.STRING)


def _from_text(texts: Array, target: Type) -> Array:
    if target == types.BINARY:
        return casting.cast(texts, target)
    texts = pc.utf8_trim_whitespace(texts)
    if types.is_float(target):
        return casting.cast(texts, target)
    if types.is_numeric(target):
        if types.is_integer(target) and (whole := casting.cast(texts, target)).null_count == texts.null_count:
            return whole
        # One digit more than is wanted decides the rounding, once those after it are cut off.
        scale = getattr(target, "scale", 0) + 1
        cut = pc.replace_substring_regex(texts, rf"(\.\d{{{scale}}})\d+$", r"\1")
        return convert(casting.cast(cut, types.decimal(min(scale, types.MAX_PRECISION))), target)
    if target == types.BOOLEAN:
        return _by_distinct(texts, lambda text: _TRUTHS.get(text.lower()), target)
    if types.is_duration(target):
        return casting.cast(_by_distinct(texts, interval_text.duration_or_none, DURATION), target)
    if target == types.TIME:
        moments = _by_distinct(texts, lambda text: _moment(f"1970-01-01 {text}"), TIMESTAMP)
    else:
        with suppress(pa.ArrowInvalid):  # Arrow is far quicker, where every text is in ISO's form.
            return texts.cast(target)
        moments = _by_distinct(
            texts, lambda text: _moment(text, to_utc=bool(getattr(target, "tz", None))), TIMESTAMP
        )
    return casting.cast(moments, target)


def _by_distinct(column: Array, function: Callable[[Any], Any], dtype: Type) -> Array:
    """Call a Python function once for each distinct value."""
    encoded = column.dictionary_encode()
    return pa.array(map(function, encoded.dictionary.to_pylist()), dtype).take(encoded.indices)


def _moment(text: str, *, to_utc: bool = False) -> dt.datetime | None:
    if not (date := _DATE.fullmatch(text)) or not (time := _TIME.fullmatch(date[5] or "0:0")):
        return None
    hour, minute, second, fraction, sign, zone_hours, zone_minutes = time.groups("0")
    parts = (date[1], date[3], date[4], hour, minute, second, fraction.ljust(6, "0")[:6])
    ahead = dt.timedelta(hours=int(zone_hours), minutes=int(zone_minutes)) * (-1 if sign == "-" else 1)
    try:
        return dt.datetime(*map(int, parts)) - ahead * to_utc  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        return None
