"""The tools with which lowering makes physical nodes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from morselflow.config import Settings
from morselflow.expressions.tree import Expression, column
from morselflow.logical.node import assignments, types_of
from morselflow.nodes.select import SelectNode
from morselflow.physical.plan import PhysicalNode
from morselflow.runtime.graph import Description
from morselflow.runtime.node import ComputeNode
from morselflow.source import Source
from morselflow.types import Schema


class Builder:
    def __init__(self, settings: Settings, names_in_use: Iterable[str]) -> None:
        self.settings = settings
        self.source: Source | None = None
        """The user's line for the nodes that are made next."""
        self._names_in_use = set(names_in_use)
        self._numbers = count(1)

    def add(
        self,
        compute: ComputeNode,
        inputs: Sequence[PhysicalNode],
        schema: Schema,
        detail: Sequence[str] = (),
        subject: str | None = None,
    ) -> PhysicalNode:
        return PhysicalNode(compute, tuple(inputs), Description(detail, schema, self.source, subject))

    def temporary_name(self, expression: Expression) -> str:
        """A new column's name, which hints at what it holds: `_sum_1`."""
        hint = getattr(expression.op, "name", "value")
        names = (f"_{hint if hint.isidentifier() else 'value'}_{number}" for number in self._numbers)
        return next(name for name in names if name not in self._names_in_use)

    def select(self, stream: PhysicalNode, columns: Mapping[str, Expression]) -> PhysicalNode:
        """Element-wise columns of a stream. No node is added if they are just the stream's own."""
        if [(name, value.column_name) for name, value in columns.items()] == [
            (name, name) for name in stream.schema
        ]:
            return stream
        return self.add(SelectNode(columns), [stream], types_of(columns), assignments(columns))

    def project(self, stream: PhysicalNode, names: Iterable[str]) -> PhysicalNode:
        return self.select(stream, columns_of(stream, names))


def columns_of(stream: PhysicalNode, names: Iterable[str]) -> dict[str, Expression]:
    return {name: column(name, stream.schema[name]) for name in names}
