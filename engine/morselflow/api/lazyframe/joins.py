"""The methods of `LazyFrame` that combine it with another."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Self

from morselflow.api.arguments import as_expressions, as_interval, choice
from morselflow.api.lazyframe.base import recipes_of
from morselflow.api.lazyframe.rows import Rows
from morselflow.api.recipe import Build, Recipe
from morselflow.compute.joins.asof import AsOf, Strategy
from morselflow.exceptions import located
from morselflow.expressions.tree import Expression
from morselflow.logical.join import BuildSide, How, JoinOptions, Order, Validation, join
from morselflow.logical.ordered import MergeSorted, asof_join
from morselflow.logical.updating import UpdateHow, update
from morselflow.source import caller

Keys = tuple[list[Expression], list[Expression]]


class Joins(Rows):
    def _with(self, other: Self, build: Build) -> Self:
        return self._of(Recipe(build, *recipes_of([self, other])))

    def join(
        self,
        other: Self,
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
    ) -> Self:
        """Pair the rows of two frames whose keys are equal.

        `how` says which rows are kept: "inner", "left", "right", "full", "semi", "anti" or "cross". Null keys
        match only with `nulls_equal`. A right column whose name is taken gets `suffix`. `validate`, such as
        "m:1", makes a repeated key an error. `build_side` picks the input that is held in memory.
        """
        keys = _keys("on", on, left_on, right_on)
        if choice("how", how, How) == "cross" and any(keys):
            raise ValueError("a cross join takes no keys")
        if how != "cross" and not all(keys):
            raise ValueError("a join needs its keys: `on`, or both `left_on` and `right_on`")
        with located(caller()):
            options = JoinOptions(
                how,
                nulls_equal,
                choice("maintain_order", maintain_order or "none", Order),
                choice("build_side", build_side, BuildSide),
                choice("validate", validate, Validation),
            )
        return self._with(other, lambda inputs, line: join(inputs, keys, options, suffix, coalesce, line))

    def join_where(self, other: Self, *predicates: Any, suffix: str = "_right") -> Self:
        """The pairs of rows that meet the conditions. The optimizer makes a range or hash join of it."""
        if not predicates:
            raise ValueError("join_where() needs at least one condition")
        pairs = self.join(other, how="cross", suffix=suffix)
        return pairs.filter(*predicates)._in_step_of(pairs)

    def join_asof(
        self,
        other: Self,
        *,
        left_on: Any = None,
        right_on: Any = None,
        on: Any = None,
        by_left: Any = None,
        by_right: Any = None,
        by: Any = None,
        strategy: Strategy = "backward",
        suffix: str = "_right",
        tolerance: float | str | timedelta | None = None,
        coalesce: bool = True,
        allow_exact_matches: bool = True,
        check_sortedness: bool = True,
    ) -> Self:
        """A left join on the nearest key. Both inputs must be sorted by it, within each group of `by`.

        Unsorted keys are an error. Without `check_sortedness` they go unnoticed, and give wrong matches.
        """
        near, equal = _keys("on", on, left_on, right_on), _keys("by", by, by_left, by_right)
        if [*map(len, near)] != [1, 1]:
            raise ValueError("join_asof() needs one key: `on`, or both `left_on` and `right_on`")
        within = as_interval(tolerance) if isinstance(tolerance, str | timedelta) else tolerance
        matching = AsOf(choice("strategy", strategy, Strategy), within, allow_exact_matches, check_sortedness)
        keys = near[0] + equal[0], near[1] + equal[1]
        return self._with(
            other, lambda inputs, line: asof_join(inputs, keys, matching, suffix, coalesce, line)
        )

    def update(
        self,
        other: Self,
        on: str | Sequence[str] | None = None,
        how: UpdateHow = "left",
        *,
        left_on: str | Sequence[str] | None = None,
        right_on: str | Sequence[str] | None = None,
        include_nulls: bool = False,
        maintain_order: Order | None = "left",
    ) -> Self:
        """Overwrite values with those that `other` has, in the same column and a row with the same keys.

        With no keys, rows are paired by position. A null overwrites only with `include_nulls`. "inner" drops
        the rows that have no partner, and "full" adds those of `other` that have none.
        """
        left, right = ([*map(_key_name, side)] for side in _keys("on", on, left_on, right_on))
        if len(left) != len(right):
            raise ValueError("update() needs as many keys in `left_on` as in `right_on`")
        order = choice("maintain_order", maintain_order or "none", Order)
        options = JoinOptions(choice("how", how, UpdateHow), False, order)
        return self._with(
            other, lambda inputs, line: update(inputs, (left, right), options, include_nulls, line)
        )

    def merge_sorted(self, other: Self, key: str, *, maintain_order: bool = False) -> Self:
        """Interleave two frames that are both sorted by `key`. Of equal keys, the left row comes first."""
        return self._with(other, lambda inputs, line: MergeSorted(tuple(inputs), key, source=line))


def _key_name(key: Expression) -> str:
    if key.column_name is None:
        raise TypeError(f"the keys of update() must be names of columns, not {key}")
    return key.column_name


def _keys(name: str, both: Any, left: Any, right: Any) -> Keys:
    if both is not None and (left is not None or right is not None):
        raise ValueError(f"give either `{name}` or one for each side, but not both")
    left, right = (left, right) if both is None else (both, both)
    return as_expressions([] if left is None else [left]), as_expressions([] if right is None else [right])
