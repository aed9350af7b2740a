"""multi-scan: read files."""

import itertools
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from morselflow.compute.frame import Frame
from morselflow.io.reading import MANY_FILES
from morselflow.logical.plan import Scan
from morselflow.nodes.base.stateful import Done, State, StatefulNode
from morselflow.nodes.buffers.merger import Merger
from morselflow.runtime.channel import Sender
from morselflow.runtime.executor import Reason, Signal
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.morsel import Morsel, SourceToken
from morselflow.runtime.node import ComputeNode, Inputs, Outputs, Stage
from morselflow.runtime.ports import READY, Ports
from morselflow.runtime.spill_frame import SpillFrame
from morselflow.runtime.state import ExecutionState
from morselflow.scanning import wide_text
from morselflow.scanning.key_filter import FilteredColumn
from morselflow.scanning.reader import ScanReader, Work


class MultiScanNode(StatefulNode):
    """Holds its open files, and the few splits of them that it has decoded and not yet sent.

    States: emitting, done.
    """

    reason = "holds only the few pieces of its files that it has decoded and not yet sent"

    def __init__(self, scan: Scan, filtered: Sequence[FilteredColumn]) -> None:
        super().__init__()
        self.name = f"multi-scan[{scan.dataset.format}]"
        self._scan, self._reader = scan, ScanReader(scan, filtered)
        merges = bool(scan.predicate or scan.join_filters) or len(scan.dataset.files) > MANY_FILES
        self._scanning = Scanning(self, self._reader, merges=merges)
        self.state = self._scanning

    def update_state(self, recv: Ports, send: Ports, execution: ExecutionState) -> None:
        super().update_state(recv, send, execution)
        self.report.scan = self._reader.report()

    def close(self) -> None:
        self.report.scan = self._reader.report()
        self.drop_data()

    @cached_property
    def _estimated_rows(self) -> int:
        return self._scan.dataset.estimated_rows()

    def progress(self) -> tuple[int, int]:
        """Rows that were read ahead, and still wait to be sent, do not count as read."""
        reader = self._reader
        rows = reader.rows_passed if reader.has_seen_all else max(reader.rows_passed, self._estimated_rows)
        start, length = self._scan.window or (0, None)
        end = rows if length is None else min(rows, start + length)
        reached = end if self._scanning.has_finished else min(self._scanning.row_reached, end)
        return max(reached - start, 0), max(end - start, 0)


