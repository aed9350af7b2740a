"""`LazyFrame`: a query that is being built. Each method adds a step, and `collect` runs them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn

from morselflow import query
from morselflow.api.arguments import (
    as_conditions,
    as_expressions,
    choice,
    whole_number,
)
from morselflow.api.construction import IntoSchema
from morselflow.api.dataframe import DataFrame, Orient
from morselflow.api.datatypes import IntoType, Schema, public_schema
from morselflow.api.functions import col
from morselflow.api.group_by import LazyGroupBy
from morselflow.api.recipe import Recipe, resolve, resolve_to_sinks
from morselflow.config import current_settings
from morselflow.exceptions import InvalidOperationError, located
from morselflow.expressions.tree import Expression
from morselflow.logical import building, plan
from morselflow.logical.explain import explain
from morselflow.logical.join import BuildSide, How, JoinOptions, Order, Validation, join
from morselflow.logical.node import LogicalNode
from morselflow.optimizer import optimize
from morselflow.source import Source, caller


class LazyFrame:
    """Takes the same arguments as `DataFrame`."""

    def __init__(
        self,
        data: Any = None,
        schema: IntoSchema | None = None,
        *,
        schema_overrides: Mapping[str, IntoType] | None = None,
        orient: Orient = None,
    ) -> None:
        table = DataFrame(data, schema, schema_overrides=schema_overrides, orient=orient).to_arrow()
        self._recipe = Recipe(
            lambda _, line: plan.TableScan((), table, tuple(table.column_names), source=line)
        )

    @classmethod
    def _of(cls, recipe: Recipe) -> "LazyFrame":
        frame = object.__new__(cls)
        frame._recipe = recipe
        return frame

    def _then(self, build: Callable[..., LogicalNode], *args: Any) -> "LazyFrame":
        """Add the step `build(input, *args, line)`."""
        return self._of(Recipe(lambda inputs, line: build(inputs[0], *args, line), self._recipe))

    def __repr__(self) -> str:
        return f"<LazyFrame from {self._recipe.source}>"

    def __bool__(self) -> NoReturn:
        raise TypeError("a LazyFrame has no truth value, since it has not been run")

    def lazy(self) -> "LazyFrame":
        return self

    def pipe(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    # Running

    def collect(self, *, engine: query.Engine = "auto") -> DataFrame:
        return collect_all([self], engine=engine)[0]

    def collect_schema(self) -> Schema:
        return public_schema(resolve([self._recipe])[0].schema)

    def explain(self, *, optimized: bool = True) -> str:
        """The logical plan as text."""
        sinks = resolve_to_sinks([self._recipe])
        return explain(optimize(sinks, current_settings().disabled_rules) if optimized else sinks)

    # Columns

    def select(self, *exprs: Any, **named_exprs: Any) -> "LazyFrame":
        return self._then(building.select, as_expressions(exprs, named_exprs))

    def with_columns(self, *exprs: Any, **named_exprs: Any) -> "LazyFrame":
        return self._then(building.with_columns, as_expressions(exprs, named_exprs))

    def rename(
        self, mapping: Mapping[str, str] | Callable[[str], str], *, strict: bool = True
    ) -> "LazyFrame":
        fixed = mapping if callable(mapping) else dict(mapping)

        def build(node: LogicalNode, line: Source | None) -> LogicalNode:
            if callable(fixed):
                return building.rename(node, {name: fixed(name) for name in node.schema}, line)
            return building.rename(
                node, {old: new for old, new in fixed.items() if strict or old in node.schema}, line
            )

        return self._then(build)

    def drop(self, *columns: Any, strict: bool = True) -> "LazyFrame":
        selectors = as_expressions(columns)

        def build(node: LogicalNode, line: Source | None) -> LogicalNode:
            present = [each for each in selectors if strict or each.column_name in (None, *node.schema)]
            return building.drop(node, building.column_names(node, present), line)

        return self._then(build)

    def cast(self, dtypes: Mapping[Any, IntoType] | IntoType, *, strict: bool = True) -> "LazyFrame":
        targets = dtypes if isinstance(dtypes, Mapping) else {"*": dtypes}
        return self.with_columns(
            col(columns).cast(dtype, strict=strict) for columns, dtype in targets.items()
        )

    # Rows

    def filter(self, *predicates: Any, **constraints: Any) -> "LazyFrame":
        return self._then(building.filter_rows, as_conditions(predicates, constraints))

    def drop_nulls(self, subset: Any = None) -> "LazyFrame":
        return self.filter(col("*" if subset is None else subset).is_not_null())

    def unique(
        self, subset: Any = None, *, keep: plan.Keep = "any", maintain_order: bool = False
    ) -> "LazyFrame":
        columns = as_expressions(["*" if subset is None else subset])
        return self._then(building.distinct, columns, choice("keep", keep, plan.Keep), maintain_order)

    def sort(
        self,
        by: Any,
        *more_by: Any,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = False,
        maintain_order: bool = False,
    ) -> "LazyFrame":
        """Rows with equal keys keep their order, which satisfies either setting of `maintain_order`."""
        return self._then(building.sort, as_expressions([by, *more_by]), descending, nulls_last)

    def top_k(self, k: int, *, by: Any, reverse: bool | Sequence[bool] = False) -> "LazyFrame":
        descending = not reverse if isinstance(reverse, bool) else [not each for each in reverse]
        return self.bottom_k(k, by=by, reverse=descending)

    def bottom_k(self, k: int, *, by: Any, reverse: bool | Sequence[bool] = False) -> "LazyFrame":
        return self.sort(by, descending=reverse, nulls_last=True).head(k)

    def slice(self, offset: int, length: int | None = None) -> "LazyFrame":
        offset = whole_number("offset", offset)
        length = None if length is None else whole_number("length", length, 0)
        return self._then(lambda node, line: plan.Slice((node,), offset, length, source=line))

    def head(self, n: int = 5) -> "LazyFrame":
        return self.slice(0, whole_number("n", n, 0))

    limit = head

    def tail(self, n: int = 5) -> "LazyFrame":
        return self.slice(-whole_number("n", n, 0), n)

    # Groups and joins

    def group_by(self, *by: Any, maintain_order: bool = False, **named_by: Any) -> LazyGroupBy:
        keys, line = as_expressions(by, named_by), caller()

        def aggregate(aggs: list[Expression]) -> "LazyFrame":
            return self._then(lambda node, _: building.group_by(node, keys, aggs, maintain_order, line))

        return LazyGroupBy(aggregate)

    def join(
        self,
        other: "LazyFrame",
        on: Any = None,
        how: How = "inner",
        *,
        left_on: Any = None,
        right_on: Any = None,
        suffix: str = "_right",
        validate: Validation = "m:m",
        nulls_equal: bool = False,
        coalesce: bool | None = None,
        maintain_order: Order | None = None,
        build_side: BuildSide = "auto",
    ) -> "LazyFrame":
        keys = _join_keys(choice("how", how, How), on, left_on, right_on)
        with located(caller()):
            options = JoinOptions(
                how,
                nulls_equal,
                choice("maintain_order", maintain_order or "none", Order),
                choice("build_side", build_side, BuildSide),
                choice("validate", validate, Validation),
            )
        return self._of(
            Recipe(
                lambda inputs, line: join(inputs, keys, options, suffix, coalesce, line),
                *recipes_of([self, other]),
            )
        )


def _join_keys(how: How, on: Any, left_on: Any, right_on: Any) -> tuple[list[Expression], list[Expression]]:
    if on is not None and (left_on is not None or right_on is not None):
        raise ValueError("give a join either `on`, or `left_on` and `right_on`, but not both")
    left, right = (
        [] if keys is None else as_expressions([keys])
        for keys in ((left_on, right_on) if on is None else (on, on))
    )
    if how == "cross" and (left or right):
        raise ValueError("a cross join takes no keys")
    if how != "cross" and not (left and right):
        raise ValueError("a join needs its keys: `on`, or both `left_on` and `right_on`")
    return left, right


def recipes_of(frames: Iterable[LazyFrame]) -> list[Recipe]:
    frames = list(frames)
    for frame in frames:
        if not isinstance(frame, LazyFrame):
            kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
            hint = ". Call .lazy() on it" if isinstance(frame, DataFrame) else ""
            raise TypeError(f"expected a morselflow.LazyFrame, not a {kind}{hint}")
    return [frame._recipe for frame in frames]


def collect_all(lazy_frames: Iterable[LazyFrame], *, engine: query.Engine = "auto") -> list[DataFrame]:
    """Run several queries as one graph, in which what they have in common is computed once."""
    if engine == "gpu":  # type: ignore[comparison-overlap]
        raise InvalidOperationError(
            'there is no GPU engine. Use "auto", "streaming" or "in-memory"', caller()
        )
    choice("engine", engine, query.Engine)
    return [DataFrame(table) for table in query.collect(resolve_to_sinks(recipes_of(lazy_frames)), engine)]
