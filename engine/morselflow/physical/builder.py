"""The tools with which lowering makes physical nodes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count

from morselflow.config import Settings
from morselflow.expressions.aggregation import Aggregation
from morselflow.expressions.tree import Expression, column, columns_in
from morselflow.logical.node import assignments, brief, changes_nothing, types_of
from morselflow.logical.plan import JoinFilter, slice_detail
from morselflow.nodes.negative_slice import NegativeSliceNode
from morselflow.nodes.reduce import ReduceNode
from morselflow.nodes.select import SelectNode
from morselflow.nodes.slice import SliceNode
from morselflow.nodes.window import WindowNode
from morselflow.nodes.with_row_index import WithRowIndexNode
from morselflow.nodes.zip import Fit, ZipNode
from morselflow.physical.plan import PhysicalNode
from morselflow.physical.traits import evaluating
from morselflow.runtime.graph import Description
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.traits import Traits
from morselflow.scanning.key_filter import KeyFilter
from morselflow.source import Source
from morselflow.types import INDEX, Schema


class Builder:
    def __init__(self, settings: Settings, names_in_use: Iterable[str]) -> None:
        self.settings = settings
        self.source: Source | None = None
        """The user's line for the nodes that are made next."""
        self.key_filters = defaultdict[JoinFilter, KeyFilter](KeyFilter)
        """What each of the plan's join filters is at run time."""
        self._names_in_use = set(names_in_use)
        self._numbers = count(1)

    def add(
        self,
        compute: ComputeNode,
        inputs: Sequence[PhysicalNode],
        schema: Schema,
        detail: Sequence[str] = (),
        subject: str | None = None,
        traits: Traits | None = None,
    ) -> PhysicalNode:
        compute.traits.update(traits or {})
        return PhysicalNode(compute, tuple(inputs), Description(detail, schema, self.source, subject))

    def temporary_name(self, expression: Expression) -> str:
        """A new column's name, which hints at what it holds: `_sum_1`."""
        hint = expression.op.name
        names = (f"_{hint if hint.isidentifier() else 'value'}_{number}" for number in self._numbers)
        return next(name for name in names if name not in self._names_in_use)

    def select(self, stream: PhysicalNode, columns: Mapping[str, Expression]) -> PhysicalNode:
        """Element-wise columns of a stream. No node is added if they are just the stream's own."""
        if changes_nothing(columns, stream.schema):
            return stream
        traits = evaluating(value for name, value in columns.items() if value.column_name != name)
        return self.add(SelectNode(columns), [stream], types_of(columns), assignments(columns), traits=traits)

    @contextmanager
    def at(self, source: Source | None) -> Iterator[None]:
        outer, self.source = self.source, source or self.source
        yield
        self.source = outer

    def reduce(self, stream: PhysicalNode, reductions: Mapping[str, Expression]) -> PhysicalNode:
        node = ReduceNode(Aggregation({}, reductions), stream.schema)
        traits = evaluating(reductions.values())
        return self.add(node, [stream], types_of(reductions), assignments(reductions), traits=traits)

    def slice(self, stream: PhysicalNode, offset: int, length: int | None) -> PhysicalNode:
        node = SliceNode(offset, length) if offset >= 0 else NegativeSliceNode(offset, length)
        return self.add(node, [stream], stream.schema, slice_detail(offset, length))

    def with_row_index(self, stream: PhysicalNode, name: str) -> PhysicalNode:
        return self.add(WithRowIndexNode(name), [stream], {**stream.schema, name: INDEX}, [f"name: {name}"])

    def window(
        self, stream: PhysicalNode, kept: Sequence[str], windows: Mapping[str, Expression]
    ) -> PhysicalNode:
        needed = set(kept) | columns_in(windows.values())
        stream = self.project(stream, (name for name in stream.schema if name in needed))
        schema = types_of({**columns_of(stream, kept), **windows})
        keys = (key for window in windows.values() for key in window.args[1].args if not key.constant)
        subject = ", ".join(dict.fromkeys(map(brief, keys))) or "all rows"
        node = WindowNode(stream.schema, kept, windows)
        return self.add(node, [stream], schema, assignments(windows), subject, evaluating(windows.values()))

    def zip(self, streams: Sequence[PhysicalNode], fits: Sequence[Fit]) -> PhysicalNode:
        if len(streams) == 1:
            return streams[0]
        schema = {name: dtype for stream in streams for name, dtype in stream.schema.items()}
        return self.add(ZipNode(fits, [stream.schema for stream in streams]), streams, schema)

    def project(self, stream: PhysicalNode, names: Iterable[str]) -> PhysicalNode:
        return self.select(stream, columns_of(stream, names))


def columns_of(stream: PhysicalNode, names: Iterable[str]) -> dict[str, Expression]:
    return {name: column(name, stream.schema[name]) for name in names}
