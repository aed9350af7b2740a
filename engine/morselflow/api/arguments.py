"""Reading the arguments that Polars' methods take in many forms."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from numbers import Real
from types import FunctionType
from typing import Any, TypeVar, get_args

import numpy as np
import pyarrow as pa

from morselflow.api.written import is_written
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.time.calendar import Interval
from morselflow.exceptions import located, not_unicode
from morselflow.expressions.binding import Alias, Selector, is_pattern
from morselflow.expressions.ops.comparison import Compare
from morselflow.expressions.ops.literal import constant, literal, value_of
from morselflow.expressions.ops.positions import Values
from morselflow.expressions.tree import Column, Expression, Operation
from morselflow.source import Source, caller

T = TypeVar("T")


class Wrapper:
    """The part of `Expr` that the functions here need: an unbound expression."""

    def __init__(self, node: Expression) -> None:
        self._node = node


class NamedValues(ABC):
    """The part of `Series` that they need."""

    name: str

    @abstractmethod
    def to_arrow(self) -> Array: ...


def name_methods(cls: type, owner: str) -> None:
    """Give a class's methods the names that users know, for `help()` and for Python's error messages."""
    for name, member in vars(cls).items():
        if isinstance(member, FunctionType):
            if "<locals>" in member.__code__.co_qualname:  # A helper made it, so it has no name of its own.
                member.__name__ = name
            member.__qualname__ = f"{owner}.{member.__name__}"


def call(op: Operation, *args: Expression) -> Expression:
    """The unbound call, with the user's line."""
    source = caller()
    _require_unicode_in(list(vars(op).values()), source)
    return Expression(op, args, source=source)


def _require_unicode_in(value: object, source: Source | None) -> None:
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError as error:
            raise not_unicode(error, source) from None
    elif isinstance(value, list | tuple):
        for item in value:
            _require_unicode_in(item, source)


def named_column(name: str) -> Expression:
    return call(Selector((name,)) if is_pattern(name) else Column(name))


def as_value(value: Any) -> Expression:
    """An expression in a place where text is a constant."""
    if isinstance(value, NamedValues):
        return call(Values(value.to_arrow(), value.name))
    if isinstance(value, np.ndarray) and value.ndim == 1:
        try:
            return call(Values(buffers.imported(pa.array(value)), "literal"))
        except pa.ArrowException as error:
            raise TypeError(f"the array's values do not make a column of one type: {error}") from None
    if isinstance(value, Wrapper):
        return value._node
    try:
        written = literal(value)
    except UnicodeEncodeError as error:
        raise not_unicode(error, caller()) from None
    if isinstance(scalar := value_of(written), pa.ListScalar | pa.StructScalar) and not is_written(value):
        return constant(scalar, written.dtype, data_count=len(scalar))
    return written


def as_expression(value: Any) -> Expression:
    """An expression in a place where text names a column."""
    return named_column(value) if isinstance(value, str) else as_value(value)


def flattened(values: Iterable[Any]) -> Iterator[Any]:
    """`f(a, b)`, `f([a, b])` and a generator all mean the same."""
    for value in values:
        if isinstance(value, Mapping):
            raise TypeError("a dict cannot stand for expressions. Pass it as keyword arguments, with **")
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | NamedValues):
            yield from value
        else:
            yield value


def as_expressions(values: Iterable[Any], named: Mapping[str, Any] | None = None) -> list[Expression]:
    aliased = [call(Alias(name), as_expression(value)) for name, value in (named or {}).items()]
    return [*map(as_expression, flattened(values)), *aliased]


def as_conditions(predicates: Iterable[Any], constraints: Mapping[str, Any]) -> list[Expression]:
    """`name=value` is short for `col(name) == value`. A list or an array of booleans has one for each row."""
    conditions = [[np.asarray(each)] if _is_mask(each) else each for each in predicates]
    equalities = [
        call(Compare("=="), named_column(name), as_value(value)) for name, value in constraints.items()
    ]
    return [*as_expressions(conditions), *equalities]


def _is_mask(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return bool(value.dtype == np.bool_)
    return isinstance(value, list | tuple) and {*map(type, value)} in ({bool}, {np.bool_})


def as_interval(value: str | timedelta) -> Interval:
    if not isinstance(value, str | timedelta):
        raise TypeError(f'an interval must be a timedelta or text such as "1d12h", not {value!r}')
    with located(caller()):
        return Interval.parse(value)


def choice(name: str, value: T, allowed: Any) -> T:
    """The value, if it is one of those in the Literal type `allowed`."""
    if value not in get_args(allowed):
        raise ValueError(f"`{name}` must be one of {', '.join(map(repr, get_args(allowed)))}, not {value!r}")
    return value


def plain_names(name: str, value: Any) -> tuple[str, ...]:
    """Several names. One text is refused, since it would be taken letter by letter."""
    names = None if isinstance(value, str) or not isinstance(value, Iterable) else tuple(value)
    if names is None or not all(isinstance(each, str) for each in names):
        raise TypeError(f"`{name}` must be a list of names, not {value!r}")
    return names


def plain_number(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"`{name}` must be a plain number here, not {value!r}")
    return float(value)


def whole_number(name: str, value: Any, least: int | None = None) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be a whole number here, not {value!r}") from None
    if least is not None and number < least:
        raise ValueError(f"`{name}` must be at least {least}, not {number}")
    return number
