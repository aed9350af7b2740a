"""Lowering joins."""

from dataclasses import replace
from typing import TypeVar

from morselflow.logical.join import RIGHT, Join, RangeJoin
from morselflow.logical.node import brief
from morselflow.logical.ordered import AsOfJoin
from morselflow.nodes.asof_join import AsOfJoinNode
from morselflow.nodes.cross_join import CrossJoinNode
from morselflow.nodes.equi_join import EquiJoinNode
from morselflow.nodes.range_join import RangeJoinNode
from morselflow.nodes.semi_anti_join import SemiAntiJoinNode
from morselflow.physical.builder import Builder
from morselflow.physical.lower_plan import Streams, beside_input, fall_back, lower
from morselflow.physical.plan import PhysicalNode
from morselflow.physical.traits import evaluating
from morselflow.runtime.node import ComputeNode

J = TypeVar("J", bound=Join)


def _with_elementwise_keys(node: J, inputs: Streams, builder: Builder) -> tuple[J, Streams]:
    (left, left_keys), (right, right_keys) = (
        beside_input(builder, stream, keys) for stream, keys in zip(inputs, node.keys, strict=True)
    )
    return replace(node, left_keys=tuple(left_keys), right_keys=tuple(right_keys)), [left, right]


def _add(compute: ComputeNode, node: Join, inputs: Streams, builder: Builder) -> PhysicalNode:
    traits = evaluating(node.expressions())
    return builder.add(compute, inputs, node.schema, node.describe(), node.condition or None, traits)


@lower.register
def _(node: Join, inputs: Streams, builder: Builder) -> PhysicalNode:
    options = node.options
    if options.validate != "m:m":
        cause = f'validate="{options.validate}" checks the keys of a whole side'
        return fall_back(node, inputs, builder, [cause], "in-memory-join")
    if options.how == "cross":
        side = (
            options.preferred_build_side(RIGHT)
            if options.fixed_build_side is None
            else options.fixed_build_side
        )
        return _add(CrossJoinNode(node, side), node, inputs, builder)
    join, inputs = _with_elementwise_keys(node, inputs, builder)
    filters = {each: builder.key_filters[each] for each in node.filters}
    if options.how in ("semi", "anti"):
        return _add(SemiAntiJoinNode(join, filters, builder.settings.morsel_rows), node, inputs, builder)
    return _add(EquiJoinNode(join, [stream.schema for stream in inputs], filters), node, inputs, builder)


@lower.register
def _(node: RangeJoin, inputs: Streams, builder: Builder) -> PhysicalNode:
    return _add(RangeJoinNode(node), node, inputs, builder)


@lower.register
def _(node: AsOfJoin, inputs: Streams, builder: Builder) -> PhysicalNode:
    if by := ", ".join(map(brief, node.equal_keys[0])):
        cause = f"with by= ({by}) the rows are sorted only within each group"
        return fall_back(node, inputs, builder, [cause], "in-memory-join")
    join, inputs = _with_elementwise_keys(node, inputs, builder)
    return _add(AsOfJoinNode(join, inputs[RIGHT].schema), node, inputs, builder)
