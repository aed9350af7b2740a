"""Partial results of morsels, kept in order and merged from time to time so that they stay small."""

import math
import threading
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import NamedTuple

from morselflow.compute.frame import Frame
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.merger import adds_up, is_small
from morselflow.nodes.buffers.spillable import SpillableBuffer
from morselflow.runtime.channel import Receiver
from morselflow.runtime.memory_manager import MemoryManager
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.pipe import RecvPort
from morselflow.runtime.spill_frame import SpillFrame
from morselflow.runtime.state import ExecutionState

MERGE_AT_MORSELS = 20
"""A usual `merge_at_rows`, in morsels."""

_MERGE_AT_FRAMES = 256

_GROWTH, _GROWTH_OF_RARE_KEYS = 2, 8
"""The next merge waits for so many times what the last one left. If that kept nearly every row, keys seldom
repeat and merging gains little, so it waits longer."""

_SETTLED = -1
"""In place of a sequence number, once no lane can bring an earlier one. Such entries keep their order."""

Shrink = Callable[[Frame], Frame]


class _Entry(NamedTuple):
    seq: int
    data: SpillFrame
    is_raw: bool
    """Whether it is a morsel's own rows, and not yet a partial result."""


class Partials(Collector):
    """Keeps a partial result of each morsel, in place of its rows.

    `partial` shrinks one morsel. `merge` shrinks several partial results that are laid end to end.

    A merge waits for `merge_at_rows` rows, and for several times as many as the last merge left. So the total
    work stays in step with the input. Once a merge would not fit in memory, merging ends for good.

    Small morsels are left *raw* until their neighbours have come, and are then shrunk together. A `Merger`
    cannot do that: neighbours come on different lanes, and `first` and `last` need the rows in order.
    """

    def __init__(self, node: ComputeNode, partial: Shrink, merge: Shrink, merge_at_rows: int) -> None:
        self._node = node
        self._partial, self._merge = partial, merge
        self._kept: list[_Entry] = []
        self._rows = self._nbytes = self._raw_rows = self._raw_bytes = 0
        self._merge_at_rows, self._merge_at_frames, self._merge_at_bytes = merge_at_rows, _MERGE_AT_FRAMES, 0
        self._merges_fit = True
        self._lane_seqs: list[int] = []
        self._lock, self._merging = threading.Lock(), threading.Lock()

    def spawn(self, port: RecvPort, execution: ExecutionState) -> None:
        receivers = port.parallel()
        self._lane_seqs = [-1] * len(receivers)
        self._merge_at_bytes = max(self._merge_at_bytes, execution.memory.portion // 2)
        for lane, receiver in enumerate(receivers):
            execution.spawn_task(self._node, self._collect(lane, receiver, execution), receiver)

    async def _collect(self, lane: int, receiver: Receiver, execution: ExecutionState) -> None:
        morsel_rows = execution.settings.morsel_rows
        async for morsel in receiver:
            has_room = self._raw_rows < morsel_rows and self._raw_bytes < execution.memory.portion // 8
            is_raw = has_room and is_small(morsel.height, morsel_rows)
            self._keep(morsel.seq, morsel.frame if is_raw else self._partial(morsel.frame), is_raw=is_raw)
            self._lane_seqs[lane] = morsel.seq
            morsel.release()
            if self._merging.acquire(blocking=False):  # One lane merges, and the others go on collecting.
                if adds_up(self._raw_rows, morsel_rows) or not has_room:
                    self._shrink_raw(before=min(self._lane_seqs))
                if self._is_due():
                    self._merge_if_it_fits(execution.memory)
                self._merging.release()

    def _is_due(self) -> bool:
        return self._merges_fit and (
            self._rows > self._merge_at_rows
            or self._nbytes > self._merge_at_bytes
            or len(self._kept) > self._merge_at_frames
        )

    def _merge_if_it_fits(self, manager: MemoryManager) -> None:
        memory = self._node.memory
        self._merges_fit = not memory.can_spill or manager.admits(memory, self._nbytes, self._rows)
        if self._merges_fit:
            with manager.measuring(memory):
                self._merge_settled()
        memory.claimed = 0

    def _merge_settled(self) -> None:
        """Merge the results before which no lane can still bring another, so that row order is kept."""
        growth = _GROWTH
        if settled := self._take_results(before=min(self._lane_seqs)):
            with settled.loaded() as rows:
                self._keep(_SETTLED, merged := self._merge(rows))
                if merged.height > 0.9 * rows.height:
                    growth = _GROWTH_OF_RARE_KEYS
        self._merge_at_rows = max(self._merge_at_rows, growth * self._rows)
        self._merge_at_bytes = max(self._merge_at_bytes, growth * self._nbytes)
        self._merge_at_frames = max(_MERGE_AT_FRAMES, 2 * len(self._kept))

    def _shrink_raw(self, before: float) -> None:
        """Settle the entries before that number. Raw ones that are neighbours become one partial result."""
        memory = self._node.memory
        for is_raw, run in groupby(self._take(before), key=lambda entry: entry.is_raw):
            if is_raw:
                frames = SpillableBuffer(memory, (entry.data for entry in run)).drain()
                self._keep(_SETTLED, self._partial(Frame.concat(frames)))
            else:
                self._put_back(*(entry._replace(seq=_SETTLED) for entry in run))

    def take_all(self) -> SpillableBuffer:
        return self._take_results(before=math.inf)

    def _take_results(self, before: float) -> SpillableBuffer:
        """Take out the results of the morsels before that number, in order."""
        self._shrink_raw(before)
        return SpillableBuffer(self._node.memory, (entry.data for entry in self._take(before=_SETTLED + 1)))

    def clear(self) -> None:
        SpillableBuffer(self._node.memory, (entry.data for entry in self._take(math.inf))).clear()

    def _keep(self, seq: int, frame: Frame, *, is_raw: bool = False) -> None:
        self._put_back(_Entry(seq, self._node.memory.hold(frame), is_raw))

    def _put_back(self, *entries: _Entry) -> None:
        with self._lock:
            self._kept += entries
            self._count(entries, +1)

    def _take(self, before: float) -> list[_Entry]:
        with self._lock:
            taken = sorted((entry for entry in self._kept if entry.seq < before), key=lambda entry: entry.seq)
            self._kept = [entry for entry in self._kept if entry.seq >= before]
            self._count(taken, -1)
        return taken

    def _count(self, entries: Iterable[_Entry], sign: int) -> None:
        for _, data, is_raw in entries:
            if is_raw:
                self._raw_rows += sign * data.height
                self._raw_bytes += sign * data.nbytes
            else:
                self._rows += sign * data.height
                self._nbytes += sign * data.nbytes
