"""Where a node keeps the frames that it has yet to send, and counts their bytes."""

import threading
from collections import deque
from collections.abc import AsyncIterator, Iterable
from typing import Self

from morselflow.compute.frame import Frame
from morselflow.nodes.buffers.spillable import SpillableBuffer
from morselflow.runtime.channel import Sender
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.morsel import Morsel, SourceToken
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.pipe import SendPort
from morselflow.runtime.spill_frame import SpillFrame
from morselflow.runtime.state import ExecutionState

Stream = AsyncIterator[Frame]
"""Frames that are made only as they are asked for."""


class Outbox:
    """Serves frames as morsels, which makes its node a source. A phase may stop it and the next go on.

    Without `memory`, the frames are charged to no node.
    """

    def __init__(self, memory: MemoryAccount | None) -> None:
        self._memory = memory
        self._waiting: deque[tuple[int, SpillFrame]] = deque()
        self._streams: deque[Stream] = deque()
        self.next_seq = 0
        self._seq_offset: int | None = None
        self._lock = threading.Lock()

    @classmethod
    def of_frames(cls, memory: MemoryAccount, frames: Iterable[Frame], morsel_rows: int) -> Self:
        """An outbox of rows that are already made."""
        outbox = cls(memory)
        outbox.fill(frames, morsel_rows)
        return outbox

    @classmethod
    def of_streams(cls, streams: Iterable[Stream]) -> Self:
        """An outbox of rows that are made as they are sent. A stream itself counts what it holds."""
        outbox = cls(memory=None)
        outbox.fill_lazily(streams)
        return outbox

    def __bool__(self) -> bool:
        return bool(self._waiting or self._streams)

    def fill(self, frames: Iterable[Frame], morsel_rows: int | None) -> None:
        """Add frames, cut to at most `morsel_rows` rows each if that is given."""
        for frame in frames:
            for part in frame.split(morsel_rows) if morsel_rows else [frame]:
                handle = self._memory.hold(part) if self._memory else SpillFrame(part)
                self._waiting.append((self._take_seq(), handle))

    def take_over(self, buffer: SpillableBuffer) -> None:
        """Move a buffer's frames here. Those on disk stay there until they are sent."""
        self._waiting.extend((self._take_seq(), handle) for handle in buffer.take_handles())

    def fill_lazily(self, streams: Iterable[Stream]) -> None:
        """Each lane serves one stream at a time, so the frames of different streams are in no order."""
        self._streams.extend(streams)

    def next_morsel(self, token: SourceToken) -> Morsel | None:
        """Any lane may ask. Whatever is taken must be sent, or the order across phases would break."""
        try:
            seq, handle = self._waiting.popleft()
        except IndexError:
            return None
        if self._memory:
            self._memory.release(handle)
        return Morsel(handle.in_memory(), seq, token)

    def clear(self) -> None:
        """Drop all that has not been sent."""
        self._streams.clear()
        while self._waiting:
            _, handle = self._waiting.pop()
            if self._memory:
                self._memory.release(handle)

    def spawn(self, node: ComputeNode, port: SendPort, execution: ExecutionState) -> None:
        """Start a task on each lane, which sends until nothing is left or a consumer asks it to stop."""
        if self._seq_offset is None:
            self._seq_offset = port.next_seq  # These rows come after all that the node sent before them.
        token = SourceToken()
        for sender in port.parallel():
            execution.spawn_task(node, self._serve(sender, token, self._seq_offset), sender)

    async def _serve(self, sender: Sender, token: SourceToken, seq_offset: int) -> None:
        async def send(morsel: Morsel) -> bool:
            morsel.seq += seq_offset
            return await sender.send_and_wait(morsel) and not token.stop_requested

        while (morsel := self.next_morsel(token)) is not None:
            if not await send(morsel):
                return
        while (stream := self._next_stream()) is not None:
            async for frame in stream:
                if frame.height and not await send(Morsel(SpillFrame(frame), self._take_seq(), token)):
                    self._streams.appendleft(stream)
                    return

    def _next_stream(self) -> Stream | None:
        with self._lock:
            return self._streams.popleft() if self._streams else None

    def _take_seq(self) -> int:
        with self._lock:
            self.next_seq += 1
            return self.next_seq - 1
