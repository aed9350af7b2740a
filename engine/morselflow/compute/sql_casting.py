"""What CAST does to a column, by DuckDB's rules: numbers are rounded, and text may have spaces around it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import casting
from morselflow.compute.buffers import Array
from morselflow.compute.numbers import decimals, number_text, rounding, wide_decimals
from morselflow.compute.text import blobs
from morselflow.compute.time import time_casts
from morselflow.exceptions import InvalidOperationError
from morselflow.types import Type

_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)
_STRAY_UNDERSCORE = r"(^|\D)_|_(\D|$)"
_IN_ANOTHER_BASE = r"(?i)^0(x[0-9a-f](_?[0-9a-f])*|b[01](_?[01])*)$"
_WHOLE = types.decimal(0)


def too_many_digits() -> InvalidOperationError:
    """The error for a number that only DuckDB's HUGEINT can hold."""
    return InvalidOperationError("a whole number of more than 38 digits is not supported. Use a DOUBLE")


def first_failure(column: Array, result: Array) -> str | None:
    """The text of the first value that has become null in the result, if one has."""
    if result.null_count <= column.null_count:
        return None
    first = column.filter(pc.and_not(result.is_null(), column.is_null()))[:1]
    return str(convert(first, types.STRING)[0].as_py())


def convert(column: Array, target: Type, *, to_hugeint: bool = False) -> Array:
    """A value that does not convert becomes null. With `to_hugeint`, the decimals count as integers."""
    result = _converted(column, target, to_hugeint)
    if to_hugeint and result.null_count > column.null_count:
        # DuckDB's HUGEINT goes on to 2**127, so TRY_CAST must not give null for such a value.
        sizes = pc.abs(_converted(column.filter(result.is_null()), types.FLOAT64))
        if pc.any(pc.and_(pc.greater_equal(sizes, 1e38), pc.less_equal(sizes, 2.0**127))).as_py():
            raise too_many_digits()
    return result


def _converted(column: Array, target: Type, to_hugeint: bool = False) -> Array:
    source = column.type
    if source in (target, types.NULL):
        return casting.cast(column, target)
    if types.is_temporal(source) or types.is_temporal(target) or types.INTERVAL in (source, target):
        return time_casts.convert(column, target)
    if source == types.STRING:
        return _from_text(column, target, to_hugeint)
    if target == types.STRING:
        return _to_text(column)
    if types.is_float(source) and target == types.FLOAT32:
        narrow = casting.cast(column, target)
        return pc.if_else(pc.equal(pc.is_inf(narrow), pc.is_inf(column)), narrow, None)
    if types.is_float(source) and types.is_integer(target):
        column = pc.round(column)
    elif types.is_float(source) and types.is_decimal(target):
        return decimals.from_floats(column, target, np.rint if to_hugeint else rounding.half_away)
    elif types.is_decimal(source) and types.is_integer(target):
        column = rounding.rounded_decimals(column, 0, mode="half_away_from_zero", dtype=_WHOLE)
    elif types.is_decimal(source) and types.is_decimal(target) and target.scale < source.scale:
        return rounding.rounded_decimals(column, target.scale, mode="half_away_from_zero", dtype=target)
    elif source == types.BOOLEAN:
        column = column.cast(types.INT8)
    return casting.cast(column, target)


def _to_text(column: Array) -> Array:
    if column.type == types.BINARY:
        return blobs.spelt(column)
    if types.is_float(column.type):
        return number_text.float_texts(column, _spelt)
    texts = casting.cast(column, types.STRING)
    if types.is_decimal(column.type) and column.type.scale == column.type.precision:
        return pc.replace_substring(texts, "0.", ".")  # The type has no digit before the point.
    return texts


def _spelt(value: np.floating) -> str:
    if np.isnan(value):
        return "-nan" if np.signbit(value) else "nan"
    return repr(float(str(value)))


def _from_text(texts: Array, target: Type, to_hugeint: bool) -> Array:
    if target == types.BOOLEAN:
        truths = pc.index_in(pc.ascii_lower(texts), pa.array(_TRUTHS.keys(), types.STRING))
        return pa.array(_TRUTHS.values(), types.BOOLEAN).take(truths)
    if target == types.BINARY:
        return blobs.parsed(texts)
    if not types.is_numeric(target):
        return casting.cast(texts, target)
    texts = pc.ascii_trim_whitespace(texts)
    numbers = _numbers(texts, target)
    if numbers.null_count == texts.null_count:
        return numbers
    # The rarer forms: 1_000, and for a whole number 0xFF and 0b101.
    grouped = pc.if_else(pc.match_substring_regex(texts, _STRAY_UNDERSCORE), None, texts)
    numbers = _numbers(pc.replace_substring(grouped, "_", ""), target)
    if not (types.is_integer(target) or to_hugeint):
        return numbers
    in_another_base = pc.match_substring_regex(texts, _IN_ANOTHER_BASE).fill_null(False)
    values = np.array([int(text, 0) for text in texts.filter(in_another_base).to_pylist()], object)
    whole = wide_decimals.from_units(values, _WHOLE, np.ones(len(values), np.bool_))
    return pc.replace_with_mask(numbers, in_another_base, casting.cast(whole, target))


def _numbers(texts: Array, target: Type) -> Array:
    if types.is_float(target):
        return casting.cast(texts, target)
    if types.is_decimal(target):
        return number_text.parse_decimals(texts, target, half_to_even=False)
    if target in types.UNSIGNED:  # -0.4 is refused, though it would round to 0.
        texts = pc.if_else(pc.match_substring_regex(texts, "^-[0.]*[1-9]"), None, texts)
    return casting.cast(number_text.parse_decimals(texts, _WHOLE, half_to_even=False), target)
