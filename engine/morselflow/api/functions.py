"""The functions that start an expression: `col`, `lit`, `when` and their kin."""

from collections.abc import Callable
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
from morselflow.expressions.binding import Selector
from morselflow.expressions.ops import conditional, positions, reductions
from morselflow.expressions.ops.ordering import Interpolation
from morselflow.expressions.tree import Expression
from morselflow.in_memory.lists import ITEM


class _Col:
    def __call__(self, name: Any, *more_names: Any) -> Expr:
        """Columns by name, by a pattern in `^...$`, or by type. `col.price` is short for `col("price")`."""
        if isinstance(name, str) and not more_names:
            return Expr(named_column(name))
        return Expr(call(Selector(selector_items([name, *more_names]))))

    def __getattr__(self, name: str) -> Expr:
        if name.startswith("__"):
            raise AttributeError(name)
        return self(name)


col = _Col()


def lit(value: Any, dtype: IntoType | None = None) -> Expr:
    constant = Expr(as_value(value))
    return constant if dtype is None else constant.cast(dtype)


def all_(*names: str, ignore_nulls: bool = True) -> Expr:
    """Every column or, given names, whether all their values are true."""
    return col(*names).all(ignore_nulls=ignore_nulls) if names else col("*")


def any_(*names: str, ignore_nulls: bool = True) -> Expr:
    return col(*names).any(ignore_nulls=ignore_nulls)


def element() -> Expr:
    """The items of a list, in `list.eval` and its kin."""
    return col(ITEM)


def exclude(columns: Any, *more_columns: Any) -> Expr:
    return col("*").exclude(columns, *more_columns)


def len_() -> Expr:
    """The number of rows."""
    return Expr(call(reductions.Len()))


def _of_columns(reduction: Callable[[Expr], Expr]) -> Callable[..., Expr]:
    def function(*names: str) -> Expr:
        if not names:
            raise TypeError("name at least one column. To count rows, use len()")
        return reduction(col(*names))

    return function


sum_, mean, min_, max_ = map(_of_columns, (Expr.sum, Expr.mean, Expr.min, Expr.max))
count, n_unique = _of_columns(Expr.count), _of_columns(Expr.n_unique)
first, last = _of_columns(Expr.first), _of_columns(Expr.last)
median = _of_columns(Expr.median)


def std(column: str, ddof: int = 1) -> Expr:
    return col(column).std(ddof)


def var(column: str, ddof: int = 1) -> Expr:
    return col(column).var(ddof)


def quantile(column: str, quantile: float, interpolation: Interpolation = "nearest") -> Expr:
    return col(column).quantile(quantile, interpolation)


def row_index(name: str = "index") -> Expr:
    return Expr(call(positions.RowNumber())).alias(name)


def int_range(start: Any = 0, end: Any = None, step: int = 1, *, dtype: IntoType = Int64) -> Expr:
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
        return When(self._branches, predicates, constraints)

    def otherwise(self, statement: Any) -> Expr:
        result = as_expression(statement)
        for condition, value in reversed(self._branches):
            result = call(conditional.When(), value, result, condition)
        return Expr(result)


def when(*predicates: Any, **constraints: Any) -> When:
    return When((), predicates, constraints)
