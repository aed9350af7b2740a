"""Nodes that must see all their input before they can send anything."""

from abc import abstractmethod
from collections.abc import Sequence

from morselflow.compute.frame import Frame
from morselflow.nodes.base.stateful import Emitting, State, StatefulNode
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.outbox import Outbox
from morselflow.runtime.node import Inputs, Outputs, Stage
from morselflow.runtime.ports import BLOCKED, DONE, READY, Ports
from morselflow.runtime.state import ExecutionState


class BlockingNode(StatefulNode):
    """Holds what it collects from its inputs, and then the result that it makes of that.

    States: collecting until every input is Done, emitting the result, done.
    """

    @abstractmethod
    def end_collecting(self, collected: Sequence[Collector], execution: ExecutionState) -> State:
        """Light work is done here, and gives `emitting(result)`. Heavy work is left to a `MakingResult`."""

    def emitting(self, result: Frame, execution: ExecutionState) -> State:
        """The state that serves a result. Its morsels are slices, so all of it is held until the end."""
        self.memory.add(result.nbytes)
        outbox = Outbox(memory=None)
        outbox.fill([result], execution.memory.rows_to_send(result.nbytes // max(result.height, 1)))
        return Emitting(self, outbox)


class Collecting(State):
    """Holds a collector for each input. The output is Blocked."""

    stage = Stage.COLLECTING

    def __init__(
        self, node: BlockingNode, collectors: Sequence[Collector], *, is_expensive: bool = False
    ) -> None:
        self._node, self._collectors = node, collectors
        self.is_expensive_blocker = is_expensive

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        if all(port is DONE for port in recv):
            with execution.memory.measuring(self._node.memory):
                return self._node.end_collecting(self._collectors, execution)
        return self

    def set_ports(self, recv: Ports, send: Ports) -> None:
        recv[:] = [DONE if port is DONE else READY for port in recv]
        send[0] = BLOCKED

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        for collector, port in zip(self._collectors, inputs, strict=True):
            if port is not None:
                collector.spawn(port, execution)

    def discard(self) -> None:
        for collector in self._collectors:
            collector.clear()
