"""Sets of columns, as in Polars: `import morselflow.selectors as cs`, then `cs.numeric() - cs.first()`."""

from collections.abc import Callable
from typing import Any

from morselflow import types
from morselflow.api import missing as _missing
from morselflow.api.arguments import flattened
from morselflow.api.expr.operators import selector_items
from morselflow.api.selector import Selector
from morselflow.compute.text import patterns
from morselflow.exceptions import ColumnNotFoundError
from morselflow.expressions import binding
from morselflow.types import Schema, Type

__all__ = [
    "Selector",
    "all",
    "binary",
    "boolean",
    "by_dtype",
    "by_index",
    "by_name",
    "categorical",
    "contains",
    "date",
    "datetime",
    "decimal",
    "duration",
    "ends_with",
    "enum",
    "exclude",
    "first",
    "float",
    "integer",
    "last",
    "list",
    "matches",
    "nested",
    "numeric",
    "signed_integer",
    "starts_with",
    "string",
    "struct",
    "temporal",
    "time",
    "unsigned_integer",
]


def _of_type(label: str, test: Callable[[Type], bool]) -> Selector:
    return Selector(f"{label}()", lambda schema: (name for name in schema if test(schema[name])))


def all() -> Selector:
    """Every column, as a set that others can be taken from."""
    return _of_type("all", lambda _: True)


def numeric() -> Selector:
    """The columns of integers, floats and decimals."""
    return _of_type("numeric", types.is_numeric)


def integer() -> Selector:
    """The columns of whole numbers, signed or not."""
    return _of_type("integer", types.is_integer)


def signed_integer() -> Selector:
    """The columns of Int8, Int16, Int32 and Int64."""
    return _of_type("signed_integer", types.SIGNED.__contains__)


def unsigned_integer() -> Selector:
    """The columns of UInt8, UInt16, UInt32 and UInt64."""
    return _of_type("unsigned_integer", types.UNSIGNED.__contains__)


def float() -> Selector:
    """The columns of Float32 and Float64."""
    return _of_type("float", types.is_float)


def decimal() -> Selector:
    """The Decimal columns, whatever their precision and scale."""
    return _of_type("decimal", types.is_decimal)


def boolean() -> Selector:
    """The columns of true and false."""
    return _of_type("boolean", types.BOOLEAN.equals)


def binary() -> Selector:
    """The columns of raw bytes."""
    return _of_type("binary", types.BINARY.equals)


def categorical() -> Selector:
    """The Categorical columns, but not those of an Enum."""
    return _of_type("categorical", types.CATEGORICAL.equals)


def enum() -> Selector:
    """The Enum columns, whatever their categories."""
    return _of_type("enum", types.is_enum)


def date() -> Selector:
    """The Date columns, but not those of Datetime."""
    return _of_type("date", types.DATE.equals)


def time() -> Selector:
    """The columns that hold a time of day alone."""
    return _of_type("time", types.TIME.equals)


def datetime() -> Selector:
    """The Datetime columns, whatever their unit and zone."""
    return _of_type("datetime", types.is_datetime)


def duration() -> Selector:
    """The Duration columns, whatever their unit."""
    return _of_type("duration", types.is_duration)


def temporal() -> Selector:
    """The columns of Date, Time, Datetime and Duration."""
    return _of_type("temporal", types.is_temporal)


def nested() -> Selector:
    """The columns of lists and of structs."""
    return _of_type("nested", types.is_nested)


def list() -> Selector:
    """The List columns, whatever their items."""
    return _of_type("list", types.is_list)


def struct() -> Selector:
    """The Struct columns, whatever their fields."""
    return _of_type("struct", types.is_struct)


def string(*, include_categorical: bool = False) -> Selector:
    """The String columns and, with `include_categorical`, the Categorical ones."""
    return _of_type("text", types.is_text) if include_categorical else _of_type("string", types.STRING.equals)


def by_dtype(*dtypes: Any) -> Selector:
    """The columns that have one of these types. A class, such as `Decimal`, takes any parameters."""
    op = binding.Selector(selector_items(dtypes))
    return Selector(f"by_dtype{op.include}", lambda schema: op.names(schema, frozenset()))


def by_name(*names: Any, require_all: bool = True) -> Selector:
    """The columns with these names. One that is missing is an error, unless `require_all` is off."""
    op = binding.Selector(selector_items(names))

    def choose(schema: Schema) -> Any:
        found = op.names(schema, frozenset())
        for name in found if require_all else ():
            types.column_type(schema, name)
        return (name for name in found if name in schema)

    return Selector(f"by_name({op.include}, {require_all=})", choose)


def by_index(*indices: Any) -> Selector:
    """The columns at these positions, from 0. A negative one counts from the end."""
    places = tuple(flattened(indices))

    def choose(schema: Schema) -> Any:
        for place in places:
            if not -len(schema) <= place < len(schema):
                raise ColumnNotFoundError(f"there is no column number {place} among {len(schema)}")
        return map([*schema].__getitem__, places)

    return Selector(f"by_index{places}", choose)


def first() -> Selector:
    """The leftmost column of the frame."""
    return by_index(0)


def last() -> Selector:
    """The rightmost column of the frame."""
    return by_index(-1)


def matches(pattern: str) -> Selector:
    """The columns in whose names this regular expression occurs."""
    return Selector(
        f"matches({pattern!r})", lambda schema: (name for name in schema if patterns.found_in(name, pattern))
    )


def _any_of(texts: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(map(patterns.escaped, flattened(texts)))})"


def starts_with(*prefix: str) -> Selector:
    """The columns whose names begin with one of these texts."""
    return matches(f"^{_any_of(prefix)}")


def ends_with(*suffix: str) -> Selector:
    """The columns whose names finish with one of these texts."""
    return matches(f"{_any_of(suffix)}$")


def contains(*substring: str) -> Selector:
    """The columns in whose names one of these texts occurs."""
    return matches(_any_of(substring))


def exclude(columns: Any, *more_columns: Any) -> Selector:
    """All columns but these names, types or selectors."""
    rest = all()
    for each in flattened([columns, *more_columns]):
        rest -= each if isinstance(each, Selector) else by_name(each, require_all=False)
    return rest


_missing.explain_in_module(globals(), "selectors")
