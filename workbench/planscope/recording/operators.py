"""What a node does, for a program to read. Every engine's nodes are described by these types."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from planscope.recording.expressions import Assignments, Expression
from planscope.recording.part import Part
from planscope.recording.urls import UserText

Side = Literal["left", "right"]
JoinType = Literal["inner", "left", "right", "full", "semi", "anti", "cross", "asof"]
Validation = Literal["m:1", "1:m", "1:1"]
Keep = Literal["first", "last", "any", "none"]


class Slice(Part):
    """A negative offset counts from the end."""

    offset: int | None = None
    length: int | None = None


class Scan(Part):
    """Reads files, or a table that is already in memory."""

    type: Literal["scan"] = "scan"
    format: str | None = None
    """Such as `parquet` or `csv`. It is `memory` for a table, and `python` for a source of the user's."""
    table: UserText | None = None
    """What a person would call the files."""
    filters: list[Expression] = Field(default_factory=list)
    """The conditions that were pushed into it. A row must meet them all."""
    slice: Slice | None = None
    row_index: UserText | None = None
    detected: list[UserText] = Field(default_factory=list)
    """What the reader found out about the files, such as their separator, for people."""


class Filter(Part):
    """Keeps the rows that meet all the conditions."""

    type: Literal["filter"] = "filter"
    conditions: list[Expression] = Field(default_factory=list)
    is_internal: bool = False
    """Whether the engine added it of its own accord, as Polars does to help a top-k."""


class Project(Part):
    """Computes columns."""

    type: Literal["project"] = "project"
    columns: Assignments = Field(default_factory=dict)
    keeps_others: bool = False
    """Whether the input's other columns pass through."""
    is_elementwise: bool = True
    """False if a value depends on other rows than its own, as those of `cum_sum` and `rank` do."""


class TimeWindows(Part):
    """The windows of `group_by_dynamic`, or of `rolling`, which have no `every`."""

    index: UserText | None = None
    every: str | None = None
    period: str | None = None
    is_plain: bool | None = None
    """Whether `group_by_dynamic` has its default offset, `closed`, `label`, `start_by` and boundaries."""


class Aggregate(Part):
    """Gives a row for each group. With no keys, all rows are one group."""

    type: Literal["aggregate"] = "aggregate"
    keys: Assignments = Field(default_factory=dict)
    aggregates: Assignments = Field(default_factory=dict)
    maintain_order: bool | None = None
    time_windows: TimeWindows | None = None


class JoinKey(Part):
    """Two rows match if `left <comparison> right` holds for every key."""

    left: Expression
    right: Expression
    comparison: Literal["==", "<", "<=", ">", ">=", "nearest"] | None = "=="
    """`nearest` marks the ordered key of an as-of join."""


class Join(Part):
    """Pairs the rows of two inputs."""

    type: Literal["join"] = "join"
    how: JoinType | None = None
    keys: list[JoinKey] = Field(default_factory=list)
    filters: list[Expression] = Field(default_factory=list)
    """Further conditions on a pair."""
    maintain_order: bool | None = None
    validation: Validation | None = None
    has_other_options: bool | None = False
    """Whether it is known to have an option that is not above, such as `suffix`. None if it may have."""


class SortKey(Part):
    """One key of a sort, with its direction."""

    expression: Expression
    descending: bool | None = None
    nulls_last: bool | None = None


class Sort(Part):
    """Orders rows. With a `slice` it is a top-k, which keeps only those."""

    type: Literal["sort"] = "sort"
    keys: list[SortKey] = Field(default_factory=list)
    slice: Slice | None = None


class Window(Part):
    """Adds columns that are computed partition by partition."""

    type: Literal["window"] = "window"
    columns: Assignments = Field(default_factory=dict)
    partition_by: list[Expression] = Field(default_factory=list)


class Function(Part):
    """Hands whole rows to a function of the user's."""

    type: Literal["function"] = "function"
    method: Literal["map_batches", "map_groups"] = "map_batches"
    name: UserText | None = None
    keys: list[Expression] = Field(default_factory=list)


class Sink(Part):
    """Ends a query."""

    type: Literal["sink"] = "sink"
    format: str | None = None
    """Such as `parquet`. It is `memory` for a result that is collected, and `callback` for a function."""


class Other(Part):
    """Any other node. Each operation sets only the fields that it has."""

    type: Literal["other"] = "other"
    operation: (
        Literal[
            "slice",
            "union",
            "zip",
            "multiplexer",
            "merge-sorted",
            "check-sorted",
            "reverse",
            "explode",
            "unpivot",
            "unique",
            "count",
            "recursion",
            "whole-query",
        ]
        | None
    ) = None
    columns: list[UserText] = Field(default_factory=list)
    """Those that it works on, such as the ones that it explodes, or the subset of `unique`."""
    slice: Slice | None = None
    keep: Keep | None = None
    maintain_order: bool | None = None


Operator: TypeAlias = Annotated[
    Scan | Filter | Project | Aggregate | Join | Sort | Window | Function | Sink | Other,
    Field(discriminator="type"),
]


class FallbackCause(Part):
    """One reason why a red node does not stream."""

    type: Literal[
        "whole-column",
        "whole-group",
        "python-function",
        "unknown-schema",
        "join-validation",
        "keep-last",
        "sorted-within-groups",
        "no-streaming-node",
        "delegated",
    ]
    expression: Expression | None = None
    """The part that causes it, if it is a part of an expression."""
    polars_streams: bool = False
    """Whether it is a gap of morselflow's alone."""


def expressions_of(op: Operator) -> list[Expression]:
    """All that the operator evaluates."""
    match op:
        case Scan():
            return op.filters
        case Filter():
            return op.conditions
        case Project() | Window():
            return [*op.columns.values()]
        case Aggregate():
            return [*op.keys.values(), *op.aggregates.values()]
        case Join():
            return [*(side for key in op.keys for side in (key.left, key.right)), *op.filters]
        case Sort():
            return [key.expression for key in op.keys]
        case Function():
            return op.keys
    return []
