"""The Recording, and under one name all the parts that it is made of.

What is not known is None, never 0 and never a guess. Times are in nanoseconds from the start of the run.
"""

from typing import Any, Literal

from pydantic import Field, PrivateAttr

from planscope.recording.audits import Audit
from planscope.recording.digests import Digest
from planscope.recording.jobs import Job
from planscope.recording.kept import Kept
from planscope.recording.nodes import KeyTraits, Metrics, Node, Pipe, StyleName, TableTraits, Traits
from planscope.recording.operators import Side
from planscope.recording.optimization import Optimization, RuleStep
from planscope.recording.part import Part
from planscope.recording.phases import BlockerChoice, Flow, Link, Phase, Ports, PortState, Update
from planscope.recording.sources import Caller, CodeLine, Ignore, Source, Step
from planscope.recording.suspects import Suspect
from planscope.recording.timeline import MemorySample, Span, Thinning
from planscope.recording.urls import UserText

__all__ = [
    "BlockerChoice",
    "Caller",
    "CodeLine",
    "Engine",
    "Flow",
    "KeyTraits",
    "Link",
    "MemorySample",
    "Metrics",
    "Node",
    "Optimization",
    "Outcome",
    "Part",
    "Phase",
    "Pipe",
    "PortState",
    "Ports",
    "Recording",
    "Reported",
    "RuleStep",
    "Side",
    "Source",
    "Span",
    "Status",
    "Step",
    "StyleName",
    "Suspect",
    "TableTraits",
    "Thinning",
    "Traits",
    "Update",
    "frames_of",
    "phase_count",
]

Status = Literal["ok", "error", "cancelled", "killed", "not-run", "incomplete"]
Reported = Literal[
    "rows", "pipe-rows", "busy-time", "node-memory", "process-memory", "spilling", "phases", "steps"
]


class Engine(Part):
    """The engine that ran the query, its settings, and what it can do."""

    name: str
    version: str | None = None
    adapted_from: str | None = None
    """The library that the query was written for, such as `Polars 2.2.0`, if it is not this engine.

    Every figure is still this engine's.
    """
    threads: int | None = None
    lanes: int | None = None
    morsel_rows: int | None = None
    memory_limit: int | None = None
    """The bytes at which the query starts to spill."""
    how_to_spill: str | None = None
    """A sentence of advice, if this engine can be told to spill sooner."""
    falls_back_on: list[str] = Field(default_factory=list)
    """What fixes use, and this version does not stream."""
    lacks: list[str] = Field(default_factory=list)
    """Methods that fixes use, and that this engine does not have."""
    reports: list[Reported] = Field(default_factory=list)
    """The kinds of figure that it gives for a run."""


class Outcome(Part):
    """How the run ended."""

    status: Status
    message: UserText | None = None
    node: str | None = None
    """The node that failed."""
    step: str | None = None
    source: Source | None = None
    """The step that an error of Polars' came from, and its place, where that can be told."""
    updating: str | None = None
    """The node whose state update the run ended in."""
    last_seen: str | None = None
    """For a run whose end was not observed: a node that was at work when it last reported."""
    inferred: bool = False
    """Whether `node` or `last_seen` is the first of the `suspects`, and was not reported."""
    suspects: list[Suspect] = Field(default_factory=list)
    """What filled memory, the likeliest first. There are two if the evidence fits both."""
    signal: str | None = None
    """The one that ended the process, such as `SIGTERM`, unless planscope sent it."""
    memory_allowed: int | None = None
    """The bytes that a killed process could have: its `--max-memory`, its container's or the machine's."""


class Recording(Part):
    """One run of one query: its plan, the port states of every phase, and each node's metrics."""

    format: Literal["planscope-recording"] = "planscope-recording"
    version: Literal[2] = 2
    holds_data: bool = False
    """Whether the user's data is in it: rows under `kept`, `digests`, or an audit's sample keys."""
    name: UserText | None = None
    tpch_scale: float | None = None
    """The scale of the gallery's data, if the query read it."""
    engine: Engine
    outcome: Outcome
    source: Source | None = None
    """The line that ran the query, as by calling `collect`."""
    job: Job | None = None
    """Its place in the run of a script, if `planscope record` made it."""
    notes: list[UserText] = Field(default_factory=list)
    """What is missing from the recording, and why."""
    wall_ns: int | None = None
    paused_ns: int | None = None
    """How long a debugger held the run still. That is left out of every other time."""
    steps: list[Step] = Field(default_factory=list)
    """The query as it was written. A step's inputs come before it."""
    audit: Audit | None = None
    """If the query was audited. The counts are in its steps."""
    generated_names: list[UserText] = Field(default_factory=list)
    """Columns that the engine named after a value or after the query's text, which may hold literals."""
    nodes: list[Node]
    pipes: list[Pipe]
    phases: list[Phase] = Field(default_factory=list)
    memory: list[MemorySample] = Field(default_factory=list)
    spans: list[Span] | None = None
    thinned: Thinning = Field(default_factory=Thinning)
    optimizer: Optimization | None = None
    code: list[CodeLine] = Field(default_factory=list)
    """The user's lines that made nodes, except those that spell out a table's rows."""
    ignores: list[Ignore] = Field(default_factory=list)
    file_digests: dict[UserText, str] = Field(default_factory=dict)
    """A hash of each file that a step was written in, so that no fix edits one that has changed."""
    kept: Kept | None = None
    digests: list[Digest] | None = None
    """One for each result of the query, if they were asked for."""

    _result: Any = PrivateAttr(default=None)

    @property
    def result(self) -> Any:
        """The query's DataFrame, or a list of them for a list of queries. It is not saved."""
        return self._result


def phase_count(recording: Recording) -> int:
    """The entry that a finished run ends with is not a phase: nothing runs in it."""
    return sum(bool(phase.running) for phase in recording.phases)


def frames_of(recording: Recording) -> list[Any]:
    """Its result as a list, whether that is of one query, of several or of none."""
    result = recording.result
    return [] if result is None else result if isinstance(result, list) else [result]


def keep_digests(recording: Recording, digests: list[Digest] | None) -> None:
    """Put them in the recording, which then says that it holds data."""
    if digests:
        recording.digests, recording.holds_data = digests, True
