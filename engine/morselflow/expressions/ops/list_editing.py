"""Calls on each row's list that take a value of the same row, such as `list.shift` and `list.set_union`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, list_positions, list_sets, lists as list_kernels
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing.keys import is_key_type
from morselflow.exceptions import ComputeError, ShapeError
from morselflow.expressions.coercion import unified
from morselflow.expressions.ops.cast import Cast, converted
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.ops.nested import ListContains, ListItem
from morselflow.expressions.ops.sampling import Drawing
from morselflow.expressions.tree import Elementwise, Expression, column
from morselflow.types import Type


@dataclass(frozen=True)
class _OnLists(Elementwise):
    def _integers(self, arg: Expression, dtype: Type = types.INT64) -> Expression:
        self.require(arg, types.is_integer, types.NULL.equals)
        return Cast(dtype).bind([arg])


@dataclass(frozen=True)
class GatherItems(_OnLists):
    """The items at the positions in the second argument's list."""

    name = "list.gather"
    null_on_oob: bool = False

    @property
    def can_fail(self) -> bool:
        return not self.null_on_oob

    def bind(self, args: Sequence[Expression]) -> Expression:
        lists, positions = args
        self.require(lists, types.is_list)
        if not (types.is_list(positions.dtype) and types.is_integer(positions.dtype.value_type)):
            raise self.refuse(lists.dtype, positions.dtype, hint="The positions must be a list of integers")
        positions = Cast(pa.large_list(types.INT64), strict=not self.null_on_oob).bind([positions])
        return Expression(self, [lists, positions], lists.dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return list_positions.gathered(args[0], args[1], null_on_oob=self.null_on_oob)


@dataclass(frozen=True)
class ItemByRow(GatherItems):
    """The item at each row's own position."""

    name = "list.get"

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        self.require(args[1], types.is_integer, types.NULL.equals)
        position = Cast(types.INT64, strict=not self.null_on_oob).bind([args[1]])
        return Expression(self, [args[0], position], args[0].dtype.value_type)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        lists, positions = buffers.aligned(*args)
        found = super().evaluate([lists, list_kernels.of_columns(positions)], dtype)
        return ListItem(0).evaluate([found], dtype)


@dataclass(frozen=True)
class EveryNthItem(_OnLists):
    """The arguments are the lists, the step and the offset."""

    name = "list.gather_every"
    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        lists, *numbers = args
        self.require(lists, types.is_list)
        return Expression(
            self, [lists, *(self._integers(each, types.INDEX) for each in numbers)], lists.dtype
        )

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return list_positions.every_nth(*args)


@dataclass(frozen=True)
class ShiftItems(_OnLists):
    """Moves each list's items by the second argument."""

    name = "list.shift"

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        return Expression(self, [args[0], self._integers(args[1])], args[0].dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return list_positions.shifted(*args)


@dataclass(frozen=True)
class SampleItems(Drawing, _OnLists):
    """The arguments are the lists, the number or fraction of items to draw, and the rows' numbers."""

    name = "list.sample"
    is_fraction: bool = False
    with_replacement: bool = False
    shuffle: bool = False

    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        lists, amount, rows = args
        self.require(lists, types.is_list)
        amount = (
            Cast(types.FLOAT64).bind([amount]) if self.is_fraction else self._integers(amount, types.INDEX)
        )
        return super().bind([lists, amount, rows])

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        lists, amounts, rows = buffers.aligned(*args)
        if self.is_fraction:
            most = float("inf") if self.with_replacement else 1.0
            if not pc.all(pc.and_(pc.greater_equal(amounts, 0.0), pc.less_equal(amounts, most)), min_count=0):
                raise ComputeError("the `fraction` of list.sample must lie between 0 and 1")
            amounts = pc.floor(pc.multiply(amounts, list_kernels.sizes_of(lists))).cast(types.INDEX)
        return list_positions.sampled(
            lists, amounts, rows, self.entropy, with_replacement=self.with_replacement, shuffle=self.shuffle
        )


@dataclass(frozen=True)
class OnlyItem(Elementwise):
    """The one item of each list. Any other number of items is an error."""

    name = "list.item"
    allow_empty: bool = False

    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        return Expression(self, args, args[0].dtype.value_type)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        sizes = list_kernels.sizes_of(args[0])[buffers.valid_flags(args[0])]
        if len(wrong := sizes[sizes > 1 if self.allow_empty else sizes != 1]):
            raise ComputeError(f"`{self.name}` needs lists of one item, but one has {wrong[0]:,}")
        return ListItem(0, null_on_oob=True).evaluate(args, dtype)


@dataclass(frozen=True)
class CountItems(ListContains):
    """How many of each list's items equal one value."""

    name = "list.count_matches"

    def bind(self, args: Sequence[Expression]) -> Expression:
        if not args[1].scalar:
            raise ShapeError(f"`{self.name}` counts a single value, and {args[1]} is a column")
        return Expression(self, super().bind(args).args, types.INDEX)

    def _require_comparable(self, sought: Expression, item: Type) -> None:
        if not (types.is_numeric(sought.dtype) and types.is_numeric(item)):
            super()._require_comparable(sought, item)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        lists, sought = buffers.aligned(*args)
        return buffers.column_of(list_kernels.count_equal(lists, sought), dtype, buffers.validity_of(lists))


@dataclass(frozen=True)
class CombineSets(Elementwise):
    """Each row's two lists as sets."""

    method: list_sets.SetOperation

    @property
    def name(self) -> str:
        return f"list.set_{self.method}"

    def bind(self, args: Sequence[Expression]) -> Expression:
        for arg in args:
            self.require(arg, types.is_list)
        ours, theirs = (arg.dtype.value_type for arg in args)
        is_number_like_ours = types.is_integer(theirs) or (types.is_float(theirs) and types.is_float(ours))
        if value_of(args[1]) is not None and types.is_numeric(ours) and is_number_like_ours:
            item = ours  # As a Python number does, a list of them takes the type of the column.
        else:
            item = unified([column("", ours), column("", theirs)], f"`{self.name}`")[0].dtype
        if not is_key_type(item):
            raise self.refuse(args[0].dtype)
        dtype = pa.large_list(item)
        return Expression(self, [converted(arg, dtype) for arg in args], dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return list_sets.combined(args[0], args[1], self.method)

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}({args[1]})"
