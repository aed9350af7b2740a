"""What each of morselflow's nodes does, as a recording's operator."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

from morselflow.compute.joins.asof import AsOf
from morselflow.expressions.ops.comparison import MIRRORED
from morselflow.expressions.tree import Expression
from morselflow.io.partitioned import PartitionedTarget
from morselflow.io.sinks import DelegatedTarget, FileTarget
from morselflow.logical import framewise, join, ordered, plan as logical
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.node import LogicalNode
from morselflow.logical.recursion import Recursion
from morselflow.physical import plan as physical
from morselflow.physical.causes import ExpressionCause
from morselflow.physical.plan import PhysicalNode
from planscope.capture.morselflow.expressions import conditions_of, partition_keys, tree_of, trees_of
from planscope.recording import operators as ops
from planscope.recording.expressions import Call
from planscope.recording.operators import FallbackCause, Operator


def fallback_causes_of(node: PhysicalNode) -> list[FallbackCause]:
    """Why the node is red. Any other node has no causes."""
    if not isinstance(node, physical.ColumnarFunction | physical.InMemoryMap | physical.WholeQuery):
        return []
    return [
        FallbackCause.model_validate(
            {
                "type": cause.kind,
                "expression": tree_of(cause.part) if isinstance(cause, ExpressionCause) else None,
                "polars_streams": cause.polars_streams,
            }
        )
        for cause in node.causes
    ]


@singledispatch
def operator_of(node: PhysicalNode | LogicalNode) -> Operator:
    """The operator of a physical node, or of the logical node that one carries out as it stands."""
    return ops.Other()


@operator_of.register(physical.Direct)
def _(node: physical.Direct[Any]) -> Operator:
    return operator_of(node.logical)


@operator_of.register
def _(node: physical.Select) -> Operator:
    return ops.Project(columns=trees_of(node.columns), keeps_others=node.extend)


@operator_of.register
def _(node: physical.InputIndependentSelect) -> Operator:
    is_elementwise = all(value.elementwise for value in node.columns.values())
    return ops.Project(columns=trees_of(node.columns), is_elementwise=is_elementwise)


@operator_of.register
def _(node: physical.ColumnFunction) -> Operator:
    return ops.Project(columns={node.name: tree_of(node.call)}, is_elementwise=False)


@operator_of.register
def _(node: physical.WithRowIndex) -> Operator:
    index = Call(function="row_index", form="function")
    return ops.Project(columns={node.name: index}, keeps_others=True, is_elementwise=False)


@operator_of.register
def _(node: physical.Filter) -> Operator:
    return ops.Filter(conditions=conditions_of(node.predicate))


@operator_of.register
def _(node: physical.Slice) -> Operator:
    return ops.Other(operation="slice", slice=ops.Slice(offset=node.offset, length=node.length))


@operator_of.register
def _(node: physical.Sort) -> Operator:
    keys = [
        ops.SortKey(expression=tree_of(key), descending=order.descending, nulls_last=order.nulls_last)
        for key, order in zip(node.keys, node.directions, strict=True)
    ]
    return ops.Sort(keys=keys, slice=None if node.limit is None else ops.Slice(offset=0, length=node.limit))


@operator_of.register
def _(node: physical.Reverse) -> Operator:
    return ops.Other(operation="reverse", columns=list(node.schema))


@operator_of.register
def _(node: physical.Multiplexer) -> Operator:
    return ops.Other(operation="multiplexer")


@operator_of.register
def _(node: physical.Zip) -> Operator:
    return ops.Other(operation="zip")


@operator_of.register
def _(node: physical.Reduce) -> Operator:
    return ops.Aggregate(aggregates=trees_of(node.reductions))


@operator_of.register
def _(node: physical.GroupBy) -> Operator:
    keys, aggregates = trees_of(node.keys), trees_of(node.reductions)
    return ops.Aggregate(keys=keys, aggregates=aggregates, maintain_order=node.maintain_order)


@operator_of.register
def _(node: physical.UniqueValues) -> Operator:
    return ops.Aggregate(keys={node.name: tree_of(node.values)}, maintain_order=True)


@operator_of.register
def _(node: physical.Window) -> Operator:
    keys = dict.fromkeys(key for window in node.windows.values() for key in partition_keys(window))
    return ops.Window(columns=trees_of(node.windows), partition_by=[tree_of(key) for key in keys])


@operator_of.register
def _(node: physical.EquiJoin | physical.SemiAntiJoin | physical.AsOfJoin) -> Operator:
    return _join(node.logical, node.left_keys, node.right_keys)


@operator_of.register
def _(node: physical.WholeQuery) -> Operator:
    return ops.Other(operation="whole-query")


@operator_of.register
def _(node: logical.Scan) -> Operator:
    return ops.Scan(
        format=node.dataset.format,
        table=node.dataset.name,
        filters=conditions_of(node.predicate),
        slice=ops.Slice(offset=node.window[0], length=node.window[1]) if node.window else None,
        row_index=node.row_index[0] if node.row_index else None,
        detected=node.dataset.detected(),
    )


@operator_of.register
def _(node: logical.TableScan) -> Operator:
    return ops.Scan(format="memory")


@operator_of.register
def _(node: logical.Sink) -> Operator:
    if node.target is None:
        return ops.Sink(format="memory")
    if isinstance(node.target, FileTarget | PartitionedTarget | DelegatedTarget):
        return ops.Sink(format=node.target.format)
    return ops.Sink(format="callback")


@operator_of.register
def _(node: logical.GroupBy) -> Operator:
    keys, aggregates = trees_of(node.keys), trees_of(node.aggregates)
    return ops.Aggregate(keys=keys, aggregates=aggregates, maintain_order=node.maintain_order)


@operator_of.register
def _(node: ordered.DynamicGroupBy) -> Operator:
    grid = node.grid
    options = (any(grid.offset[1:]), grid.closed, node.label, grid.start_by, node.include_boundaries)
    windows = ops.TimeWindows(
        index=node.index,
        every=grid.every.text,
        period=grid.period.text,
        is_plain=options == (False, "left", "left", "window", False),
    )
    return ops.Aggregate(keys=trees_of(node.keys), aggregates=trees_of(node.aggregates), time_windows=windows)


@operator_of.register
def _(node: logical.Distinct) -> Operator:
    columns = list(node.subset)
    return ops.Other(operation="unique", columns=columns, keep=node.keep, maintain_order=node.maintain_order)


@operator_of.register
def _(node: logical.Union) -> Operator:
    return ops.Other(operation="union", maintain_order=node.maintain_order)


@operator_of.register
def _(node: framewise.MapFrame) -> Operator:
    return ops.Function(method="map_batches", name=node.function_name)


@operator_of.register
def _(node: DelegatedStep) -> Operator:
    if node.python is None:
        return ops.Other()
    return ops.Function.model_validate({"method": node.python[0], "name": node.python[1]})


@operator_of.register
def _(node: framewise.Explode) -> Operator:
    return ops.Other(operation="explode", columns=list(node.columns))


@operator_of.register
def _(node: framewise.Unpivot) -> Operator:
    return ops.Other(operation="unpivot", columns=list(node.on))


@operator_of.register
def _(node: ordered.SetSorted) -> Operator:
    return ops.Other(operation="check-sorted", columns=list(node.columns))


@operator_of.register
def _(node: ordered.MergeSorted) -> Operator:
    return ops.Other(operation="merge-sorted", columns=[node.key])


@operator_of.register
def _(node: Recursion) -> Operator:
    return ops.Other(operation="recursion")


@operator_of.register
def _(node: join.Join) -> Operator:
    return _join(node, node.left_keys, node.right_keys)


def _join(node: join.Join, left_keys: Sequence[Expression], right_keys: Sequence[Expression]) -> Operator:
    options = node.options
    keys = [
        ops.JoinKey.model_validate({"left": tree_of(left), "right": tree_of(right), "comparison": comparison})
        for left, right, comparison in zip(left_keys, right_keys, _comparisons(node), strict=True)
    ]
    return ops.Join(
        how="asof" if isinstance(node, ordered.AsOfJoin) else options.how,
        keys=keys,
        maintain_order=options.maintain_order != "none",
        validation=None if options.validate == "m:m" else options.validate,
        has_other_options=_has_other_options(node),
    )


def _has_other_options(node: join.Join) -> bool | None:
    """`suffix` and `coalesce` show only in the columns, and a full join coalesces in a node of its own."""
    if node.options.nulls_equal or (isinstance(node, ordered.AsOfJoin) and node.matching != AsOf()):
        return True
    if any(new not in (old, f"{old}_right") for new, old in node.right_columns.items()):
        return True
    side = node.options.how != "right"
    keeps_a_key = any(key.column_name in node.outputs[side].values() for key in node.equal_keys[side])
    return None if keeps_a_key or node.options.how == "full" else False


def _comparisons(node: join.Join) -> Sequence[str]:
    """How each left key is compared with its right key."""
    if isinstance(node, join.RangeJoin):
        return node.symbols if node.build_side == join.LEFT else [MIRRORED[each] for each in node.symbols]
    equalities = ["=="] * len(node.left_keys)
    return ["nearest", *equalities[1:]] if isinstance(node, ordered.AsOfJoin) else equalities
