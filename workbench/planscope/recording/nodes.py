"""The physical plan: its nodes with their figures, and the pipes between them."""

from typing import Literal

from pydantic import Field, PositiveInt

from planscope.recording.functions import FunctionUse
from planscope.recording.operators import FallbackCause, Operator, Other
from planscope.recording.part import Part
from planscope.recording.quantities import Quantities
from planscope.recording.sources import Source
from planscope.recording.urls import UserText

StyleName = Literal["in-memory-fallback", "memory-intensive", "generic"]


class Metrics(Part):
    """A node's totals, or what one phase added to them."""

    rows_in: int | None = None
    rows_out: int | None = None
    morsels_in: int | None = None
    morsels_out: int | None = None
    busy_ns: int | None = None
    """Elapsed time in the node's polls and state updates, waits for the GIL included."""
    cpu_ns: int | None = None
    """The same work, by the threads' own clocks."""
    peak_bytes: int | None = None
    """The most that the node held. In a phase's entry, the most that it held during that entry."""
    spilled_bytes: int | None = None
    read_back_bytes: int | None = None
    polls: int | None = None
    state_updates: int | None = None
    input_wait_ns: int | None = None
    """Time that the node's tasks waited for a morsel, summed over tasks."""
    output_wait_ns: int | None = None
    """Time that they waited for room downstream."""


class TableTraits(Part):
    """What a source reads from, before any filter or slice."""

    files: str | None = None
    """Equal for scans of the same files."""
    rows: int | None = None
    columns: int | None = None
    pieces: int | None = None
    """The parts of the files that are decoded one at a time, such as row groups."""


class KeyTraits(Part):
    """How often a join's keys repeat, in the morsels that it multiplied. A pair is for left and right."""

    keys: PositiveInt
    """The keys that were found in both inputs."""
    rows: tuple[int, int]
    """The rows that have those keys."""
    most: tuple[int, int]
    """The most rows that one key has."""
    pairs: int
    """The rows that they make together."""


class Traits(Part):
    """What a node says of itself for a program to read."""

    reads: list[UserText] | None = None
    """The columns that it looks at. It only carries the others."""
    python: list[UserText] | None = None
    """Its calls of the user's functions, such as `map_elements(parse)`."""
    table: TableTraits | None = None
    repeated_keys: KeyTraits | None = None
    can_spill: bool | None = None


class Node(Part):
    """One node of the physical plan."""

    id: str
    kind: str
    style: StyleName
    op: Operator = Field(default_factory=Other)
    steps: list[str] = Field(default_factory=list)
    """The ids of the steps that it came from."""
    fallback_causes: list[FallbackCause] = Field(default_factory=list)
    quantities: Quantities = Field(default_factory=Quantities)
    functions: list[FunctionUse] = Field(default_factory=list)
    """The Python functions that it called, if they were measured."""
    delegated: list[str] = Field(default_factory=list)
    """The calls in it that the engine left to the library of `Engine.adapted_from`, such as `scan_csv`."""
    warnings: list[UserText] = Field(default_factory=list)
    """What it warned of as it ran, such as values that a reader left out."""
    implementation: str | None = None
    """The class that it ran as, with its module."""
    detail: list[UserText] = Field(default_factory=list)
    reason: UserText | None = None
    """Why the node has its style, as a phrase that follows "it": "holds its build side"."""
    subject: UserText | None = None
    """A few words that tell the node from others of its kind: a scan's table, a join's keys."""
    source: Source | None = None
    other_sources: list[Source] = Field(default_factory=list)
    """The other lines whose expressions it evaluates, such as a filter's that was pushed into a scan."""
    columns: dict[UserText, UserText] | None = None
    """The name and type of each column that the node sends."""
    facts: dict[str, UserText] = Field(default_factory=dict)
    """What the node found out or decided as it ran, such as its build side."""
    inferred_facts: list[str] = Field(default_factory=list)
    """The names of the facts that the engine did not report."""
    label: UserText | None = None
    """The engine's own text for the node, if `detail` is a translation of it."""
    traits: Traits = Field(default_factory=Traits)
    metrics: Metrics = Field(default_factory=Metrics)

    @property
    def family(self) -> str:
        """Its kind without the options in brackets, as `multi-scan`."""
        return self.kind.partition("[")[0]


class Pipe(Part):
    """Joins an output port of one node to an input port of another."""

    id: str
    sender: str
    send_port: int
    receiver: str
    recv_port: int
    rows: int | None = None
    morsels: int | None = None
