"""zip: set the columns of several streams side by side, row for row.

A *scalar* input has exactly one row, which is repeated. The others must have the same number of rows.
"""

from collections import deque
from collections.abc import Sequence

from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.exceptions import ShapeError
from morselflow.nodes.parts.streaming import finish
from morselflow.runtime.channel import Receiver, Sender
from morselflow.runtime.memory import MemoryAccount, SpillFrame
from morselflow.runtime.morsel import Morsel, SourceToken
from morselflow.runtime.node import ComputeNode, Inputs, Outputs
from morselflow.runtime.ports import BLOCKED, DONE, READY, Ports
from morselflow.runtime.state import ExecutionState


class _Head:
    """The rows of one input that have arrived and are not yet used."""

    def __init__(self, is_scalar: bool, memory: MemoryAccount) -> None:
        self.is_scalar = is_scalar
        self.morsels: deque[Morsel] = deque()
        self._used = 0
        self._memory = memory

    def add(self, morsel: Morsel) -> None:
        self._memory.hold(morsel.data)
        self.morsels.append(morsel)
        if self.is_scalar:
            morsel.release()

    @property
    def rows_at_hand(self) -> int:
        return self.morsels[0].height - self._used

    def take(self, rows: int) -> Frame:
        frame = self.morsels[0].frame
        if self.is_scalar:
            return Frame(
                {name: buffers.broadcast(buffers.plain(frame[name])[0], rows) for name in frame.columns}, rows
            )
        part = frame.slice(self._used, rows)
        self._used += rows
        if self.rows_at_hand == 0:
            spent, self._used = self.morsels.popleft(), 0
            self._memory.release(spent.data)
            spent.release()  # Holding the token until now is what keeps a fast input from running ahead.
        return part


class ZipNode(ComputeNode):
    def __init__(self, scalar_inputs: Sequence[bool]) -> None:
        super().__init__()
        broadcasts = any(scalar_inputs) and not all(scalar_inputs)
        self.name = "zip-broadcast" if broadcasts else "zip-strict"
        self._heads = [_Head(broadcasts and is_scalar, self.memory) for is_scalar in scalar_inputs]
        self._seq = 0

    def update_state(self, recv: Ports, send: Ports, state: ExecutionState) -> None:
        streams = [(head, port) for head, port in zip(self._heads, recv, strict=True) if not head.is_scalar]
        ended = [port is DONE and not head.morsels for head, port in streams]
        if send[0] is DONE or all(ended):
            for head in self._heads:
                head.morsels.clear()
            self.memory.release_all()
            finish(recv, send)
            return
        if any(ended) and any(head.morsels for head, _ in streams):
            raise ShapeError("columns of different lengths cannot be set side by side")
        supply = BLOCKED if BLOCKED in recv else READY
        demand = send[0] if supply is READY else BLOCKED
        recv[:] = [DONE if port is DONE else demand for port in recv]
        send[0] = supply

    def spawn(self, inputs: Inputs, outputs: Outputs, state: ExecutionState) -> None:
        assert outputs[0] is not None
        receivers = {head: port.serial() for head, port in zip(self._heads, inputs, strict=True) if port}
        sender = outputs[0].serial()
        state.spawn_task(self, self._zip(receivers, sender), sender, *receivers.values())

    async def _zip(self, receivers: dict[_Head, Receiver], sender: Sender) -> None:
        token = SourceToken()
        while not token.stop_requested:
            for head, receiver in receivers.items():
                if not head.morsels and (morsel := await receiver.receive()) is not None:
                    head.add(morsel)
            if not all(head.morsels for head in self._heads):
                break
            rows = min(head.rows_at_hand for head in self._heads if not head.is_scalar)
            columns = {
                name: column for head in self._heads for name, column in head.take(rows).columns.items()
            }
            self._seq += 1
            if not await sender.send(Morsel(SpillFrame(Frame(columns, rows)), self._seq - 1, token)):
                self._pause_inputs()
                return
        # Closing an input would lose what is on its way. So ask every source to pause, and keep the rest.
        self._pause_inputs()
        sender.close()
        for head, receiver in receivers.items():
            async for morsel in receiver:
                head.add(morsel)
                self._pause_inputs()

    def _pause_inputs(self) -> None:
        for head in self._heads:
            if head.morsels:
                head.morsels[-1].source_token.stop()
                head.morsels[-1].release()
