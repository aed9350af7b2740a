"""Lowering: for each logical node, the physical nodes that carry it out."""

from collections.abc import Sequence
from functools import singledispatch
from typing import TypeVar

from morselflow.expressions import aggregation
from morselflow.expressions.tree import Expression
from morselflow.logical import plan
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.framewise import Explode, MapFrame, SideBySide, Unpivot
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.logical.ordered import MergeSorted, SetSorted
from morselflow.nodes.zip import Fit
from morselflow.physical import plan as physical
from morselflow.physical.builder import Builder, columns_of
from morselflow.physical.causes import (
    Cause,
    DelegatedWhole,
    FrameFunctionCall,
    NoStreamingNode,
    UnknownSchema,
)
from morselflow.physical.lower_expressions import Lowered, lower_expressions
from morselflow.physical.plan import PhysicalNode
from morselflow.source import merged
from morselflow.traversal import post_order, unwind

Streams = tuple[PhysicalNode, ...]
L = TypeVar("L", bound=LogicalNode)


def lower_plan(sinks: Sequence[LogicalNode]) -> list[PhysicalNode]:
    """A physical node for each sink, or one `WholeQuery` for them all if the plan cannot have pipes."""
    order = list(post_order(sinks, inputs_of))
    unplanned = [node for node in order if isinstance(node, MapFrame) and not node.schema_is_certain]
    if unplanned:
        source = merged(node.source for node in (unplanned[0], *order))
        return [physical.WholeQuery((), sinks[0].schema, tuple(sinks), (UnknownSchema(),), source=source)]

    builder = Builder(set().union(*(node.schema for node in order)))
    lowered: dict[LogicalNode, PhysicalNode] = {}

    def stream_of(node: LogicalNode) -> PhysicalNode:
        # Serving a table twice costs nothing, so each consumer gets a source of its own.
        if node not in lowered or isinstance(node, plan.TableScan):
            inputs = tuple(map(stream_of, node.inputs))
            builder.source = node.source
            lowered[node] = lower(node, inputs, builder)
        return lowered[node]

    for node in order:  # Inputs come first, so `stream_of` never goes more than one node deep.
        stream_of(node)
    return [lowered[sink] for sink in sinks]


@singledispatch
def lower(node: LogicalNode, inputs: Streams, builder: Builder) -> PhysicalNode:
    """A stream with the node's schema. A node with no rule below falls back."""
    return fall_back(node, inputs, [NoStreamingNode(node)])


def direct(kind: type[physical.Direct[L]], node: L, inputs: Streams) -> PhysicalNode:
    """One physical node that carries out the logical node as it stands."""
    return kind(inputs, node.schema, node, source=node.source)


def fall_back(node: LogicalNode, inputs: Streams, causes: Sequence[Cause]) -> PhysicalNode:
    """A red node that hands the logical node to the in-memory executor."""
    return physical.InMemoryMap(inputs, node.schema, node, tuple(causes), source=node.source)


def beside_input(builder: Builder, stream: PhysicalNode, expressions: Sequence[Expression]) -> Lowered:
    """Make expressions element-wise, on a stream that still has all the columns of this one."""
    if all(expression.elementwise for expression in expressions):
        return stream, list(expressions)
    return unwind(lower_expressions(builder, stream, expressions, keep=stream.schema))


@lower.register
def _(node: plan.Scan, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.MultiScan, node, inputs)


@lower.register
def _(node: plan.TableScan, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.InMemorySource, node, inputs)


@lower.register
def _(node: plan.Sink, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.Sink, node, inputs)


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
        return physical.Select(inputs, node.schema, node.columns, extend=True, source=node.source)
    return builder.select(
        stream, columns_of(stream, node.input.schema) | dict(zip(node.columns, values, strict=True))
    )


@lower.register
def _(node: plan.Filter, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, [predicate] = beside_input(builder, inputs[0], [node.predicate])
    return builder.filter(stream, predicate, node.schema)


@lower.register
def _(node: plan.Sort, inputs: Streams, builder: Builder) -> PhysicalNode:
    stream, keys = beside_input(builder, inputs[0], node.keys)
    return physical.Sort((stream,), node.schema, tuple(keys), node.directions, node.limit, source=node.source)


@lower.register
def _(node: plan.Slice, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.slice(inputs[0], node.offset, node.length)


@lower.register
def _(node: plan.Union, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.Union, node, inputs)


@lower.register
def _(node: SideBySide, inputs: Streams, builder: Builder) -> PhysicalNode:
    return builder.zip(inputs, [Fit.NULL_EXTEND if node.null_extend else Fit.STRICT] * len(inputs))


@lower.register
def _(node: MapFrame, inputs: Streams, builder: Builder) -> PhysicalNode:
    if not node.streamable:
        return fall_back(node, inputs, [FrameFunctionCall(node)])
    return direct(physical.Map, node, inputs)


@lower.register
def _(node: DelegatedStep, inputs: Streams, builder: Builder) -> PhysicalNode:
    if not node.streamable:
        return fall_back(node, inputs, [DelegatedWhole(node)])
    return direct(physical.Map, node, inputs)


@lower.register
def _(node: Explode | Unpivot, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.Map, node, inputs)


@lower.register
def _(node: SetSorted, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.CheckSorted, node, inputs)


@lower.register
def _(node: MergeSorted, inputs: Streams, builder: Builder) -> PhysicalNode:
    return direct(physical.MergeSorted, node, inputs)
