"""Lowering: for each logical node, the physical nodes that carry it out."""

from collections.abc import Sequence
from dataclasses import replace as replace_fields
from functools import singledispatch

from morselflow.config import Settings
from morselflow.exceptions import NotStreamableError
from morselflow.expressions import aggregation
from morselflow.expressions.tree import Expression
from morselflow.in_memory import executor
from morselflow.logical import plan
from morselflow.logical.framewise import MapFrame, SideBySide
from morselflow.logical.node import LogicalNode, brief, inputs_of
from morselflow.logical.ordered import MergeSorted, SetSorted
from morselflow.nodes.check_sorted import CheckSortedNode
from morselflow.nodes.fallback import FallbackKind, FallbackNode
from morselflow.nodes.filter import FilterNode
from morselflow.nodes.in_memory_sink import InMemorySinkNode
from morselflow.nodes.in_memory_source import InMemorySourceNode
from morselflow.nodes.map import FunctionNode
from morselflow.nodes.merge_sorted import MergeSortedNode
from morselflow.nodes.multi_scan import MultiScanNode
from morselflow.nodes.ordered_union import OrderedUnionNode
from morselflow.nodes.select import SelectNode
from morselflow.nodes.sort import SortNode
from morselflow.nodes.top_k import TopKNode
from morselflow.nodes.unordered_union import UnorderedUnionNode
from morselflow.nodes.writer_sink import WriterSinkNode
from morselflow.nodes.zip import Fit
from morselflow.physical.builder import Builder, columns_of
from morselflow.physical.lower_expressions import Lowered, lower_expressions
from morselflow.physical.plan import PhysicalNode
from morselflow.physical.traits import evaluating, of_scan, of_table, running_whole
from morselflow.scanning.key_filter import FilteredColumn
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
    detail = [node.title, *node.describe()]
    return builder.add(compute, inputs, node.schema, detail, node.title, running_whole(node))


def beside_input(builder: Builder, stream: PhysicalNode, expressions: Sequence[Expression]) -> Lowered:
    """Make expressions element-wise, on a stream that still has all the columns of this one."""
    if all(expression.elementwise for expression in expressions):
        return stream, list(expressions)
    return unwind(lower_expressions(builder, stream, expressions, keep=stream.schema))


@lower.register
def _(node: plan.Scan, inputs: Streams, builder: Builder) -> PhysicalNode:
    filtered = [FilteredColumn(name, builder.key_filters[each]) for name, each in node.join_filters]
    compute = MultiScanNode(node, filtered)
    return builder.add(compute, [], node.schema, node.describe(), node.dataset.name, of_scan(node))


@lower.register
def _(node: plan.TableScan, inputs: Streams, builder: Builder) -> PhysicalNode:
    compute = InMemorySourceNode(node.table.select(node.columns))
    return builder.add(compute, [], node.schema, node.describe(), traits=of_table(node))


@lower.register
def _(node: plan.Sink, inputs: Streams, builder: Builder) -> PhysicalNode:
    if node.target is None:
        return builder.add(InMemorySinkNode(node.schema), inputs, node.schema)
    compute = WriterSinkNode(node.target, node.schema, maintain_order=node.maintain_order)
    return builder.add(compute, inputs, node.schema, node.describe())


@lower.register
def _(node: plan.Select, inputs: Streams, builder: Builder) -> PhysicalNode:
    values = list(node.columns.values())
    if not node.keeps_height and all(map(aggregation.streams, values)):
        return builder.reduce(inputs[0], node.columns)
    stream, values = unwind(lower_expressions(builder, inputs[0], values, () if node.keeps_height else None))
    return builder.select(stream, dict(zip(node.columns, values, strict=True)))


@lower.register
def _(node: plan.WithColumns, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, values = beside_input(builder, inputs[0], list(node.columns.values()))
    if stream is inputs[0]:
        compute = SelectNode(node.columns, extend=True)
        return builder.add(compute, inputs, node.schema, node.describe(), traits=evaluating(values))
    return builder.select(
        stream, columns_of(stream, node.input.schema) | dict(zip(node.columns, values, strict=True))
    )


@lower.register
def _(node: plan.Filter, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, [predicate] = beside_input(builder, inputs[0], [node.predicate])
    detail = replace_fields(node, predicate=predicate).describe()
    compute = FilterNode(predicate, node.schema)
    return builder.add(compute, [stream], node.schema, detail, traits=evaluating([predicate]))


@lower.register
def _(node: plan.Sort, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, keys = beside_input(builder, inputs[0], node.keys)
    columns = list(node.schema)
    compute = (
        SortNode(stream.schema, keys, node.directions, columns)
        if node.limit is None
        else TopKNode(node.limit, keys, node.directions, columns)
    )
    subject = ", ".join(map(brief, node.keys))
    return builder.add(compute, [stream], node.schema, node.describe(), subject, evaluating(keys))


@lower.register
def _(node: plan.Slice, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.slice(inputs[0], node.offset, node.length)


@lower.register
def _(node: plan.Union, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.add(
        OrderedUnionNode() if node.maintain_order else UnorderedUnionNode(), inputs, node.schema
    )


@lower.register
def _(node: SideBySide, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.zip(inputs, [Fit.NULL_EXTEND if node.null_extend else Fit.STRICT] * len(inputs))


@lower.register
def _(node: MapFrame, inputs: Streams, builder: Builder) -> PhysicalNode:
    if not node.schema_is_certain:
        cause = "with validate_output_schema=False the columns of map_batches are unknown until it has run"
        raise NotStreamableError(f"{cause}, and a pipe's must be known before", node.source)
    if not node.streamable:
        return fall_back(node, inputs, builder, [f"{node.label} is not marked streamable=True"])
    compute = FunctionNode(node.function, builder.settings.morsel_rows)
    return builder.add(compute, inputs, node.schema, node.describe(), traits=running_whole(node))


@lower.register
def _(node: SetSorted, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.add(CheckSortedNode(node), inputs, node.schema, node.describe())


@lower.register
def _(node: MergeSorted, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.add(MergeSortedNode(node.key), inputs, node.schema, node.describe(), node.key)
