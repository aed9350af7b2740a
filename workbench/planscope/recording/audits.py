"""What an audit has counted. It describes the query as it was written, before any filter was moved."""

from typing import Literal

from pydantic import Field

from planscope.recording.operators import JoinType
from planscope.recording.part import Part
from planscope.recording.urls import UserText

NearMiss = Literal["any", "case", "spaces", "leading-zeros", "time-of-day"]


class Audit(Part):
    """What the audit itself took."""

    wall_ns: int
    passes: int
    """How many times it ran queries."""
    failed: int = 0
    """The checks that ended in an error. What they would have counted is missing."""


class Loss(Part):
    """Rows that an inner join drops, though the other side looks like a lookup table for them."""

    null_keys: int
    missing: int


class Overcount(Part):
    """A later sum, mean or count that reads only a side whose rows the join has repeated."""

    step: str
    column: UserText
    function: Literal["sum", "mean", "count"]
    rows: int
    """Those that it takes more than once within a group."""


class KeySamples(Part):
    """Values of the data, as text. They are kept only with `keep_rows`."""

    unmatched: list[UserText]
    repeated: list[UserText]


class JoinSide(Part):
    """How the rows of one input fared."""

    rows: int
    null_keys: int
    unmatched: int
    """The rows that met no row, those with null keys included."""
    repeated: int
    """The rows that met more than one."""
    keys: list[UserText] = Field(default_factory=list)
    """The columns that its keys are made of."""
    matched_keys: int | None = None
    """The distinct keys that both sides have. None if more than equal keys decides what matches."""
    duplicate_keys: int | None = None
    """Those of them that several rows of this side have."""
    near_misses: dict[NearMiss, int] = Field(default_factory=dict)
    """The unmatched rows that would match but for that difference, or under `any`, but for them all."""
    lost: Loss | None = None
    multiplied: int | None = None
    """The rows that met duplicates in a lookup table, and that no later step makes single again."""
    overcounts: list[Overcount] = Field(default_factory=list)
    samples: KeySamples | None = None


class JoinCounts(Part):
    """Both sides of a join."""

    how: JoinType | None = None
    pairs: int | None = None
    """Of a left and a right row that match."""
    nulls_equal: bool = False
    left: JoinSide
    right: JoinSide


class TypeChange(Part):
    """A column's types on either side of a step."""

    before: UserText
    after: UserText


class ColumnChanges(Part):
    """How a step's columns differ from those of its first input."""

    added: dict[UserText, UserText] = Field(default_factory=dict)
    """Each with its type."""
    removed: list[UserText] = Field(default_factory=list)
    retyped: dict[UserText, TypeChange] = Field(default_factory=dict)


class Conversion(Part):
    """A lenient cast or parse that has turned values into nulls."""

    column: UserText | None = None
    """The one that it goes into. None in a condition or a join's key."""
    reads: list[UserText]
    function: str
    values: int
    """Those that it was given, without nulls."""
    failed: int
    blank: int = 0
    """Those of the failed that were empty text, or only spaces."""
    is_handled: bool = False
    """Whether a later step tests for those nulls, or falls back on another column."""


class NullDrop(Part):
    """Rows that a filter drops only because a condition that names unwanted values is null."""

    test: Literal["!=", "not", "not-in", "not-in-subquery"]
    columns: list[UserText]
    rows: int


class RowChoice(Part):
    """Keys whose rows differ, of which a step keeps one with no order to go by."""

    function: Literal["unique", "first", "last"]
    keys: list[UserText]
    columns: list[UserText]
    """Those in which the rows differ, of the ones that the query goes on to use."""
    groups: int
    rows: int
    is_sorted: bool = False
    """Whether the rows have an order, which the step is free to ignore."""
    ties_in: list[UserText] = Field(default_factory=list)
    """The columns of a sort that the step does follow. The rows are those that tie with the one it keeps."""
