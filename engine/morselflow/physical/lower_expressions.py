"""Lowering expressions that are not element-wise.

Each part that needs other rows gets nodes of its own, which read the same input. Their outputs are zipped
together, and what remains of the expression is element-wise:

    filter(x > x.mean())        input -+- reduce: m = x.mean() -+- zip - filter: x > m
                                       +------------------------+
"""

from collections.abc import Iterable, Sequence
from functools import singledispatch
from typing import NamedTuple

from morselflow.compute.frame import Frame
from morselflow.expressions import aggregation
from morselflow.expressions.ops.positions import RowNumber
from morselflow.expressions.ops.window import Over
from morselflow.expressions.tree import (
    Column,
    Elementwise,
    Expression,
    Extent,
    Operation,
    column,
    columns_in,
    replace,
)
from morselflow.in_memory.expressions import Evaluator
from morselflow.nodes.fallback import FallbackNode
from morselflow.nodes.input_independent_select import InputIndependentSelectNode
from morselflow.nodes.zip import Fit
from morselflow.physical.builder import Builder
from morselflow.physical.causes import whole_column_cause
from morselflow.physical.plan import PhysicalNode
from morselflow.physical.traits import evaluating, python_calls
from morselflow.runtime.node import ComputeNode
from morselflow.traversal import Recursive
from morselflow.types import Schema

_ROW_NUMBER = RowNumber().bind([])

Lowered = tuple[PhysicalNode, list[Expression]]
"""A stream, and expressions that are element-wise on it."""


class Part(NamedTuple):
    """A subtree whose own operation is not element-wise, the stream it reads, and its column's name."""

    expression: Expression
    stream: PhysicalNode
    name: str
    builder: Builder

    @property
    def schema(self) -> Schema:
        return {self.name: self.expression.dtype}

    def lowered(self, *expressions: Expression) -> Recursive[Lowered]:
        return lower_expressions(self.builder, self.stream, expressions)

    def add(self, compute: ComputeNode, inputs: Sequence[PhysicalNode], shown: Expression) -> PhysicalNode:
        detail = [f"{self.name} = {shown}"]
        return self.builder.add(compute, inputs, self.schema, detail, traits=evaluating([shown]))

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

    # A row number or a window adds its column to the rows as they are, and so needs no zip.
    used = set(keep or ()) | columns_in(remainders)
    numbers = [name for part, name in parts.items() if part == _ROW_NUMBER]
    windows = {
        name: part for part, name in parts.items() if isinstance(part.op, Over) and part.extent is Extent.ROWS
    }
    own = [name for name in stream.schema if name in used]
    reductions = {name: part for part, name in parts.items() if aggregation.streams(part)}
    others = {name: part for part, name in parts.items() if name not in {*numbers, *windows, *reductions}}

    # Beside a column whose length depends on the data, any column of one row is repeated.
    lengths_vary = any(part.extent is Extent.OTHER for part in others.values())
    rows_fit = Fit.MAY_BE_SCALAR if lengths_vary and keep is None else Fit.STRICT
    fits = {Extent.SCALAR: Fit.SCALAR, Extent.ROWS: rows_fit, Extent.OTHER: Fit.MAY_BE_SCALAR}
    branches: list[tuple[PhysicalNode, Fit]] = []
    has_height = any(part.extent is Extent.ROWS for part in others.values())
    if own or numbers or windows or (keep is not None and not has_height):
        rows = builder.window(stream, own, windows) if windows else builder.project(stream, own)
        branches.append((builder.with_row_index(rows, *numbers) if numbers else rows, rows_fit))
    if reductions:
        branches.append((builder.reduce(stream, reductions), Fit.SCALAR))
    for name, part in others.items():
        with builder.at(part.source):
            branch = yield lower_part(part.op, Part(part, stream, name, builder))
        branches.append((branch, fits[part.extent]))
    return builder.zip(*zip(*branches, strict=True)), remainders


@singledispatch
def lower_part(op: Operation, part: Part) -> Recursive[PhysicalNode]:
    """A stream of the part's one column. An operation with no rule in `lower_parts` falls back."""
    return columnar_function(part)


def columnar_function(part: Part) -> Recursive[PhysicalNode]:
    expression, builder = part.expression, part.builder
    streams, args = [], []
    for arg in expression.args:
        if not arg.constant:
            name = arg.column_name or builder.temporary_name(arg)
            stream, [value] = yield part.lowered(arg)
            streams.append(builder.select(stream, {name: value}))
            args.append((arg, name))

    def compute(inputs: list[Frame]) -> Frame:
        known = {arg: frame[name] for (arg, name), frame in zip(args, inputs, strict=True)}
        return Evaluator.given(known).select({part.name: expression})

    if not streams:
        return part.add(InputIndependentSelectNode(lambda: compute([])), [], expression)
    schemas, causes = [stream.schema for stream in streams], [whole_column_cause(expression)]
    node = part.add(FallbackNode("columnar-function", schemas, compute, causes), streams, expression)
    node.compute.traits["python"] = python_calls([expression])  # The nodes above compute its arguments.
    return node
