"""The compute node: the contract between the runtime and everything in `morselflow.nodes`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import StrEnum

from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.metrics import NodeMetrics
from morselflow.runtime.pipe import RecvPort, SendPort
from morselflow.runtime.ports import Ports
from morselflow.runtime.report import Report
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style

Inputs = Sequence[RecvPort | None]
Outputs = Sequence[SendPort | None]
"""A port is None if its pipe is not part of this phase."""


class Stage(StrEnum):
    """The stage of a stateful node, such as building or probing."""

    SAMPLING = "sampling"
    BUILDING = "building"
    PROBING = "probing"
    COLLECTING = "collecting"
    EMITTING = "emitting"
    DONE = "done"


class ComputeNode(ABC):
    """One operator of a running query. It reports its port states between phases, and runs tasks in them."""

    name: str
    """The node's kind, spelt as Polars spells it."""
    style = Style.GENERIC
    reason = "holds only the morsels that it is working on"
    """Why it has that style, as a phrase that follows "it"."""
    can_spill = False
    """Whether it keeps to the memory limit, by letting the frames that it holds go to disk."""

    def __init__(self) -> None:
        self.metrics = NodeMetrics()
        self.memory = MemoryAccount(can_spill=self.can_spill)
        self.report = Report()

    @property
    def stage(self) -> Stage | None:
        """The name of the state that it is in. A node that only passes rows through has none."""
        return None

    @abstractmethod
    def update_state(self, recv: Ports, send: Ports, execution: ExecutionState) -> None:
        """The lists arrive holding the far end of each pipe. Overwrite them with this node's own ends.

        Look at the outputs first, and make every transition that is possible now: a node is not called
        again for its own change. An output must be Ready when there is something to send, whether or not
        its receiver is, because a join waits for both its inputs to be Ready before it accepts either.
        """

    @abstractmethod
    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        """Open each port that is not None, as serial or parallel, and start this phase's tasks."""

    def is_memory_intensive_pipeline_blocker(self) -> bool:
        """Whether to avoid running it beside other such nodes. This is independent of its style."""
        return False

    def commit(self) -> None:  # noqa: B027
        """Called once the whole query has succeeded. Only now may a sink replace an older file."""

    def abandon(self) -> None:  # noqa: B027
        """Drop all data, at the query's end. After an error, a traceback may keep the node alive for long."""

    def close(self) -> None:  # noqa: B027
        """Called when the query ends, in whatever way. Let go of anything outside the process."""

    def progress(self) -> tuple[int, int] | None:
        """For a source: the rows that it has read and passed on or dropped, and the rows that there are."""
        return None

    def __str__(self) -> str:
        return self.name
