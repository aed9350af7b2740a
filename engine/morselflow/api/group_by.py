"""`LazyGroupBy`: what `LazyFrame.group_by` returns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from morselflow.api.arguments import as_expressions
from morselflow.api.expr import Expr
from morselflow.api.functions import col, len_
from morselflow.expressions.tree import Expression

if TYPE_CHECKING:
    from morselflow.api.lazyframe import LazyFrame


def _of_every_column(reduction: Callable[[Expr], Expr]) -> Callable[["LazyGroupBy"], "LazyFrame"]:
    def method(self: "LazyGroupBy") -> "LazyFrame":
        return self.agg(reduction(col("*")))

    return method


class LazyGroupBy:
    def __init__(self, aggregate: Callable[[list[Expression]], "LazyFrame"]) -> None:
        self._aggregate = aggregate

    def agg(self, *aggs: Any, **named_aggs: Any) -> "LazyFrame":
        """One row a group. An expression that is not reduced to one value gives a list."""
        return self._aggregate(as_expressions(aggs, named_aggs))

    def len(self, name: str | None = None) -> "LazyFrame":
        return self.agg(len_().alias("len" if name is None else name))

    sum, mean = _of_every_column(Expr.sum), _of_every_column(Expr.mean)
    min, max = _of_every_column(Expr.min), _of_every_column(Expr.max)
    first, last = _of_every_column(Expr.first), _of_every_column(Expr.last)
    n_unique, all = _of_every_column(Expr.n_unique), _of_every_column(Expr.implode)
