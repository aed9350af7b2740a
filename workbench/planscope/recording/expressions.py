"""Expressions as trees, in the same form for every engine.

A value that the user wrote stands only in a `Literal`, so that redaction can drop it by its type.
"""

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Annotated, Literal as OneOf, TypeAlias

from pydantic import Field, field_validator

from planscope.recording.part import Part
from planscope.recording.urls import UserText

MAX_DEPTH = 24
MAX_NODES = 200
"""A tree is cut to these sizes. What is cut off becomes `Unknown`."""
_MAX_EXACT_INTEGER = 2**53
_LEAVES = ("column", "literal")


class Column(Part):
    """A column of the node's input."""

    type: OneOf["column"] = "column"
    name: UserText


class Literal(Part):
    """A value that is written in the query."""

    type: OneOf["literal"] = "literal"
    value: bool | int | float | UserText | None
    is_text: bool = False
    """False for a string that only spells what JSON cannot hold, such as a date, a decimal or NaN."""

    @field_validator("value")
    @classmethod
    def _spelt_if_json_would_change_it(cls, value: bool | int | float | str | None) -> object:
        is_too_large = isinstance(value, int) and abs(value) > _MAX_EXACT_INTEGER
        is_not_finite = isinstance(value, float) and not isfinite(value)
        return str(value) if is_too_large or is_not_finite else value


class Choice(Part):
    """One of the settings that an option has, such as the `"dense"` of `rank`. It is no one's data."""

    type: OneOf["choice"] = "choice"
    value: bool | str


class Values(Part):
    """Values that came from data, as in `is_in(customers["email"])`. Only their number is recorded."""

    type: OneOf["values"] = "values"
    count: int | None = None


class Call(Part):
    """An operation, under the name that Polars' API has for it: `sum`, `str.contains` or `>=`."""

    type: OneOf["call"] = "call"
    function: str
    form: OneOf["method", "function", "operator", "list"] = "method"
    """A method is called on its first argument. A list is written in the query, as in `is_in([1, 2])`."""
    args: list["Expression"] = Field(default_factory=list)
    options: dict[str, "Expression"] | None = Field(default_factory=dict)
    """The keyword arguments that differ from their defaults. None if the engine does not show them."""


class PythonCall(Part):
    """A function of the user's."""

    type: OneOf["python"] = "python"
    method: OneOf["map_elements", "map_batches"] | None = None
    name: UserText | None = None
    args: list["Expression"] = Field(default_factory=list)


class Over(Part):
    """A window: `value` is computed for each partition by itself."""

    type: OneOf["over"] = "over"
    value: "Expression"
    partition_by: list["Expression"] = Field(default_factory=list)
    order_by: list["Expression"] = Field(default_factory=list)


class Unknown(Part):
    """A part that the engine does not show, that could not be read, or that was cut off."""

    type: OneOf["unknown"] = "unknown"
    columns: list[UserText] = Field(default_factory=list)
    """Those that it is known to read."""


class Redacted(Part):
    """Where a literal stood."""

    type: OneOf["redacted"] = "redacted"


Expression: TypeAlias = Annotated[
    Column | Literal | Choice | Values | Call | PythonCall | Over | Unknown | Redacted,
    Field(discriminator="type"),
]
Assignments: TypeAlias = dict[UserText, Expression]
"""The expression behind each column that a node makes."""


def children(expression: Expression) -> list[Expression]:
    """The expressions directly below this one."""
    match expression:
        case Call():
            return [*expression.args, *(expression.options or {}).values()]
        case PythonCall():
            return expression.args
        case Over():
            return [expression.value, *expression.partition_by, *expression.order_by]
    return []


def walk(expressions: Iterable[Expression]) -> Iterator[Expression]:
    """Every part of the expressions, each before those below it."""
    for expression in expressions:
        yield expression
        if expression.type not in _LEAVES:
            yield from walk(children(expression))


def columns_in(expressions: Iterable[Expression]) -> list[str]:
    """The columns that they read, in the order of their first use."""
    names: list[str] = []
    for part in walk(expressions):
        if isinstance(part, Column):
            names.append(part.name)
        elif isinstance(part, Unknown):
            names += part.columns
    return list(dict.fromkeys(names))


def column_name(expression: Expression) -> str | None:
    """The column's name, if the expression is a column and nothing more."""
    return expression.name if isinstance(expression, Column) else None
