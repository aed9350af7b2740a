"""`LazyGroupBy`: what `LazyFrame.group_by` and `group_by_dynamic` return."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from morselflow.api.arguments import as_expressions, name_methods
from morselflow.api.functions import col, len_
from morselflow.api.missing import ExplainsMissingNames
from morselflow.compute.aggregation.quantiles import Interpolation
from morselflow.expressions.tree import Expression

F = TypeVar("F")


class LazyGroupBy(ExplainsMissingNames, Generic[F]):
    """Rows that are grouped by keys. `agg`, or one of its shorthands, turns them into a frame."""

    _polars_name = "LazyGroupBy"

    def __init__(self, aggregate: Callable[[list[Expression]], F], open_lists: Callable[[F], F]) -> None:
        self._aggregate = aggregate
        self._open_lists = open_lists

    def agg(self, *aggs: Any, **named_aggs: Any) -> F:
        """One row a group. An expression that is not reduced to one value gives a list."""
        return self._aggregate(as_expressions(aggs, named_aggs))

    def len(self, name: str | None = None) -> F:
        """The number of rows in each group, in a column called `name`, or "len"."""
        return self.agg(len_().alias("len" if name is None else name))

    def head(self, n: int = 5) -> F:
        """The first `n` rows of each group."""
        return self._open_lists(self.agg(col("*").head(n)))

    def tail(self, n: int = 5) -> F:
        """The last `n` rows of each group."""
        return self._open_lists(self.agg(col("*").tail(n)))

    def quantile(self, quantile: float, interpolation: Interpolation = "nearest") -> F:
        """For each group, the value below which this share lies, in every column that is not a key."""
        return self.agg(col("*").quantile(quantile, interpolation))

    def sum(self) -> F:
        """For each group, the total of every column that is not a key."""
        return self.agg(col("*").sum())

    def mean(self) -> F:
        """For each group, the average of every column that is not a key."""
        return self.agg(col("*").mean())

    def median(self) -> F:
        """For each group, the middle value of every column that is not a key."""
        return self.agg(col("*").median())

    def min(self) -> F:
        """For each group, the smallest value of every column that is not a key."""
        return self.agg(col("*").min())

    def max(self) -> F:
        """For each group, the largest value of every column that is not a key."""
        return self.agg(col("*").max())

    def first(self) -> F:
        """For each group, the first value of every column that is not a key."""
        return self.agg(col("*").first())

    def last(self) -> F:
        """For each group, the last value of every column that is not a key."""
        return self.agg(col("*").last())

    def n_unique(self) -> F:
        """For each group, the number of distinct values in every column that is not a key."""
        return self.agg(col("*").n_unique())

    def all(self) -> F:
        """For each group, a list of the values of every column that is not a key."""
        return self.agg(col("*").implode())


name_methods(LazyGroupBy, "LazyGroupBy")
