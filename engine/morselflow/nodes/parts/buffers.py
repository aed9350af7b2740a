"""Where a node keeps frames: on their way in, and on their way out. Both count their bytes."""

from collections import deque
from collections.abc import Iterable

from morselflow.compute.frame import Frame
from morselflow.runtime.channel import Receiver, Sender
from morselflow.runtime.memory import MemoryAccount, SpillFrame
from morselflow.runtime.morsel import Morsel, SourceToken
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.pipe import RecvPort, SendPort
from morselflow.runtime.state import ExecutionState


class Inbox:
    """Keeps the morsels of all lanes, and gives their frames back in order."""

    def __init__(self, memory: MemoryAccount) -> None:
        self._memory = memory
        self._kept: list[tuple[int, SpillFrame]] = []

    def keep(self, morsel: Morsel) -> None:
        self._kept.append((morsel.seq, self._memory.hold(morsel.data)))
        morsel.release()

    def spawn(self, node: ComputeNode, port: RecvPort, state: ExecutionState) -> None:
        for receiver in port.parallel():
            state.spawn_task(node, self._collect(receiver), receiver)

    async def _collect(self, receiver: Receiver) -> None:
        async for morsel in receiver:
            self.keep(morsel)

    def drain(self) -> list[Frame]:
        """Take everything out. Morsels that share a number came on one lane, and the sort is stable."""
        kept, self._kept = sorted(self._kept, key=lambda entry: entry[0]), []
        return [self._memory.release(handle).get() for _, handle in kept]


class Outbox:
    """Serves frames as morsels, which makes its node a source. A phase may stop it and the next go on."""

    def __init__(self, memory: MemoryAccount | None) -> None:
        self._memory = memory
        self._waiting: deque[tuple[int, SpillFrame]] = deque()
        self.next_seq = 0
        self._seq_offset: int | None = None

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def fill(self, frames: Iterable[Frame], morsel_rows: int | None) -> None:
        for frame in frames:
            for piece in frame.split(morsel_rows) if morsel_rows else [frame]:
                self._waiting.append(
                    (self.next_seq, self._memory.hold(piece) if self._memory else SpillFrame(piece))
                )
                self.next_seq += 1

    def next_morsel(self, token: SourceToken) -> Morsel | None:
        """Any lane may ask. Whatever is taken must be sent, or the order across phases would break."""
        try:
            seq, handle = self._waiting.popleft()
        except IndexError:
            return None
        return Morsel(self._memory.release(handle) if self._memory else handle, seq, token)

    def clear(self) -> None:
        while self.next_morsel(SourceToken()):
            pass

    def spawn(self, node: ComputeNode, port: SendPort, state: ExecutionState) -> None:
        if self._seq_offset is None:
            self._seq_offset = port.next_seq  # These rows come after all that the node sent before them.
        token = SourceToken()
        for sender in port.parallel():
            state.spawn_task(node, self._serve(sender, token, self._seq_offset), sender)

    async def _serve(self, sender: Sender, token: SourceToken, seq_offset: int) -> None:
        while (morsel := self.next_morsel(token)) is not None:
            morsel.seq += seq_offset
            if not await sender.send_and_wait(morsel) or token.stop_requested:
                return
