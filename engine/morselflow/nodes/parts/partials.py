"""Partial results of morsels, kept in order and merged from time to time so that they stay small."""

import threading
from collections.abc import Callable

from morselflow.compute.frame import Frame
from morselflow.runtime.channel import Receiver
from morselflow.runtime.memory import SpillFrame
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
    total work stays in step with the input.
    """

    def __init__(self, node: ComputeNode, partial: Shrink, merge: Shrink, merge_at_rows: int) -> None:
        self._node = node
        self._partial, self._merge = partial, merge
        self._kept: list[tuple[int, SpillFrame]] = []
        self._rows = 0
        self._merge_at_rows, self._merge_at_frames = merge_at_rows, _MERGE_AT_FRAMES
        self._lane_seqs: list[int] = []
        self._lock, self._merging = threading.Lock(), threading.Lock()

    def spawn(self, port: RecvPort, state: ExecutionState) -> None:
        receivers = port.parallel()
        self._lane_seqs = [-1] * len(receivers)
        for lane, receiver in enumerate(receivers):
            state.spawn_task(self._node, self._collect(lane, receiver), receiver)

    async def _collect(self, lane: int, receiver: Receiver) -> None:
        async for morsel in receiver:
            self._keep(morsel.seq, self._partial(morsel.frame))
            self._lane_seqs[lane] = morsel.seq
            morsel.release()
            is_due = self._rows > self._merge_at_rows or len(self._kept) > self._merge_at_frames
            if is_due and self._merging.acquire(blocking=False):
                self._merge_settled()
                self._merging.release()

    def _merge_settled(self) -> None:
        """Merge the results before which no lane can still bring another, so that row order is kept."""
        settled = min(self._lane_seqs)
        if frames := self._take(before=settled):
            self._keep(-1, self._merge(Frame.concat(frames)))
        self._merge_at_rows = max(self._merge_at_rows, 2 * self._rows)
        self._merge_at_frames = max(_MERGE_AT_FRAMES, 2 * len(self._kept))

    def drain(self) -> list[Frame]:
        return self._take(before=float("inf"))

    def _keep(self, seq: int, frame: Frame) -> None:
        handle = self._node.memory.hold(frame)
        with self._lock:
            self._kept.append((seq, handle))
            self._rows += frame.height

    def _take(self, before: float) -> list[Frame]:
        with self._lock:
            taken = sorted((entry for entry in self._kept if entry[0] < before), key=lambda entry: entry[0])
            self._kept = [entry for entry in self._kept if entry[0] >= before]
            self._rows -= sum(handle.height for _, handle in taken)
        return [self._node.memory.release(handle).get() for _, handle in taken]
