"""Nodes that go through states, such as collecting and then emitting, and the states that they share.

Each state is an object that owns the data of that state. A transition hands the data over to the next state.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, Protocol, TypeVar

from morselflow.nodes.base.streaming import finish
from morselflow.nodes.buffers.outbox import Outbox
from morselflow.runtime.node import ComputeNode, Inputs, Outputs, Stage
from morselflow.runtime.ports import DONE, READY, Ports
from morselflow.runtime.state import ExecutionState


class StatefulNode(ComputeNode):
    """Holds one state, which answers the runtime for it. A subclass sets the first in its constructor.

    States: those of its subclass. From any of them it goes to `Done` once no consumer wants more.
    """

    state: "State"

    @property
    def stage(self) -> Stage | None:
        return self.state.stage

    def is_memory_intensive_pipeline_blocker(self) -> bool:
        return self.state.is_expensive_blocker

    def update_state(self, recv: Ports, send: Ports, execution: ExecutionState) -> None:
        if send and not isinstance(self.state, Done) and send.count(DONE) == len(send):
            self._enter(Done(), execution)
        # The node is not called again for its own change, so it makes every transition that it can.
        while (following := self.state.advance(recv, execution)) is not self.state:
            self._enter(following, execution)
        self.state.set_ports(recv, send)

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        self.state.spawn(inputs, outputs, execution)

    def abandon(self) -> None:
        self.drop_data()
        self.state = Abandoned(self.stage)

    def drop_data(self) -> None:
        """Let go of all that the node holds. It may be called more than once."""
        self.state.discard()
        self.memory.release_all()

    def _enter(self, following: "State", execution: ExecutionState) -> None:
        if isinstance(following, Done):
            self.drop_data()
        self.state = following
        if isinstance(following, HeavyTransition):
            execution.spawn_subphase_task(self, self._complete(following, execution))

    async def _complete(self, transition: "HeavyTransition", execution: ExecutionState) -> None:
        if self.state is transition:  # A later update of the same fixpoint may have moved the node on.
            with execution.memory.measuring(self.memory):
                following = await transition.run(execution)
            self._enter(following, execution)
            self.memory.claimed = 0


class State(ABC):
    """One state of a node, with the data that the node holds in it."""

    stage: Stage | None = None
    """What a recording calls it. A state in which rows only pass through has no name."""
    is_expensive_blocker = False
    """Whether it may fill a large buffer, so that it should not run beside another such node."""

    def advance(self, recv: Ports, execution: ExecutionState) -> "State":
        """The next state, given what the inputs' senders report, or this one if it is not over."""
        return self

    @abstractmethod
    def set_ports(self, recv: Ports, send: Ports) -> None:
        """The lists arrive holding the far end of each pipe. Overwrite them with the node's own ends."""

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        """Start the tasks of one phase."""
        raise AssertionError(f"a node is never part of a phase in the state {type(self).__name__}")

    def discard(self) -> None:  # noqa: B027
        """Empty its buffers. Dropping the state is not enough, since a traceback may still refer to them."""


class Starting(State):
    """Holds nothing. It ends in the node's first state update, where `start` makes the next state."""

    def __init__(self, start: Callable[[ExecutionState], State]) -> None:
        self._start = start

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        return self._start(execution)

    def set_ports(self, recv: Ports, send: Ports) -> None:
        raise AssertionError("a node has left this state by the time that it replies")


class HeavyTransition(State):
    """A state that lasts only while a subphase task works out the next, such as by making a hash table.

    That is done before the next phase begins, so it shows the stage and the ports of the state to come.
    """

    @abstractmethod
    async def run(self, execution: ExecutionState) -> State:
        """Do the work, on all threads, and return the next state."""


class Buffer(Protocol):
    """Anything in which a state keeps rows."""

    def clear(self) -> None:
        """Drop the rows."""


B = TypeVar("B", bound=Buffer)


class MakingResult(HeavyTransition, Generic[B]):
    """Holds all that the node has collected, until `work` has turned it into the rows to emit."""

    stage = Stage.EMITTING

    def __init__(
        self,
        node: ComputeNode,
        collected: Sequence[B],
        work: Callable[[Sequence[B], ExecutionState], Awaitable[Outbox]],
    ) -> None:
        self._node, self._collected, self._work = node, collected, work

    def set_ports(self, recv: Ports, send: Ports) -> None:
        send[0] = READY

    async def run(self, execution: ExecutionState) -> State:
        return Emitting(self._node, await self._work(self._collected, execution))

    def discard(self) -> None:
        for buffer in self._collected:
            buffer.clear()


class Emitting(State):
    """Holds the rows that are left to send, and serves them as a source does. Every input is Done."""

    stage = Stage.EMITTING

    def __init__(self, node: ComputeNode, outbox: Outbox) -> None:
        self._node, self._outbox = node, outbox

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        return self if self._outbox else Done()

    def set_ports(self, recv: Ports, send: Ports) -> None:
        send[0] = READY

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        assert outputs[0] is not None
        self._outbox.spawn(self._node, outputs[0], execution)

    def discard(self) -> None:
        self._outbox.clear()


class Done(State):
    """Holds nothing, and is Done at every port."""

    stage = Stage.DONE

    def set_ports(self, recv: Ports, send: Ports) -> None:
        finish(recv, send)


class Abandoned(State):
    """Holds nothing, since the query has ended. It shows the stage that the node had reached by then."""

    def __init__(self, stage: Stage | None) -> None:
        self.stage = stage

    def set_ports(self, recv: Ports, send: Ports) -> None:
        finish(recv, send)
