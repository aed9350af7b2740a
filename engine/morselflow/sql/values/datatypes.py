"""SQL's types as the engine's, and the type that several values are brought to before they meet."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import Any

import pyarrow as pa

from morselflow import types
from morselflow.compute.python_values import to_python
from morselflow.compute.sql_casting import too_many_digits
from morselflow.exceptions import InvalidOperationError, SQLSyntaxError
from morselflow.expressions.coercion import INT128, supertype
from morselflow.expressions.ops.literal import Literal, constant, value_of
from morselflow.expressions.tree import Expression
from morselflow.types import Type, is_interval, is_moment

HUGEINT = INT128
"""Arrow has no integer of 128 bits. DuckDB too exports its own as this.

It equals DECIMAL(38, 0), and is stored alike. Only this very object is a whole number: see `is_hugeint`.
"""
WORD_DIGITS = 18
"""DuckDB keeps a decimal of up to so many digits in 64 bits, and has other rules for longer ones."""
TIMESTAMP = pa.timestamp("us")
TIMESTAMP_NS = pa.timestamp("ns")
TIMESTAMPTZ = pa.timestamp("us", "UTC")
INTERVAL = types.INTERVAL
DURATION = pa.duration("us")
"""An interval that is all clock time, as a table's durations are. A result has its intervals as these."""

BY_NAME = {
    "BOOLEAN": types.BOOLEAN,
    **dict(zip(("TINYINT", "SMALLINT", "INTEGER", "BIGINT"), types.SIGNED, strict=True)),
    **dict(zip(("UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"), types.UNSIGNED, strict=True)),
    "HUGEINT": HUGEINT,
    "FLOAT": types.FLOAT32,
    "DOUBLE": types.FLOAT64,
    "VARCHAR": types.STRING,
    "BLOB": types.BINARY,
    "DATE": types.DATE,
    "TIME": types.TIME,
    "TIMESTAMP": TIMESTAMP,
    "TIMESTAMPTZ": TIMESTAMPTZ,
    "TIMESTAMP_MS": pa.timestamp("ms"),
    "TIMESTAMP_NS": TIMESTAMP_NS,
    "TIMESTAMPTZ_NS": pa.timestamp("ns", "UTC"),
    "INTERVAL": INTERVAL,
}
_NAMES = {dtype: name for name, dtype in BY_NAME.items()} | {
    types.NULL: "NULL",
    types.CATEGORICAL: "VARCHAR",
}

NULL = constant(pa.nulls(1)[0], types.NULL)


def is_hugeint(dtype: Type) -> bool:
    """The rules for a DECIMAL(38, 0) differ: `7 // 2` is 3.5 there, and the median of 1 and 2 is 1."""
    return dtype is HUGEINT


@cache
def _hugeint_in_lists(depth: int) -> Type:
    """Arrow keeps only a copy of an item's type, so HUGEINT[] too is known by being this very object."""
    return pa.large_list(_hugeint_in_lists(depth - 1)) if depth else HUGEINT


def _list_depth(dtype: Type) -> int:
    return 1 + _list_depth(dtype.value_type) if types.is_list(dtype) else 0


def list_type(item: Type) -> Type:
    """The type of a list of these items. Unlike Arrow's, it keeps HUGEINT."""
    depth = _list_depth(item)
    return _hugeint_in_lists(depth + 1) if item is _hugeint_in_lists(depth) else pa.large_list(item)


def item_type(dtype: Type) -> Type:
    """The reverse of `list_type`."""
    depth = _list_depth(dtype)
    return _hugeint_in_lists(depth - 1) if dtype is _hugeint_in_lists(depth) else dtype.value_type


def is_same_type(first: Type, second: Type) -> bool:
    """As `==`, but HUGEINT differs from DECIMAL(38, 0)."""
    if types.is_list(first) and types.is_list(second):
        return is_same_type(item_type(first), item_type(second))
    return bool(first == second and is_hugeint(first) == is_hugeint(second))


def sql_name(dtype: Type) -> str:
    """The type as a message names it."""
    if types.is_datetime(dtype) and dtype.tz:
        return "TIMESTAMPTZ_NS" if has_nanoseconds(dtype) else "TIMESTAMPTZ"
    if is_interval(dtype):
        return "INTERVAL"
    if types.is_list(dtype):
        return f"{sql_name(item_type(dtype))}[]"
    if types.is_struct(dtype):
        return f"STRUCT({', '.join(f'{field.name} {sql_name(field.type)}' for field in dtype)})"
    if types.is_decimal(dtype) and not is_hugeint(dtype):
        return f"DECIMAL({dtype.precision},{dtype.scale})"
    return _NAMES.get(dtype) or types.type_name(dtype).upper()


def value(python: Any, dtype: Type) -> Expression:
    """A Python value as a constant of this type."""
    return constant(pa.scalar(python, dtype), dtype)


TRUE, FALSE = value(True, types.BOOLEAN), value(False, types.BOOLEAN)


