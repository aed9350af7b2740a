"""The logical nodes for sources, projections, filters, groups, order and unions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pyarrow as pa

import plantext
from morselflow import types
from morselflow.compute.order.sorting import Direction
from morselflow.expressions.ops.logic import AND, terms
from morselflow.expressions.tree import Expression, column
from morselflow.io.dataset import Dataset
from morselflow.io.sinks import Target
from morselflow.logical.node import LogicalNode, assignments, brief, types_of
from morselflow.source import within
from morselflow.types import Schema

Keep = Literal["first", "last", "any", "none"]


class JoinFilter(NamedTuple):
    """The values of one key on one side of a join. Rows of the other side that have none of them can go."""

    number: int
    side: int
    key: int
    label: str


@dataclass(frozen=True, eq=False, repr=False)
class Scan(LogicalNode):
    """Reads files. The predicate may use columns that are not among those that it gives."""

    title = "scan"
    dataset: Dataset
    columns: tuple[str, ...]
    predicate: Expression | None = None
    window: tuple[int, int | None] | None = None
    """The offset and the length of the only rows to read."""
    row_index: tuple[str, int] | None = None
    """The name and the first value of a column that numbers the files' rows, before any are dropped."""
    join_filters: tuple[tuple[str, JoinFilter], ...] = ()
    """Each with the column that it tests. A scan is free to ignore them."""

    def infer_schema(self) -> Schema:
        return {name: self.dataset.schema.get(name, types.INDEX) for name in self.columns}

    def describe(self) -> list[str]:
        files, stored = self.dataset.files, self.dataset.schema
        return [
            files[0].path.name + (f" and {len(files) - 1} more" if len(files) > 1 else ""),
            *(f"filter: {term}" for term in (terms(AND, self.predicate) if self.predicate else ())),
            *(f"join filter: {name} in {each.label}" for name, each in self.join_filters),
            *([f"slice: offset {self.window[0]}, length {self.window[1]}"] if self.window else []),
            *([f"row index: {self.row_index[0]}, from {self.row_index[1]}"] if self.row_index else []),
            f"project: {len(stored.keys() & self.columns)} of {len(stored)} columns",
            *self.dataset.detected(),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class TableScan(LogicalNode):
    """Reads a table that is already in memory."""

    title = "table"
    table: pa.Table
    columns: tuple[str, ...]

    def infer_schema(self) -> Schema:
        schema = self.table.schema
        return {name: types.type_of_field(schema.field(name)) for name in self.columns}

    def describe(self) -> list[str]:
        return [plantext.rows(self.table.num_rows), f"columns: {', '.join(self.columns) or 'none'}"]

    def signature(self) -> object:
        return id(self.table), self.columns


@dataclass(frozen=True, eq=False, repr=False)
class Select(LogicalNode):
    """With `keeps_height`, the result has the input's height. Otherwise its columns decide."""

    title = "select"
    columns: Mapping[str, Expression]
    keeps_height: bool

    def infer_schema(self) -> Schema:
        return types_of(self.columns)

    def describe(self) -> list[str]:
        return assignments(self.columns)


@dataclass(frozen=True, eq=False, repr=False)
class WithColumns(LogicalNode):
    """Adds or replaces columns, and keeps the others."""

    title = "with-columns"
    columns: Mapping[str, Expression]

    def infer_schema(self) -> Schema:
        return {**self.input.schema, **types_of(self.columns)}

    def describe(self) -> list[str]:
        return assignments(self.columns)


@dataclass(frozen=True, eq=False, repr=False)
class RowChooser(LogicalNode):
    """Moves rows, and can spare itself the work for the `dropped` columns, which only it reads."""

    dropped: frozenset[str]

    def infer_schema(self) -> Schema:
        schema = self.input.schema
        return {name: schema[name] for name in schema if name not in self.dropped} if self.dropped else schema


@dataclass(frozen=True, eq=False, repr=False)
class Filter(RowChooser):
    """Keeps the rows for which the predicate is true."""

    title = "filter"
    predicate: Expression

    def describe(self) -> list[str]:
        return [repr(term) for term in terms(AND, self.predicate)]

    def conditions(self) -> list[Expression]:
        """The terms of the predicate. Each has its steps, so that a rule can move it to another node."""
        return [
            term if term.source and term.source.origin else term.with_source(within(term.source, self.source))
            for term in terms(AND, self.predicate)
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Sort(RowChooser):
    """Always stable. With a `limit`, only that many rows are wanted."""

    title = "sort"
    keys: tuple[Expression, ...]
    directions: tuple[Direction, ...]
    limit: int | None = None

    def describe(self) -> list[str]:
        return sort_detail(self.keys, self.directions, self.limit)


def sort_detail(keys: Sequence[Expression], directions: Sequence[Direction], limit: int | None) -> list[str]:
    """The lines that describe a sort or a top-k."""
    shown = []
    for key, direction in zip(keys, directions, strict=True):
        descending = " descending" if direction.descending else ""
        nulls_last = " nulls last" if direction.nulls_last else ""
        shown.append(brief(key) + descending + nulls_last)
    return [f"by: {', '.join(shown)}", *([] if limit is None else [f"k: {limit}"])]


@dataclass(frozen=True, eq=False, repr=False)
class GroupBy(LogicalNode):
    """Every aggregate is a scalar. With `maintain_order`, groups come in the order of their first rows."""

    title = "group-by"
    keys: Mapping[str, Expression]
    aggregates: Mapping[str, Expression]
    maintain_order: bool

    def infer_schema(self) -> Schema:
        return types_of({**self.keys, **self.aggregates})

    def describe(self) -> list[str]:
        return group_by_detail(self.keys, self.aggregates, self.maintain_order)


def group_by_detail(
    keys: Mapping[str, Expression], aggregates: Mapping[str, Expression], maintain_order: bool
) -> list[str]:
    """The lines that describe a group-by."""
    key_lines = [f"keys: {', '.join(assignments(keys))}"] if keys else []
    return [*key_lines, *assignments(aggregates), *_order_detail(maintain_order)]


def _order_detail(maintain_order: bool) -> list[str]:
    return ["maintain_order: true"] if maintain_order else []


@dataclass(frozen=True, eq=False, repr=False)
class Distinct(LogicalNode):
    """Keeps one row for each value of the `subset`, or with `keep="none"` only the rows that have no twin."""

    title = "unique"
    subset: tuple[str, ...]
    keep: Keep
    maintain_order: bool

    def describe(self) -> list[str]:
        return [
            f"subset: {', '.join(self.subset)}",
            f"keep: {self.keep}",
            *_order_detail(self.maintain_order),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Slice(LogicalNode):
    """A negative offset counts from the end."""

    title = "slice"
    offset: int
    length: int | None

    def describe(self) -> list[str]:
        return slice_detail(self.offset, self.length)


def slice_detail(offset: int, length: int | None) -> list[str]:
    """The lines that describe a slice."""
    return [f"offset: {offset}", *([] if length is None else [f"length: {length}"])]


@dataclass(frozen=True, eq=False, repr=False)
class Union(LogicalNode):
    """Inputs of one schema, end to end or, without `maintain_order`, mixed in any way."""

    title = "union"
    maintain_order: bool


@dataclass(frozen=True, eq=False, repr=False)
class Sink(LogicalNode):
    """The root of every plan. With no `target` it collects the result."""

    title = "sink"
    target: Target | None = None
    maintain_order: bool = True
    adapted_from: str | None = None
    """The library that the query was written for, with its version, if that is not morselflow."""

    def describe(self) -> list[str]:
        return [self.target.label] if self.target else []


def project(node: LogicalNode, names: list[str]) -> LogicalNode:
    """Only these columns of a node, in this order."""
    if names == list(node.schema):
        return node
    columns = {name: column(name, types.column_type(node.schema, name)) for name in names}
    return Select((node,), columns, keeps_height=True, source=node.source)
