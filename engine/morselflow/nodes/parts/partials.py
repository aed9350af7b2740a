"""Partial results of morsels, kept in order and merged from time to time so that they stay small."""

import math
import threading
from collections.abc import Callable

from morselflow.compute.frame import Frame
from morselflow.nodes.parts.pile import Pile
from morselflow.runtime.channel import Receiver
from morselflow.runtime.memory import SpillFrame
from morselflow.runtime.memory_manager import MemoryManager
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.pipe import RecvPort
from morselflow.runtime.state import ExecutionState

MERGE_AT_MORSELS = 20
"""A usual `merge_at_rows`, in morsels."""

_MERGE_AT_FRAMES = 256

Shrink = Callable[[Frame], Frame]


class Partials:
    """`partial` shrinks one morsel. `merge` shrinks several partial results that are laid end to end.

    A merge happens once `merge_at_rows` rows are waiting, or twice as many as the last merge left, so the
    total work stays in step with the input. When one would not fit in memory, merging ends for good.
    """

    def __init__(self, node: ComputeNode, partial: Shrink, merge: Shrink, merge_at_rows: int) -> None:
        self._node = node
        self._partial, self._merge = partial, merge
        self._kept: list[tuple[int, SpillFrame]] = []
        self._rows = self._nbytes = 0
        self._merge_at_rows, self._merge_at_frames, self._merge_at_bytes = merge_at_rows, _MERGE_AT_FRAMES, 0
        self._merges_fit = True
        self._lane_seqs: list[int] = []
        self._lock, self._merging = threading.Lock(), threading.Lock()

    def spawn(self, port: RecvPort, state: ExecutionState) -> None:
        receivers = port.parallel()
        self._lane_seqs = [-1] * len(receivers)
        self._merge_at_bytes = max(self._merge_at_bytes, state.memory.portion // 2)
        for lane, receiver in enumerate(receivers):
            state.spawn_task(self._node, self._collect(lane, receiver, state.memory), receiver)

    async def _collect(self, lane: int, receiver: Receiver, manager: MemoryManager) -> None:
        async for morsel in receiver:
            self._keep(morsel.seq, self._partial(morsel.frame))
            self._lane_seqs[lane] = morsel.seq
            morsel.release()
            if self._is_due() and self._merging.acquire(blocking=False):
                memory = self._node.memory
                self._merges_fit = not memory.can_spill or manager.admits(memory, self._nbytes, self._rows)
                if self._merges_fit:
                    self._merge_settled()
                memory.claimed = 0
                self._merging.release()

    def _is_due(self) -> bool:
        return self._merges_fit and (
            self._rows > self._merge_at_rows
            or self._nbytes > self._merge_at_bytes
            or len(self._kept) > self._merge_at_frames
        )

    def _merge_settled(self) -> None:
        """Merge the results before which no lane can still bring another, so that row order is kept."""
        if settled := self.pile(before=min(self._lane_seqs)):
            with settled.loaded() as rows:
                self._keep(-1, self._merge(rows))
        self._merge_at_rows = max(self._merge_at_rows, 2 * self._rows)
        self._merge_at_bytes = max(self._merge_at_bytes, 2 * self._nbytes)
        self._merge_at_frames = max(_MERGE_AT_FRAMES, 2 * len(self._kept))

    def pile(self, before: float = math.inf) -> Pile:
        """Take the results out, in order."""
        with self._lock:
            taken = sorted((entry for entry in self._kept if entry[0] < before), key=lambda entry: entry[0])
            self._kept = [entry for entry in self._kept if entry[0] >= before]
            pile = Pile(self._node.memory, (handle for _, handle in taken))
            self._rows, self._nbytes = self._rows - pile.rows, self._nbytes - pile.nbytes
        return pile

    def drain(self) -> list[Frame]:
        return self.pile().drain()

    def clear(self) -> None:
        self.pile().clear()

    def _keep(self, seq: int, frame: Frame) -> None:
        handle = self._node.memory.hold(frame)
        with self._lock:
            self._kept.append((seq, handle))
            self._rows += frame.height
            self._nbytes += handle.nbytes
