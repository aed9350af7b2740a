"""What a page is told of a query that runs or is paused, and what it may ask for. All of it is plain JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from planscope.capture.morselflow.preview import Preview
from planscope.debugging.breakpoints import Unit
from planscope.recording.model import Ports


class Condition(BaseModel):
    """A breakpoint as it was typed."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["rows", "phase", "node", "memory", "spill"]
    text: str = ""
    only: str | None = None
    """The one pipe whose rows to watch, or the one state of the node to stop at."""


class Order(BaseModel):
    """One thing that the page asks the debugger to do."""

    number: int
    """Counts a run's orders from 1."""
    action: Literal["pause", "resume", "finish", "cancel", "add", "remove"] | Unit
    condition: Condition | None = None


class ListedBreakpoint(BaseModel):
    """An entry in the page's list of breakpoints."""

    condition: Condition
    problem: str | None = None
    """Why it could not be set."""


class LiveMorsel(BaseModel):
    """A morsel that waits in a pipe of a paused query."""

    pipe: str
    morsel: int
    """Tells it from the others in its pipe, for as long as it stays there."""
    lane: int
    seq: int
    rows: int
    consume_token: bool
    stop_requested: bool
    preview: Preview | None


class Pause(BaseModel):
    """Where a query has stopped, and the morsels that are in its pipes."""

    number: int
    """Counts the run's stops."""
    reason: str
    message: str
    node: str | None
    pipe: str | None
    seq: int | None
    matches: Preview | None
    queued: list[LiveMorsel]


class LiveNode(BaseModel):
    """What one node holds at this moment, and how far it has come."""

    state: str | None
    held: int
    summary: str
    progress: tuple[int, int] | None


class Live(BaseModel):
    """The state of a query that runs or is paused."""

    has_started: bool = True
    """Not while the kernels are being compiled."""
    between_phases: bool
    ports: dict[str, Ports]
    nodes: dict[str, LiveNode]
    progress: float | None
    pausing: bool
    pause: Pause | None
    breakpoints: list[ListedBreakpoint]


class FailingRows(BaseModel):
    """The input rows on which a query failed."""

    caption: str
    rows: Preview