@dataclass
class DecodedSplit:
    """The morsels that a split has yet to send, and which rows of the files it was."""

    morsels: deque[SpillFrame]
    first_row: int
    rows: int
    rows_kept: int
    """Those that passed the filters."""
    wide_columns: list[str]
    """Encoded text that is spelt out as it is sent, a few rows at a time."""
    rows_sent: int = 0
    pieces: deque[Frame] = field(default_factory=deque)
    """What is left of the morsel that is being spelt out."""

    @property
    def is_sent(self) -> bool:
        """Whether all its rows have been taken."""
        return self.rows_sent == self.rows_kept

    def take(self, memory: MemoryAccount, piece_bytes: int) -> Frame:
        """The next rows to send."""
        if not self.wide_columns:
            frame = memory.release(self.morsels.popleft()).get()
        else:
            if not self.pieces:
                whole = memory.release(self.morsels.popleft()).get()
                self.pieces.extend(wide_text.split_by_bytes(whole, self.wide_columns, piece_bytes))
            frame = wide_text.spelt_out(self.pieces.popleft())
        self.rows_sent += frame.height
        return frame

    @property
    def row_reached(self) -> int:
        """The rows that a filter dropped are taken to be spread evenly among those that it kept."""
        return self.first_row + (self.rows if self.is_sent else self.rows * self.rows_sent // self.rows_kept)


class Scanning(State):
    """Holds the splits that are cut and not yet decoded, and those that are decoded and not yet sent.

    One task cuts the files into splits. A decoder on each lane turns splits into rows, a little ahead of one
    emitter, which sends them in order. If the emitter is asked to stop, the splits wait for a later phase.

    An error waits its turn like any split. So the one that is raised is the first in the files, and none is
    raised for rows that the query turns out not to need.
    """

    stage = Stage.EMITTING

    def __init__(self, node: ComputeNode, reader: ScanReader, *, merges: bool) -> None:
        self._node, self._reader, self._merges = node, reader, merges
        self._cut = deque[Work | Exception]()
        self._all_is_cut = False
        self._claimed = 0
        """How many splits the decoders have taken on."""
        self._decoded: dict[int, DecodedSplit | Exception] = {}
        self._emitted = 0
        """How many splits have been sent in full."""
        self.row_reached = 0
        """The rows of the files before this one have been sent, dropped or skipped."""
        self.has_finished = False
        """Whether it came to the end of its files, and was not stopped before that."""
        self._seqs = itertools.count()
        self._emitter_is_running = False
        self._lock, self._changed = threading.Lock(), Signal("decoded splits")

    def _all_is_sent(self) -> bool:
        return self._all_is_cut and not self._cut and self._emitted == self._claimed

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        self.has_finished = self._all_is_sent()
        return Done() if self.has_finished else self

    def set_ports(self, recv: Ports, send: Ports) -> None:
        send[0] = READY

    def discard(self) -> None:
        self._reader.close()
        self._cut.clear()
        self._decoded.clear()

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        assert outputs[0] is not None
        sender, settings = outputs[0].serial(), execution.settings
        self._emitter_is_running = True
        execution.spawn_task(self._node, self._emit(sender, execution), sender)
        execution.spawn_task(self._node, self._cut_ahead(settings.lanes))
        for _ in range(settings.lanes):
            execution.spawn_task(self._node, self._decode(settings.lanes + 1, execution))

    async def _cut_ahead(self, most: int) -> None:
        while not self._all_is_cut:
            await self._changed.until(
                lambda: len(self._cut) <= most or not self._emitter_is_running, Reason.ROOM
            )
            if not self._emitter_is_running:
                return
            self._cut_next()
            self._changed.notify()

    def _cut_next(self) -> None:
        try:
            if (work := next(self._reader.work)) is not None:
                self._node.memory.add(work.split.nbytes)
                self._cut.append(work)
        except StopIteration:
            self._all_is_cut = True
        except Exception as error:
            self._cut.append(error)
            self._all_is_cut = True

    async def _decode(self, most_ahead: int, execution: ExecutionState) -> None:
        def has_work() -> bool:
            return bool(self._cut) and self._claimed < self._emitted + most_ahead

        def is_finished() -> bool:
            return not self._emitter_is_running or (self._all_is_cut and not self._cut)

        while True:
            await self._changed.until(lambda: has_work() or is_finished(), Reason.ROOM)
            with self._lock:
                if is_finished():
                    return
                if not has_work():
                    continue
                index = self._claimed
                self._claimed += 1
                if isinstance(work := self._cut.popleft(), Work):
                    self._reader.begin(work)
            self._changed.notify()
            self._decoded[index] = work if isinstance(work, Exception) else self._morsels_of(work, execution)
            del work  # Or its split would stay in memory while this task waits.
            self._changed.notify()

    def _morsels_of(self, work: Work, execution: ExecutionState) -> DecodedSplit | Exception:
        morsel_rows, manager = execution.settings.morsel_rows, execution.memory
        try:
            frame = self._reader.decode(work)
            wide = wide_text.wide_columns(frame, morsel_rows, manager.largest_morsel_bytes)
            morsels = deque(map(self._node.memory.hold, frame.split(morsel_rows)))
            return DecodedSplit(morsels, work.first_row, work.split.rows, frame.height, wide)
        except Exception as error:
            return error
        finally:
            self._node.memory.add(-work.split.nbytes)

    async def _emit(self, sender: Sender, execution: ExecutionState) -> None:
        """What filters leave of several splits goes as one morsel, and so do many small files."""
        token, piece_bytes = SourceToken(), execution.memory.largest_morsel_bytes // 8
        merger = Merger(self._node.memory, execution, merges=self._merges)

        async def send(frames: Iterable[Frame]) -> bool:
            for frame in frames:
                if not await sender.send_and_wait(Morsel(SpillFrame(frame), next(self._seqs), token)):
                    return False
            return True

        is_open = True
        while is_open and not token.stop_requested:
            await self._changed.until(lambda: self._emitted in self._decoded or self._all_is_sent())
            if (split := self._decoded.get(self._emitted)) is None:
                break
            if isinstance(split, Exception):
                if held := merger.rest():  # These rows may be all that the query needs.
                    is_open = await send(held)
                    continue
                raise split
            taken = [] if split.is_sent else [split.take(self._node.memory, piece_bytes)]
            self.row_reached = split.row_reached
            if split.is_sent:
                del self._decoded[self._emitted]
                self._emitted += 1
                self._changed.notify()
            is_open = await send(merger.merged(taken))
        self._emitter_is_running = False
        self._changed.notify()
        await send(merger.rest())