def integer(number: int) -> Expression:
    """A whole number as it was written, which takes the type of a narrower integer that it meets."""
    for dtype in (types.INT32, types.INT64):
        if abs(number) in types.integer_range(dtype):
            return Expression(Literal(pa.scalar(number, dtype)), dtype=dtype, untyped=number)
    if abs(number) >= 10**types.MAX_PRECISION:
        raise too_many_digits()
    return value(Decimal(number), HUGEINT)


def number(text: str) -> Expression:
    """`1` is an integer, `1.50` a DECIMAL(3, 2), and `1e3` a DOUBLE."""
    whole, point, fraction = text.partition(".")
    digits = len(whole + fraction)
    if text.lower().endswith(("e", "+", "-")) or text.count(".") > 1:
        raise SQLSyntaxError(f"{text} is not a number")
    if "e" in text.lower() or (point and digits > types.MAX_PRECISION):
        return value(float(text), types.FLOAT64)
    return (
        value(Decimal(text), pa.decimal128(digits, len(fraction))) if point else integer(int(Decimal(text)))
    )


def python_value(arg: Expression, what: str) -> Any:
    """The value of an argument that must be a constant."""
    if (scalar := value_of(arg)) is None:
        raise InvalidOperationError(f"{what} must be a constant")
    return to_python(pa.repeat(scalar, 1), what)[0]


def is_text_literal(arg: Expression) -> bool:
    """Whether it is a constant text, which can take the type of what it meets."""
    return arg.dtype == types.STRING and value_of(arg) is not None


def is_whole(dtype: Type) -> bool:
    """Whether it is an integer type, HUGEINT included."""
    return bool(types.is_integer(dtype) or is_hugeint(dtype))


def is_composite(dtype: Type) -> bool:
    """Whether it is a list or a struct to SQL, for which an INTERVAL is one value."""
    return bool(types.is_nested(dtype) and dtype != INTERVAL)


def has_nanoseconds(dtype: Type) -> bool:
    """Whether it is a timestamp in nanoseconds."""
    return bool(types.is_datetime(dtype) and dtype.unit == "ns")


def timestamp_like(dtype: Type) -> Type:
    """What a date or a timestamp is computed with. It has a time zone if they have one."""
    return TIMESTAMPTZ if getattr(dtype, "tz", None) else TIMESTAMP


def as_decimal(dtype: Type) -> Type:
    """The decimal type that holds an integer type."""
    return dtype if types.is_decimal(dtype) else pa.decimal128(len(str(types.integer_range(dtype)[-1])), 0)


def common_type(args: Sequence[Expression], *, keep_scale: bool = False) -> Type | None:
    """Text in quotes takes the type of the others, and so does a whole number that fits it."""
    known = [arg for arg in args if arg.dtype != types.NULL]
    known = [arg for arg in known if not is_text_literal(arg)] or known
    dtype: Type | None = types.NULL
    for arg in sorted(known, key=lambda arg: arg.untyped is not None):
        fits = (
            arg.untyped is not None and types.is_integer(dtype) and arg.untyped in types.integer_range(dtype)
        )
        if not fits and (dtype := wider(dtype, arg.dtype, keep_scale=keep_scale)) is None:
            return None
    return dtype


def wider(first: Type, second: Type, *, keep_scale: bool = False) -> Type | None:
    """The type that holds both. Where 38 digits are too few, decimal places go, unless `keep_scale`."""
    pair = [types.STRING if types.is_text(dtype) else dtype for dtype in (first, second)]
    first, second = pair
    if is_same_type(first, second) or types.NULL in pair:
        return second if first == types.NULL else first
    if types.BOOLEAN in pair:
        other = second if first == types.BOOLEAN else first
        return other if types.is_numeric(other) else None
    if all(map(is_whole, pair)):
        return supertype(first, second)
    if all(map(types.is_numeric, pair)):
        if any(map(types.is_float, pair)):
            return types.FLOAT64 if types.FLOAT64 in pair else types.FLOAT32
        scale = max(as_decimal(dtype).scale for dtype in pair)
        whole = max(as_decimal(dtype).precision - as_decimal(dtype).scale for dtype in pair)
        if not (keep_scale or any(map(is_whole, pair))):
            scale = min(scale, types.MAX_PRECISION - whole)
        return pa.decimal128(min(whole + scale, types.MAX_PRECISION), scale)
    if all(map(is_moment, pair)):
        zone = "UTC" if any(getattr(dtype, "tz", None) for dtype in pair) else None
        return pa.timestamp("ns" if any(map(has_nanoseconds, pair)) else "us", zone)
    if all(map(types.is_duration, pair)):
        return DURATION
    if all(map(is_interval, pair)):
        return INTERVAL
    if all(map(types.is_list, pair)):
        item = wider(item_type(first), item_type(second), keep_scale=keep_scale)
        return None if item is None else list_type(item)
    return None
