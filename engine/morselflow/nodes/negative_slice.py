"""slice, counted from the end: keep the latest rows until it is known that they are the last."""

from collections import deque
from collections.abc import Sequence

from morselflow.compute.frame import Frame
from morselflow.nodes.base.blocking import BlockingNode, Collecting
from morselflow.nodes.base.stateful import Done, State
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.spillable import SpillableBuffer
from morselflow.runtime.channel import Receiver
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.pipe import RecvPort
from morselflow.runtime.spill_frame import SpillFrame
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style


class NegativeSliceNode(BlockingNode):
    """Holds the latest morsels, as far back as its offset reaches.

    States: collecting, emitting, done.
    """

    name = "slice"
    style = Style.MEMORY_INTENSIVE
    reason = "holds as many of the latest rows as its offset reaches back"

    def __init__(self, offset: int, length: int | None) -> None:
        super().__init__()
        self._offset, self._length = offset, length
        self.state = Collecting(self, [LatestRows(self, wanted=-offset)])

    def end_collecting(self, collected: Sequence[Collector], execution: ExecutionState) -> State:
        if not (latest := collected[0].take_all().drain()):
            return Done()
        return self.emitting(Frame.concat(latest).window(self._offset, self._length), execution)


class LatestRows(Collector):
    """Keeps the fewest of the latest morsels that have the `wanted` number of rows between them."""

    def __init__(self, node: ComputeNode, wanted: int) -> None:
        self._node, self._wanted = node, wanted
        self._latest: deque[SpillFrame] = deque()
        self._rows = 0

    def spawn(self, port: RecvPort, execution: ExecutionState) -> None:
        receiver = port.serial()
        execution.spawn_task(self._node, self._collect(receiver), receiver)

    async def _collect(self, receiver: Receiver) -> None:
        memory = self._node.memory
        async for morsel in receiver:
            self._latest.append(memory.hold(morsel.data))
            self._rows += morsel.height
            morsel.release()
            while self._rows - self._latest[0].height >= self._wanted:
                self._rows -= memory.release(self._latest.popleft()).height

    def take_all(self) -> SpillableBuffer:
        latest, self._latest, self._rows = self._latest, deque(), 0
        return SpillableBuffer(self._node.memory, latest)
