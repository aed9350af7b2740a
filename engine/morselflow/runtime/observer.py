"""How the engine reports a run, without knowing who listens."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from morselflow.runtime.executor import Poll
from morselflow.runtime.graph import GraphNode
from morselflow.runtime.morsel import Morsel
from morselflow.runtime.ports import Pipe, Ports


class Ends(NamedTuple):
    """States at a node's input pipes and at its output pipes."""

    recv: Ports
    send: Ports


class Choice(StrEnum):
    """Why one blocker that fills a large buffer was chosen over the others."""

    CONSUMER_READY = "consumer-ready"
    MORE_OUTPUTS = "more-outputs"
    CREATED_LAST = "created-last"


class PhasePlan(NamedTuple):
    """What runs in one phase."""

    runnable: Sequence[GraphNode]
    """The pipeline blockers that could run."""
    expensive: Sequence[GraphNode]
    """Those of them that fill large buffers."""
    chosen: Sequence[GraphNode]
    running: Sequence[GraphNode]
    """The chosen blockers and all that feeds them."""
    pipes: Sequence[Pipe]
    choice: Choice | None
    """None if no blocker was passed over."""


class Observer:
    """Each method is called as its event happens, and does nothing unless overridden.

    `task_polled` and the morsel methods are called on the executor's threads, the others on the query's.
    """

    def fixpoint_started(self) -> None:
        """The state updates before a phase are about to begin."""

    def node_updated(self, node: GraphNode, far: Ends, own: Ends, elapsed_ns: int) -> None:
        """A node was shown the `far` ends of its pipes, and has replied with its `own`."""

    def phase_started(self, phase: PhasePlan) -> None:
        """The fixpoint and its subphase tasks are over. If nothing is running, so is the query."""

    def phase_ended(self) -> None:
        """All the tasks of the phase have returned."""

    def task_polled(self, poll: Poll) -> None:
        """A thread has run a task up to its next wait."""

    def morsel_sent(self, pipe: Pipe, lane: int, morsel: Morsel) -> None:
        """A morsel is entering a pipe, on one of its sender's lanes."""

    def morsel_received(self, pipe: Pipe, lane: int, morsel: Morsel) -> None:
        """A morsel has left a pipe, on one of its receiver's lanes."""
