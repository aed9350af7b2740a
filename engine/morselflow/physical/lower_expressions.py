"""Lowering expressions that are not element-wise.

Each part that needs other rows gets nodes of its own, which read the same input. Their outputs are zipped
together, and what remains of the expression is element-wise:

    filter(x > x.mean())        input -+- reduce: m = x.mean() -+- zip - filter: x > m
                                       +------------------------+
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import singledispatch
from typing import NamedTuple

from morselflow.compute.frame import Frame
from morselflow.expressions import aggregation
from morselflow.expressions.ops.subsets import FilterValues, SliceValues, Unique
from morselflow.expressions.tree import (
    Column,
    Elementwise,
    Expression,
    MergeableReduction,
    Operation,
    column,
    replace,
)
from morselflow.in_memory.expressions import Evaluator
from morselflow.logical.node import assignments, types_of
from morselflow.nodes.fallback import FallbackNode
from morselflow.nodes.filter import FilterNode
from morselflow.nodes.group_by import GroupByNode
from morselflow.nodes.input_independent_select import InputIndependentSelectNode
from morselflow.nodes.negative_slice import NegativeSliceNode
from morselflow.nodes.reduce import ReduceNode
from morselflow.nodes.slice import SliceNode
from morselflow.nodes.zip import ZipNode
from morselflow.physical.builder import Builder
from morselflow.physical.plan import PhysicalNode
from morselflow.traversal import Recursive

Lowered = tuple[PhysicalNode, list[Expression]]
"""A stream, and expressions that are element-wise on it."""


class Part(NamedTuple):
    """A subtree whose own operation is not element-wise, the stream it reads, and its column's name."""

    expression: Expression
    stream: PhysicalNode
    name: str
    builder: Builder

    def arguments(self) -> Recursive[Lowered]:
        return lower_expressions(self.builder, self.stream, self.expression.args)

    def only(self, stream: PhysicalNode, value: Expression) -> PhysicalNode:
        return self.builder.select(stream, {self.name: value})


def lower_expressions(
    builder: Builder,
    stream: PhysicalNode,
    expressions: Sequence[Expression],
    keep: Iterable[str] | None = None,
) -> Recursive[Lowered]:
    """With `keep`, the new stream has the rows of the old, and at least those of its columns."""
    if keep is None and all(expression.constant for expression in expressions):
        return builder.add(InputIndependentSelectNode(lambda: Frame({}, 1)), [], {}), list(expressions)
    parts: dict[Expression, str] = {}

    def as_column(node: Expression) -> Expression | None:
        if isinstance(node.op, Elementwise | Column):
            return node if node.elementwise else None
        if node not in parts:
            parts[node] = builder.temporary_name(node)
        return column(parts[node], node.dtype)

    remainders = replace(expressions, as_column)
    if not parts:
        return stream, remainders

    branches: list[tuple[PhysicalNode, bool]] = []
    used = set(keep or ()).union(*(remainder.columns for remainder in remainders))
    own = [name for name in stream.schema if name in used]
    if own or keep is not None:
        branches.append((builder.project(stream, own), False))
    if reductions := {name: part for part, name in parts.items() if aggregation.streams(part)}:
        branches.append((reduce(builder, stream, reductions), True))
    for part, name in parts.items():
        if name not in reductions:
            branch = yield lower_part(part.op, Part(part, stream, name, builder))
            branches.append((branch, part.scalar))
    if len(branches) == 1:
        return branches[0][0], remainders
    streams = [branch for branch, _ in branches]
    schema = {name: dtype for branch in streams for name, dtype in branch.schema.items()}
    return builder.add(ZipNode([is_scalar for _, is_scalar in branches]), streams, schema), remainders


def reduce(builder: Builder, stream: PhysicalNode, reductions: Mapping[str, Expression]) -> PhysicalNode:
    node = ReduceNode(aggregation.Aggregation({}, reductions), stream.schema)
    return builder.add(node, [stream], types_of(reductions), assignments(reductions))


@singledispatch
def lower_part(op: Operation, part: Part) -> Recursive[PhysicalNode]:
    """A stream of the part's one column. An operation with no rule below falls back."""
    return columnar_function(part)


def columnar_function(part: Part) -> Recursive[PhysicalNode]:
    expression, builder = part.expression, part.builder
    streams, args = [], []
    for arg in expression.args:
        if not arg.constant:
            name = arg.column_name or builder.temporary_name(arg)
            stream, [value] = yield lower_expressions(builder, part.stream, [arg])
            streams.append(builder.select(stream, {name: value}))
            args.append((arg, name))

    def compute(inputs: list[Frame]) -> Frame:
        known = {arg: frame[name] for (arg, name), frame in zip(args, inputs, strict=True)}
        return Evaluator.given(known).select({part.name: expression})

    schema, detail = {part.name: expression.dtype}, [f"{part.name} = {expression}"]
    if not streams:
        return builder.add(InputIndependentSelectNode(lambda: compute([])), [], schema, detail)
    node = FallbackNode(
        "columnar-function", [s.schema for s in streams], compute, [f"{expression} needs the whole column"]
    )
    return builder.add(node, streams, schema, detail)


@lower_part.register
def _(op: MergeableReduction, part: Part) -> Recursive[PhysicalNode]:
    stream, args = yield part.arguments()
    return reduce(part.builder, stream, {part.name: part.expression.with_args(args)})


@lower_part.register
def _(op: FilterValues, part: Part) -> Recursive[PhysicalNode]:
    stream, [values, mask] = yield part.arguments()
    schema = {name: dtype for name, dtype in stream.schema.items() if name in values.columns}
    return part.only(part.builder.add(FilterNode(mask, schema), [stream], schema, [repr(mask)]), values)


@lower_part.register
def _(op: Unique, part: Part) -> Recursive[PhysicalNode]:
    stream, [values] = yield part.arguments()
    keys = {part.name: values}
    node = GroupByNode(
        aggregation.Aggregation(keys, {}), part.builder.settings.morsel_rows, maintain_order=True
    )
    return part.builder.add(node, [stream], types_of(keys), [f"keys: {assignments(keys)[0]}"])


@lower_part.register
def _(op: SliceValues, part: Part) -> Recursive[PhysicalNode]:
    stream, [values] = yield part.arguments()
    return slice_rows(part.builder, part.only(stream, values), op.offset, op.length)


def slice_rows(builder: Builder, stream: PhysicalNode, offset: int, length: int | None) -> PhysicalNode:
    detail = [f"offset: {offset}", *([] if length is None else [f"length: {length}"])]
    node = SliceNode(offset, length) if offset >= 0 else NegativeSliceNode(offset, length)
    return builder.add(node, [stream], stream.schema, detail)
