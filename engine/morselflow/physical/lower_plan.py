"""Lowering: for each logical node, the physical nodes that carry it out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as replace_fields
from functools import singledispatch

from morselflow.config import Settings
from morselflow.expressions import aggregation
from morselflow.expressions.ops.comparison import Compare
from morselflow.expressions.ops.literal import literal
from morselflow.expressions.ops.reductions import First, Last, Len
from morselflow.expressions.tree import Elementwise, Expression, column, replace
from morselflow.in_memory import executor
from morselflow.logical import plan
from morselflow.logical.join import Join
from morselflow.logical.node import LogicalNode, assignments, brief, inputs_of, types_of
from morselflow.nodes.cross_join import CrossJoinNode
from morselflow.nodes.equi_join import EquiJoinNode
from morselflow.nodes.fallback import FallbackKind, FallbackNode
from morselflow.nodes.filter import FilterNode
from morselflow.nodes.group_by import GroupByNode
from morselflow.nodes.in_memory_sink import InMemorySinkNode
from morselflow.nodes.in_memory_source import InMemorySourceNode
from morselflow.nodes.multi_scan import MultiScanNode
from morselflow.nodes.ordered_union import OrderedUnionNode
from morselflow.nodes.select import SelectNode
from morselflow.nodes.semi_anti_join import SemiAntiJoinNode
from morselflow.nodes.sort import SortNode
from morselflow.nodes.top_k import TopKNode
from morselflow.physical.builder import Builder, columns_of
from morselflow.physical.lower_expressions import Lowered, lower_expressions, reduce, slice_rows
from morselflow.physical.plan import PhysicalNode
from morselflow.traversal import post_order, unwind

Streams = list[PhysicalNode]


def lower_plan(sinks: Sequence[LogicalNode], settings: Settings) -> list[PhysicalNode]:
    order = list(post_order(sinks, inputs_of))
    builder = Builder(settings, set().union(*(node.schema for node in order)))
    lowered: dict[LogicalNode, PhysicalNode] = {}

    def stream_of(node: LogicalNode) -> PhysicalNode:
        # Serving a table twice costs nothing, so each consumer gets a source of its own.
        if node not in lowered or isinstance(node, plan.TableScan):
            inputs = [stream_of(child) for child in node.inputs]
            builder.source = node.source
            lowered[node] = lower(node, inputs, builder)
        return lowered[node]

    for node in order:  # Inputs come first, so `stream_of` never goes more than one node deep.
        stream_of(node)
    return [lowered[sink] for sink in sinks]


@singledispatch
def lower(node: LogicalNode, inputs: Streams, builder: Builder) -> PhysicalNode:
    """A stream with the node's schema. A node with no rule below falls back."""
    return fall_back(node, inputs, builder, [f"{node.title} has no streaming node"])


def fall_back(
    node: LogicalNode,
    inputs: Streams,
    builder: Builder,
    causes: Sequence[str],
    kind: FallbackKind = "in-memory-map",
) -> PhysicalNode:
    schemas = [stream.schema for stream in inputs]
    compute = FallbackNode(kind, schemas, lambda frames: executor.compute(node, frames), causes)
    return builder.add(compute, inputs, node.schema, [node.title, *node.describe()], node.title)


def _beside_input(builder: Builder, stream: PhysicalNode, expressions: Sequence[Expression]) -> Lowered:
    """Make expressions element-wise, on a stream that still has all the columns of this one."""
    if all(expression.elementwise for expression in expressions):
        return stream, list(expressions)
    return unwind(lower_expressions(builder, stream, expressions, keep=stream.schema))


@lower.register
def _(node: plan.Scan, inputs: Streams, builder: Builder) -> PhysicalNode:
    compute = MultiScanNode(node.dataset, node.columns, node.predicate)
    return builder.add(compute, [], node.schema, node.describe(), node.dataset.name)


