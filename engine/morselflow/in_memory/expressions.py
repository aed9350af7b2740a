"""Evaluating any expression on a whole frame, or on each of its groups."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from morselflow.compute import buffers, segments
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.grouping import Groups
from morselflow.compute.jit import Words
from morselflow.compute.segments import Segments
from morselflow.exceptions import ShapeError, located
from morselflow.expressions.program import apply
from morselflow.expressions.tree import Elementwise, Expression, Reduction, WholeColumn
from morselflow.traversal import Recursive, each, unwind

Result: TypeAlias = Segments | pa.Scalar


class Evaluator:
    """The frame's rows lie group by group, with group `g` from `offsets[g]` up to `offsets[g + 1]`."""

    def __init__(self, frame: Frame, offsets: Words | None = None) -> None:
        self._frame = frame
        self.offsets = np.array([0, frame.height]) if offsets is None else offsets
        self._known: dict[Expression, Result] = {}

    @classmethod
    def given(cls, columns: Mapping[Expression, Array]) -> "Evaluator":
        """An evaluator with no frame, which already knows the values of some subtrees."""
        evaluator = cls(Frame({}, 0))
        evaluator._known.update({node: Segments.whole(column) for node, column in columns.items()})
        return evaluator

    def evaluate(self, expression: Expression) -> Segments:
        return self._as_segments(unwind(self._visit(expression)))

    def by_row(self, expression: Expression) -> Array:
        """A value for each row of the frame."""
        with located(expression.source):
            return self._stretched(expression, self.evaluate(expression), np.diff(self.offsets)).values

    def _visit(self, node: Expression) -> Recursive[Result]:
        if node not in self._known:
            args = yield each(map(self._visit, node.args))
            with located(node.source):
                self._known[node] = self._compute(node, args)
        return self._known[node]

    def _compute(self, node: Expression, args: list[Result]) -> Result:
        op = node.op
        if (name := node.column_name) is not None:
            return Segments(self._frame[name], self.offsets)
        if isinstance(op, WholeColumn):
            columns = [self._as_segments(arg) for arg in args]
            return op.evaluate(
                [column.with_values(buffers.plain(column.values)) for column in columns], node.dtype
            )
        if isinstance(op, Reduction):
            columns = self._aligned(node.args, [self._as_segments(arg) for arg in args])
            groups = columns[0].groups if columns else Groups.from_offsets(self.offsets)
            return Segments.singles(op.reduce(groups, [column.values for column in columns], node.dtype))
        assert isinstance(op, Elementwise)
        varying = [index for index, arg in enumerate(args) if isinstance(arg, Segments)]
        if not varying:
            return apply(node, args)
        columns = self._aligned([node.args[index] for index in varying], [args[index] for index in varying])
        values = dict(zip(varying, (column.values for column in columns), strict=True))
        return columns[0].with_values(apply(node, [values.get(index, arg) for index, arg in enumerate(args)]))

    def _as_segments(self, result: Result) -> Segments:
        if isinstance(result, Segments):
            return result
        return Segments.singles(pa.repeat(result, len(self.offsets) - 1))

    def _aligned(self, nodes: Sequence[Expression], columns: list[Segments]) -> list[Segments]:
        """Repeat the scalars to the length of the others."""
        sizes = next((c.sizes for node, c in zip(nodes, columns, strict=True) if not node.scalar), None)
        if sizes is None:
            return columns
        return [self._stretched(node, column, sizes) for node, column in zip(nodes, columns, strict=True)]

    def _stretched(self, node: Expression, column: Segments, sizes: Words) -> Segments:
        if not node.scalar and not np.array_equal(column.sizes, sizes):
            group = np.flatnonzero(column.sizes != sizes)[0]
            raise ShapeError(f"{node} has {column.sizes[group]:,} values, where {sizes[group]:,} are needed")
        return segments.stretched(column, sizes)

    def select(self, columns: Mapping[str, Expression]) -> Frame:
        """The columns as a frame of whatever height they have."""
        nodes = list(columns.values())
        results = [column.values for column in self._aligned(nodes, [self.evaluate(node) for node in nodes])]
        return Frame(dict(zip(columns, results, strict=True)), len(results[0]))
