"""The parts of a Recording. What is not known is None, never 0 and never a guess.

Times are in nanoseconds from the start of the run.
"""

import os
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, PrivateAttr

from morselflow.dot import DotNode, plan_digraph
from morselflow.style import Style
from planscope.files import replacing

StyleName = Literal["in-memory-fallback", "memory-intensive", "generic"]
Status = Literal["ok", "error", "cancelled", "killed", "not-run", "incomplete"]
PortState = Literal["blocked", "ready", "done"]
Link = Literal["serial", "parallel", "linearizer", "distributor"]


class Part(BaseModel):
    # Keys that a later release adds survive a load and a save.
    model_config = ConfigDict(extra="allow")


class Engine(Part):
    name: str
    version: str | None = None
    threads: int | None = None
    lanes: int | None = None
    morsel_rows: int | None = None


class Source(Part):
    """The line of the user's code that made a node."""

    file: str
    line: int


class Outcome(Part):
    status: Status
    message: str | None = None
    node: str | None = None
    """The node that failed."""
    updating: str | None = None
    """The node whose state update the run ended in."""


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
    polls: int | None = None
    state_updates: int | None = None
    input_wait_ns: int | None = None
    """Time that the node's tasks waited for a morsel, summed over tasks."""
    output_wait_ns: int | None = None
    """Time that they waited for room downstream."""


class Node(Part):
    id: str
    kind: str
    style: StyleName
    detail: list[str] = []
    reason: str | None = None
    """Why the node has its style, as a phrase that follows "it": "holds its build side"."""
    subject: str | None = None
    """A few words that tell the node from others of its kind: a scan's table, a join's keys."""
    source: Source | None = None
    columns: dict[str, str] | None = None
    """The name and type of each column that the node sends."""
    facts: dict[str, str] = {}
    """What the node found out or decided as it ran, such as its build side."""
    metrics: Metrics = Metrics()


class Pipe(Part):
    id: str
    sender: str
    send_port: int
    receiver: str
    recv_port: int
    rows: int | None = None
    morsels: int | None = None


class Ports(Part):
    send: PortState
    recv: PortState


class Flow(Part):
    """What one pipe carried in one phase, and how its ends were joined."""

    link: Link | None = None
    rows: int | None = None
    morsels: int | None = None


class Phase(Part):
    """A fixpoint of state updates and the phase that it led to."""

    update_start_ns: int | None = None
    start_ns: int | None = None
    end_ns: int | None = None
    inferred: bool = False
    running: list[str]
    ports: dict[str, Ports]
    states: dict[str, str] = {}
    metrics: dict[str, Metrics] = {}
    runnable: list[str] | None = None
    """The pipeline blockers that could have run."""
    blockers: list[str] | None = None
    """Those that were chosen. `running` is these and all that feeds them."""
    flows: dict[str, Flow] = {}


class MemorySample(Part):
    t_ns: int
    rss: int | None = None
    by_node: dict[str, int] | None = None


class Recording(Part):
    """One run of one query: its plan, the port states of every phase, and each node's metrics."""

    format: Literal["planscope-recording"] = "planscope-recording"
    version: Literal[1] = 1
    name: str | None = None
    tpch_scale: float | None = None
    """The scale of the gallery's data, if the query read it."""
    engine: Engine
    outcome: Outcome
    wall_ns: int | None = None
    nodes: list[Node]
    pipes: list[Pipe]
    phases: list[Phase] = []
    memory: list[MemorySample] = []

    _result: Any = PrivateAttr(default=None)

    @property
    def result(self) -> Any:
        """The query's DataFrame, or a list of them for a list of queries. It is not saved."""
        return self._result

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recording as JSON, without the result. `planscope.load` reads it back."""
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json() + "\n", encoding="utf-8")

    def to_dot(self) -> str:
        """The plan as DOT, in the three colours and with a legend."""
        # Ids in a loaded file are anyone's text, and DOT gives meaning to colons and brackets in a name.
        names = {
            node.id: node.id if node.id.isascii() and node.id.isalnum() else f"node_{index}"
            for index, node in enumerate(self.nodes)
        }
        nodes = (DotNode(names[node.id], node.kind, Style(node.style), node.detail) for node in self.nodes)
        place = {id: index for index, id in enumerate(names)}
        pipes = sorted(self.pipes, key=lambda pipe: (place[pipe.receiver], pipe.recv_port))
        dot: str = plan_digraph(nodes, [(names[pipe.sender], names[pipe.receiver]) for pipe in pipes]).source
        return dot