@lower.register
def _(node: plan.TableScan, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.add(InMemorySourceNode(node.table.select(node.columns)), [], node.schema, node.describe())


@lower.register
def _(node: plan.Sink, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.add(InMemorySinkNode(node.schema), inputs, node.schema)


@lower.register
def _(node: plan.Select, inputs: Streams, builder: Builder) -> PhysicalNode:
    values = list(node.columns.values())
    if not node.keeps_height and all(map(aggregation.streams, values)):
        return reduce(builder, inputs[0], node.columns)
    stream, values = unwind(lower_expressions(builder, inputs[0], values, () if node.keeps_height else None))
    return builder.select(stream, dict(zip(node.columns, values, strict=True)))


@lower.register
def _(node: plan.WithColumns, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, values = _beside_input(builder, inputs[0], list(node.columns.values()))
    if stream is inputs[0]:
        return builder.add(SelectNode(node.columns, extend=True), inputs, node.schema, node.describe())
    return builder.select(
        stream, columns_of(stream, node.input.schema) | dict(zip(node.columns, values, strict=True))
    )


@lower.register
def _(node: plan.Filter, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, [predicate] = _beside_input(builder, inputs[0], [node.predicate])
    detail = replace_fields(node, predicate=predicate).describe()
    return builder.add(FilterNode(predicate, node.schema), [stream], node.schema, detail)


@lower.register
def _(node: plan.Sort, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, keys = _beside_input(builder, inputs[0], node.keys)
    columns = list(node.schema)
    compute = (
        SortNode(stream.schema, keys, node.directions, columns)
        if node.limit is None
        else TopKNode(node.limit, keys, node.directions, columns)
    )
    return builder.add(compute, [stream], node.schema, node.describe(), ", ".join(map(brief, node.keys)))


@lower.register
def _(node: plan.Slice, inputs: Streams, builder: Builder) -> PhysicalNode:
    return slice_rows(builder, inputs[0], node.offset, node.length)


@lower.register
def _(node: plan.Union, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.add(OrderedUnionNode(), inputs, node.schema)


@lower.register
def _(node: Join, inputs: Streams, builder: Builder) -> PhysicalNode:
    if node.options.validate != "m:m":
        cause = f'validate="{node.options.validate}" checks the keys of a whole side'
        return fall_back(node, inputs, builder, [cause], "in-memory-join")
    (left, left_keys), (right, right_keys) = (
        _beside_input(builder, stream, keys) for stream, keys in zip(inputs, node.keys, strict=True)
    )
    join = replace_fields(node, left_keys=tuple(left_keys), right_keys=tuple(right_keys))
    compute = (
        CrossJoinNode(join)
        if node.options.how == "cross"
        else SemiAntiJoinNode(join, builder.settings.morsel_rows)
        if node.options.how in ("semi", "anti")
        else EquiJoinNode(join, [left.schema, right.schema])
    )
    return builder.add(compute, [left, right], node.schema, node.describe(), node.condition or None)


@lower.register
def _(node: plan.GroupBy, inputs: Streams, builder: Builder) -> PhysicalNode:
    """A compound aggregate such as `a.sum() / b.sum()` is split into simple ones and a select after."""
    names = {value: name for name, value in reversed(list(node.aggregates.items()))}
    reductions: dict[Expression, str] = {}

    def as_column(part: Expression) -> Expression | None:
        if isinstance(part.op, Elementwise):
            return None
        if part not in reductions:
            reductions[part] = names[part] if part in names else builder.temporary_name(part)
        return column(reductions[part], part.dtype)

    remainders = replace(list(node.aggregates.values()), as_column)
    if causes := [
        f"{part} cannot be merged from partial results"
        for part in reductions
        if not aggregation.streams(part)
    ]:
        return fall_back(node, inputs, builder, causes)
    stream, keys = _beside_input(builder, inputs[0], list(node.keys.values()))
    by_name = {name: part for part, name in reductions.items()}
    grouped = _group_by(
        builder, stream, dict(zip(node.keys, keys, strict=True)), by_name, node.maintain_order
    )
    return builder.select(
        grouped, columns_of(grouped, node.keys) | dict(zip(node.aggregates, remainders, strict=True))
    )


def _group_by(
    builder: Builder,
    stream: PhysicalNode,
    keys: Mapping[str, Expression],
    reductions: Mapping[str, Expression],
    maintain_order: bool,
) -> PhysicalNode:
    if not keys:
        return reduce(builder, stream, reductions)
    both = aggregation.Aggregation(keys, reductions)
    compute = GroupByNode(both, builder.settings.morsel_rows, maintain_order=maintain_order)
    detail = [f"keys: {', '.join(assignments(keys))}", *assignments(reductions)]
    detail += ["maintain_order: true"] * maintain_order
    return builder.add(compute, [stream], types_of({**keys, **reductions}), detail, ", ".join(keys))


@lower.register
def _(node: plan.Distinct, inputs: Streams, builder: Builder) -> PhysicalNode:
    """A group-by on the subset that keeps one end of each other column."""
    if node.keep == "last" and node.maintain_order:
        cause = 'unique(keep="last", maintain_order=True) orders rows by where each key is last seen'
        return fall_back(node, inputs, builder, [cause])
    columns = columns_of(inputs[0], node.schema)
    end = Last() if node.keep == "last" else First()
    reductions = {name: end.bind([value]) for name, value in columns.items() if name not in node.subset}
    count = Len().bind([])
    count_name = builder.temporary_name(count)
    if node.keep == "none":
        reductions[count_name] = count
    keys = {name: value for name, value in columns.items() if name in node.subset}
    stream = _group_by(builder, inputs[0], keys, reductions, node.maintain_order)
    if node.keep != "none":
        return builder.select(stream, columns)
    once = Compare("==").bind([column(count_name, count.dtype), literal(1)])
    return builder.add(FilterNode(once, node.schema), [stream], node.schema, [repr(once)])
