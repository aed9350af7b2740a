"""The functions that start an expression: `col`, `lit`, `when` and their kin."""

from typing import Any

from morselflow.api.arguments import (
    as_conditions,
    as_expression,
    as_value,
    call,
    named_column,
    whole_number,
)
from morselflow.api.datatypes import Int64, IntoType, to_arrow
from morselflow.api.expr import Expr
from morselflow.api.expr.operators import all_of, selector_items
from morselflow.compute.aggregation.quantiles import Interpolation
from morselflow.expressions.binding import Selector
from morselflow.expressions.ops import conditional, positions, reductions
from morselflow.expressions.ops.structs import OwnField
from morselflow.expressions.tree import Expression
from morselflow.in_memory.lists import ITEM


class _Col:
    """Columns by name, by a pattern in `^...$`, or by type. `col.price` is short for `col("price")`."""

    def __call__(self, name: Any, *more_names: Any) -> Expr:
        if isinstance(name, str) and not more_names:
            return Expr(named_column(name))
        return Expr(call(Selector(selector_items([name, *more_names]))))

    def __getattr__(self, name: str) -> Expr:
        if name.startswith("__"):
            raise AttributeError(name)
        return self(name)


col = _Col()


def lit(value: Any, dtype: IntoType | None = None) -> Expr:
    """A constant as an expression. Use it for text that would otherwise name a column."""
    constant = Expr(as_value(value))
    return constant if dtype is None else constant.cast(dtype)


def all_(*names: str, ignore_nulls: bool = True) -> Expr:
    """Every column or, given names, whether all their values are true."""
    return col(*names).all(ignore_nulls=ignore_nulls) if names else col("*")


def any_(*names: str, ignore_nulls: bool = True) -> Expr:
    """Whether some value is true, in each of these columns."""
    return col(*names).any(ignore_nulls=ignore_nulls)


def element() -> Expr:
    """The items of a list, in `list.eval` and its kin."""
    return col(ITEM)


def field(name: str) -> Expr:
    """A field of the struct that `struct.with_fields` or `struct.eval` is called on."""
    if not isinstance(name, str):
        raise TypeError(f"`name` must be one name here, not {name!r}")
    return Expr(call(OwnField(name)))


def exclude(columns: Any, *more_columns: Any) -> Expr:
    """Every column but those with these names, patterns or types."""
    return col("*").exclude(columns, *more_columns)


def len_() -> Expr:
    """The number of rows."""
    return Expr(call(reductions.Len()))


def _named(names: tuple[str, ...]) -> Expr:
    if not names:
        raise TypeError("name at least one column. To count rows, use len()")
    return col(*names)


def sum_(*names: str) -> Expr:
    """The total of each of these columns, as `col(*names).sum()` gives it."""
    return _named(names).sum()


def mean(*names: str) -> Expr:
    """The average of each of these columns, as `col(*names).mean()` gives it."""
    return _named(names).mean()


def min_(*names: str) -> Expr:
    """The smallest value of each of these columns, as `col(*names).min()` gives it."""
    return _named(names).min()


def max_(*names: str) -> Expr:
    """The largest value of each of these columns, as `col(*names).max()` gives it."""
    return _named(names).max()


def count(*names: str) -> Expr:
    """The number of non-null values in each of these columns, as `col(*names).count()` gives it."""
    return _named(names).count()


def n_unique(*names: str) -> Expr:
    """The number of distinct values in each of these columns, as `col(*names).n_unique()` gives it."""
    return _named(names).n_unique()


def first(*names: str) -> Expr:
    """The top value of each of these columns, as `col(*names).first()` gives it."""
    return _named(names).first()


def last(*names: str) -> Expr:
    """The bottom value of each of these columns, as `col(*names).last()` gives it."""
    return _named(names).last()


def median(*names: str) -> Expr:
    """The middle value of each of these columns, as `col(*names).median()` gives it."""
    return _named(names).median()


def std(column: str, ddof: int = 1) -> Expr:
    """A column's standard deviation. `ddof` is 1 for a sample, and 0 for a whole population."""
    return col(column).std(ddof)


def var(column: str, ddof: int = 1) -> Expr:
    """A column's variance. `ddof` is 1 for a sample, and 0 for a whole population."""
    return col(column).var(ddof)


def quantile(column: str, quantile: float, interpolation: Interpolation = "nearest") -> Expr:
    """The value below which this share of a column lies. `interpolation` decides between two."""
    return col(column).quantile(quantile, interpolation)


def row_index(name: str = "index") -> Expr:
    """The number of each row, from 0. Within `agg` or `over`, it starts anew in each group."""
    return Expr(call(positions.RowNumber())).alias(name)


def int_range(start: Any = 0, end: Any = None, step: int = 1, *, dtype: IntoType = Int64) -> Expr:
    """A column of whole numbers from `start` up to, but not including, `end`, like Python's `range`."""
    if whole_number("step", step) == 0:
        raise ValueError("`step` must not be 0")
    ends = (0, start) if end is None else (start, end)
    return Expr(call(positions.IntRange(step, to_arrow(dtype)), *map(as_expression, ends)))


Branches = tuple[tuple[Expression, Expression], ...]


class When:
    """A condition that waits for its `then`."""

    def __init__(self, earlier: Branches, predicates: tuple[Any, ...], constraints: dict[str, Any]) -> None:
        if not predicates and not constraints:
            raise TypeError("when() needs a condition")
        self._earlier = earlier
        self._condition = all_of(as_conditions(predicates, constraints))

    def then(self, statement: Any) -> "Then":
        """The value for the rows that meet the condition.

        Text names a column, so use `lit` for a constant.
        """
        return Then((*self._earlier, (self._condition, as_expression(statement))))


class Then(Expr):
    """An expression that is null where no condition holds, until it is given an `otherwise`."""

    def __init__(self, branches: Branches) -> None:
        self._branches = branches

    @classmethod
    def _of(cls, node: Expression) -> Any:
        return Expr(node)

    @property
    def _node(self) -> Expression:  # type: ignore[override]
        return self.otherwise(None)._node

    def when(self, *predicates: Any, **constraints: Any) -> When:
        """Add a condition for the rows that have met none so far."""
        return When(self._branches, predicates, constraints)

    def otherwise(self, statement: Any) -> Expr:
        """The value for the rows that meet no condition. Text names a column."""
        result = as_expression(statement)
        for condition, value in reversed(self._branches):
            result = call(conditional.When(), value, result, condition)
        return Expr(result)


def when(*predicates: Any, **constraints: Any) -> When:
    """Start a choice by rows: `when(condition).then(a).otherwise(b)`. The first condition that holds wins."""
    return When((), predicates, constraints)
