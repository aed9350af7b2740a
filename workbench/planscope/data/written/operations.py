"""The operations of a query, before any optimizer has moved them. One step makes one or several."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from planscope.data.written.terms import Term

Frame: TypeAlias = Any
"""A LazyFrame of the query's engine."""


@dataclass(eq=False, repr=False, kw_only=True)
class Operation:
    """It is equal only to itself."""

    step: str | None
    """The id of its step in the recording. None if the call that made it was not traced."""
    inputs: Sequence[Operation]
    make_frame: Callable[[], Frame]
    schema: Mapping[str, str]
    """The type of each column of its output, as text."""
    native: Any
    """The engine's own node."""
    apply: Callable[[Sequence[Frame]], Frame]
    """The same operation on other frames, one for each input.

    A frame may have more columns than the input that it stands for. The operation does not see those, and
    they come out beside their rows wherever a row of the output is made of one row of that input.
    """

    @cached_property
    def frame(self) -> Frame:
        """The query up to here."""
        return self.make_frame()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.step or 'no step'}>"


@dataclass(eq=False, repr=False, kw_only=True)
class Scan(Operation):
    """Reads files, or a table in memory."""

    name: str | None
    """The first file's name. None for a table in memory."""
    table: object = None
    """What it reads, if other scans may read the very same, as when SQL names a table twice."""


@dataclass(eq=False, repr=False, kw_only=True)
class Filter(Operation):
    """Keeps the rows for which every condition is true."""

    conditions: Sequence[Term]


@dataclass(eq=False, repr=False, kw_only=True)
class Project(Operation):
    """Computes, renames or drops columns."""

    columns: Mapping[str, Term]
    """All those of its output, including the ones that it only passes on."""
    keeps_rows: bool
    """Whether each row of the input gives one row, in its place. That is not so for `select(col.sum())`."""


@dataclass(eq=False, repr=False, kw_only=True)
class Join(Operation):
    """Pairs the rows of two inputs. Its pairs of things have the left input's first."""

    how: str
    """`inner`, `left`, `right`, `full`, `semi`, `anti`, `cross` or `asof`."""
    keys: tuple[Sequence[Term], Sequence[Term]]
    """They must be equal, but for the first of an as-of join, which must be near."""
    columns: tuple[Mapping[str, str], Mapping[str, str]]
    """For each column that a side gives to the output, its name in that side."""
    nulls_equal: bool = False
    conditions: Sequence[Term] = ()
    """What else a pair must meet, in terms of the output's columns."""
    validation: str | None = None
    """Such as `m:1`."""
    ordered_side: int | None = None
    """The input whose order the output keeps."""
    written_as: str | None = None
    """The `how` that the user wrote. SQL makes some outer joins of an inner one, and adds joins of its own
    for subqueries. Those have None."""


@dataclass(eq=False, repr=False, kw_only=True)
class Aggregate(Operation):
    """Gives a row for each group. With no keys, all rows are one group."""

    keys: Mapping[str, Term]
    aggregates: Mapping[str, Term]
    has_windows: bool = False
    """Whether it also groups by windows of time, so that a row can be in several groups."""
    keeps_order: bool = False
    """Whether the groups come in the order of their first rows."""
    listing: Callable[[Frame, Sequence[str]], Frame]
    """The same operation on another frame, with a list for each group of each of these extra columns."""


@dataclass(eq=False, repr=False, kw_only=True)
class Unique(Operation):
    """Keeps one row for each value of the subset."""

    subset: Sequence[str]
    keep: str
    """`first`, `last`, `any` or `none`."""
    keeps_order: bool


@dataclass(eq=False, repr=False, kw_only=True)
class Sort(Operation):
    """Orders the rows."""

    keys: Sequence[Term]
    keeps_ties: bool = False
    """Whether the query asks that rows which tie stay in their order."""


@dataclass(eq=False, repr=False, kw_only=True)
class Slice(Operation):
    """Keeps the rows at some positions. A negative offset counts from the end."""

    offset: int
    length: int | None


@dataclass(eq=False, repr=False, kw_only=True)
class Union(Operation):
    """The rows of all its inputs. A column that an input lacks is null in its rows."""


@dataclass(eq=False, repr=False, kw_only=True)
class Explode(Operation):
    """Gives a row for each item of the lists in these columns."""

    columns: Sequence[str]
    numbering: Callable[[Frame, str], Frame]
    """As `apply`, with one more column, of this name, that tells the items of a list apart."""


@dataclass(eq=False, repr=False, kw_only=True)
class Unpivot(Operation):
    """Gives a row for each of the columns `on`."""

    index: Sequence[str]
    on: Sequence[str]


@dataclass(eq=False, repr=False, kw_only=True)
class Opaque(Operation):
    """Any other operation, such as a function of the user's on whole frames."""

    name: str


@dataclass(eq=False, repr=False, kw_only=True)
class WrittenQuery:
    """One query, or several that run as one graph. It has no sinks, so that running a part writes nothing."""

    engine: Any
    """The module that has `col`, `lit`, `concat` and `collect_all`."""
    operations: Sequence[Operation]
    """Each comes after its inputs."""
    outputs: Sequence[Operation]
    """The last operation of each query."""
    operation_of: Callable[[Frame], Operation | None]
    """The operation that ends a frame which the query was built from, or None if it is no part of it."""
    collect: Callable[[Sequence[Frame]], list[Any]]
    """Run frames as one streaming graph, which no `watch` records, and return their DataFrames."""
    methods: Mapping[str, str] = field(default_factory=dict)
    """What the user called, by the id of the step."""
    sources: Mapping[str, Any] = field(default_factory=dict)
    """The recording's `Source` of each step that has one."""


def terms_of(operation: Operation) -> list[Term]:
    """All that it evaluates."""
    match operation:
        case Project():
            return list(operation.columns.values())
        case Filter():
            return list(operation.conditions)
        case Join():
            return [*operation.keys[0], *operation.keys[1], *operation.conditions]
        case Aggregate():
            return [*operation.keys.values(), *operation.aggregates.values()]
        case Sort():
            return list(operation.keys)
    return []
