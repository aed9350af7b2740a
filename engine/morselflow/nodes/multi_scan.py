"""multi-scan: read files.

Decoder tasks work on several pieces of the files at once, a little ahead of one emitter task, which sends
the rows in order. If the emitter is asked to stop, what was decoded waits for a later phase.
"""

import threading
from collections import deque

from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.expressions.program import Program
from morselflow.io.dataset import Piece
from morselflow.logical.plan import Scan
from morselflow.runtime.channel import Sender
from morselflow.runtime.executor import Reason, Signal
from morselflow.runtime.memory import SpillFrame
from morselflow.runtime.morsel import Morsel, SourceToken
from morselflow.runtime.node import ComputeNode, Inputs, Outputs, Stage
from morselflow.runtime.ports import DONE, READY, Ports
from morselflow.runtime.state import ExecutionState


class MultiScanNode(ComputeNode):
    reason = "holds only the few pieces of its files that it has decoded and not yet sent"
    stage = Stage.EMITTING

    def __init__(self, scan: Scan) -> None:
        super().__init__()
        dataset, predicate = scan.dataset, scan.predicate
        self.name = f"multi-scan[{dataset.format}]"
        self._piece_name = dataset.piece_name
        self._pieces = dataset.pieces_within(scan.window)
        self._pieces_in_all = len(dataset.pieces())
        self._columns = scan.columns
        self._predicate = None if predicate is None else Program([predicate])
        self._predicate_columns = sorted(predicate.columns) if predicate else []

        self._claimed = 0
        """How many pieces the decoders have taken on."""
        self._emitted = 0
        """How many pieces have been sent in full."""
        self._decoded: dict[int, deque[SpillFrame]] = {}
        self._seq = 0
        self._emitter_is_running = False
        self._lock, self._changed = threading.Lock(), Signal("decoded pieces")

    def update_state(self, recv: Ports, send: Ports, state: ExecutionState) -> None:
        self.facts[f"{self._piece_name} read"] = f"{self._claimed:,} of {self._pieces_in_all:,}"
        if send[0] is DONE or self._emitted == len(self._pieces):
            self.stage, send[0] = Stage.DONE, DONE
            self._decoded.clear()
            self.memory.release_all()
        else:
            send[0] = READY

    def progress(self) -> tuple[int, int]:
        rows = [piece.rows for piece in self._pieces]
        return sum(rows if self.stage is Stage.DONE else rows[: self._emitted]), sum(rows)

    def spawn(self, inputs: Inputs, outputs: Outputs, state: ExecutionState) -> None:
        assert outputs[0] is not None
        sender, settings = outputs[0].serial(), state.settings
        self._emitter_is_running = True
        state.spawn_task(self, self._emit(sender), sender)
        for _ in range(settings.lanes):
            state.spawn_task(self, self._decode(settings.lanes + 1, settings.morsel_rows))

    async def _emit(self, sender: Sender) -> None:
        token = SourceToken()
        while self._emitted < len(self._pieces) and not token.stop_requested:
            await self._changed.until(lambda: self._emitted in self._decoded)
            frames = self._decoded[self._emitted]
            handle = self.memory.release(frames.popleft()) if frames else None
            if not frames:
                del self._decoded[self._emitted]
                self._emitted += 1
                self._changed.notify()
            if handle is not None:
                self._seq += 1
                if not await sender.send_and_wait(Morsel(handle, self._seq - 1, token)):
                    break
        self._emitter_is_running = False
        self._changed.notify()

    async def _decode(self, most_ahead: int, morsel_rows: int) -> None:
        def has_room() -> bool:
            return self._claimed < self._emitted + most_ahead

        while True:
            await self._changed.until(lambda: has_room() or not self._emitter_is_running, Reason.ROOM)
            with self._lock:
                if not self._emitter_is_running or self._claimed == len(self._pieces):
                    return
                if not has_room():
                    continue
                index, self._claimed = self._claimed, self._claimed + 1
            frame = self._read(self._pieces[index])
            self._decoded[index] = deque(map(self.memory.hold, frame.split(morsel_rows)))
            self._changed.notify()

    def _read(self, piece: Piece) -> Frame:
        if self._predicate is None:
            return piece.read(self._columns)
        # The filter's columns come first. If no row passes, the others need not be decoded.
        first = piece.read(self._predicate_columns)
        rows = buffers.rows_where_true(*self._predicate.run(first))
        if len(rows) == 0:
            return Frame({}, 0)
        rest = piece.read([name for name in self._columns if name not in first.columns])
        return Frame(first.columns | rest.columns, first.height).select(self._columns).keep(rows)
