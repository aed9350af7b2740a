"""The nodes of a physical plan. Each is a frozen value that says what one compute node is to do.

Their expressions are element-wise on their input, but for the one call that a node exists to compute.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar, dataclass_transform

from morselflow.compute.order.sorting import Direction
from morselflow.expressions.tree import Expression
from morselflow.logical import framewise, ordered, plan
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.join import Join, RangeJoin as LogicalRangeJoin
from morselflow.logical.node import LogicalNode
from morselflow.nodes.zip import Fit
from morselflow.physical.causes import Cause
from morselflow.source import Source
from morselflow.types import Schema

T = TypeVar("T")
L = TypeVar("L", bound=LogicalNode)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def physical_node(cls: type[T]) -> type[T]:
    """Make the class a frozen dataclass whose instances are equal only to themselves."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


@physical_node
class PhysicalNode:
    """Any number of others may name a node as an input, until a pass has put a multiplexer between."""

    inputs: tuple["PhysicalNode", ...]
    schema: Schema
    source: Source | None = field(kw_only=True)

    @property
    def input(self) -> "PhysicalNode":
        [only] = self.inputs
        return only


def inputs_of(node: PhysicalNode) -> Sequence[PhysicalNode]:
    """The node's inputs, as a function to give to a traversal."""
    return node.inputs


@physical_node
class Direct(PhysicalNode, Generic[L]):
    """Carries out one logical node as it stands, and so has that node's expressions and options."""

    logical: L


# Sources and sinks


class MultiScan(Direct[plan.Scan]):
    """Reads files."""


class InMemorySource(Direct[plan.TableScan]):
    """Serves a table."""


@physical_node
class InputIndependentSelect(PhysicalNode):
    """Computes columns from constants. With no columns, it gives one empty row."""

    columns: Mapping[str, Expression]


class Sink(Direct[plan.Sink]):
    """Collects the result, or writes it to a target."""


# Rows


@physical_node
class Select(PhysicalNode):
    """Computes columns. With `extend`, the input's other columns pass through."""

    columns: Mapping[str, Expression]
    extend: bool = False


@physical_node
class Filter(PhysicalNode):
    """Keeps the rows that meet the predicate, and of those the columns in its schema."""

    predicate: Expression


@physical_node
class Slice(PhysicalNode):
    """A negative offset counts from the end."""

    offset: int
    length: int | None


@physical_node
class Sort(PhysicalNode):
    """A stable sort. With a `limit` it is a top-k."""

    keys: tuple[Expression, ...]
    directions: tuple[Direction, ...]
    limit: int | None


@physical_node
class Reverse(PhysicalNode):
    """Reverses its input, whose one column holds these `values`."""

    values: Expression


@physical_node
class WithRowIndex(PhysicalNode):
    """Adds a column that numbers the rows."""

    name: str


class Map(Direct[DelegatedStep | framewise.MapFrame | framewise.Explode | framewise.Unpivot]):
    """Turns each morsel into any number of rows."""


class CheckSorted(Direct[ordered.SetSorted]):
    """Passes rows on, and fails if they are out of order."""


# Several inputs or outputs


@physical_node
class Multiplexer(PhysicalNode):
    """Sends each morsel to all its consumers."""

    consumers: int


class Union(Direct[plan.Union]):
    """Sends the rows of all its inputs."""


@physical_node
class Zip(PhysicalNode):
    """Sets its inputs side by side. Each has a way to fit the others' length."""

    fits: tuple[Fit, ...]


class MergeSorted(Direct[ordered.MergeSorted]):
    """Interleaves two sorted inputs."""


# Groups


@physical_node
class Reduce(PhysicalNode):
    """Reduces all rows to one."""

    reductions: Mapping[str, Expression]


@physical_node
class GroupBy(PhysicalNode):
    """Reduces each group to one row, by way of a hash table of partial results."""

    keys: Mapping[str, Expression]
    reductions: Mapping[str, Expression]
    maintain_order: bool


@physical_node
class UniqueValues(PhysicalNode):
    """The distinct values of one expression, in order. It runs as a group-by with no reductions."""

    name: str
    values: Expression


class SortedGroupBy(Direct[plan.GroupBy]):
    """Groups an input in which equal keys are adjacent. Each key is a bare column."""


class DynamicGroupBy(Direct[ordered.DynamicGroupBy]):
    """Groups by windows of a sorted column."""


@physical_node
class Window(PhysicalNode):
    """Gives the `kept` columns of its input, and a column for each `over`."""

    kept: tuple[str, ...]
    windows: Mapping[str, Expression]


# Joins


@physical_node
class KeyedJoin(Direct[L]):
    """A join whose keys stand in for the logical node's, which may not be element-wise."""

    left_keys: tuple[Expression, ...]
    right_keys: tuple[Expression, ...]


class EquiJoin(KeyedJoin[Join]):
    """An inner, left, right or full hash join."""


class SemiAntiJoin(KeyedJoin[Join]):
    """Keeps the left rows that have a match, or those that have none."""


class AsOfJoin(KeyedJoin[ordered.AsOfJoin]):
    """Matches each left row with the right row whose key is nearest."""


@physical_node
class CrossJoin(Direct[Join]):
    """Holds the `build_side`, and pairs its rows with each row of the other."""

    build_side: int


class RangeJoin(Direct[LogicalRangeJoin]):
    """Joins on inequalities."""


# One column that depends on other rows


@physical_node
class ColumnFunction(PhysicalNode):
    """Computes the column `name` by one `call` that is not element-wise."""

    name: str
    call: Expression


class CumAgg(ColumnFunction):
    """A running total, product, count or extreme."""


class ForwardFill(ColumnFunction):
    """Gives each null the value before it."""


class BackwardFill(ColumnFunction):
    """Gives each null the value after it."""


class RunId(ColumnFunction):
    """Numbers the runs of equal values."""


class RunLengths(ColumnFunction):
    """Gives each run's value and length."""


class StrptimeInfer(ColumnFunction):
    """Parses times in the format of the first one."""


class IsFirstDistinct(ColumnFunction):
    """Marks the first row that has each value."""


class ExplodeColumn(ColumnFunction):
    """Gives a row for each item of a list."""


@physical_node
class Shift(ColumnFunction):
    """Moves the values by `n` rows."""

    n: int


@physical_node
class Neighbourhood(ColumnFunction):
    """Needs at most so many rows `before` and `after` each row."""

    before: int
    after: int


class Rolling(Neighbourhood):
    """A statistic of the rows around each row."""


class LimitedFill(Neighbourhood):
    """A forward or backward fill that has a limit."""


@physical_node
class Gather(ColumnFunction):
    """The first input has the values. `positions` is on the second."""

    positions: Expression


@physical_node
class IsIn(ColumnFunction):
    """`needle` is on the first input, and `haystack` on the second."""

    needle: Expression
    haystack: Expression


# Fallbacks


@physical_node
class ColumnarFunction(ColumnFunction):
    """Collects its inputs, and computes the call in memory. Each input has one of the `arguments`."""

    arguments: tuple[Expression, ...]
    causes: tuple[Cause, ...]


@physical_node
class InMemoryMap(Direct[LogicalNode]):
    """Collects its inputs, and hands the logical node to the in-memory executor."""

    causes: tuple[Cause, ...]


@physical_node
class WholeQuery(PhysicalNode):
    """Runs a whole logical plan on the in-memory executor. It has no ports."""

    sinks: tuple[LogicalNode, ...]
    causes: tuple[Cause, ...]
