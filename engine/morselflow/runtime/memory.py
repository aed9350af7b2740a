"""The data that a node holds, and how much of it there is."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from morselflow.compute.frame import Frame
from morselflow.runtime.metrics import DiskTraffic
from morselflow.runtime.spill_frame import SpillFrame


class MemoryAccount:
    """The bytes that one node holds in memory between polls: buffered frames, hash tables and results.

    If the node `can_spill`, the frames that it holds may be written to disk at any time. Bytes that are
    only counted, by `add` or `working_with`, never are.
    """

    def __init__(self, *, can_spill: bool = False) -> None:
        self.can_spill = can_spill
        self.held = 0
        self.spillable = 0
        """The part of `held` that could be written to disk."""
        self.working = 0
        """The part of `held` that is inferred from the process's growth. See `working_memory.py`."""
        self.claimed = 0
        """What the node was promised, and may not have taken yet."""
        self.peak = 0
        self.working_at_peak = 0
        self.peak_at_ns = 0
        """When the peak was reached, by `time.perf_counter_ns`."""
        self.recent_peak = 0
        """The most that was held since `restart_recent_peak`."""
        self.disk = DiskTraffic()
        self.make_room: Callable[[int], None] = lambda nbytes: None
        """The memory manager sets this and `report_change`."""
        self.report_change: Callable[[int], None] = lambda nbytes: None
        self._spillable: dict[SpillFrame, None] = {}
        """From oldest to newest."""
        self._lock = threading.Lock()

    @property
    def spilled_bytes(self) -> int:
        """All that the node has written to disk so far."""
        return self.disk.written

    @property
    def counted(self) -> int:
        """What it holds, apart from working memory."""
        with self._lock:
            return self.held - self.working

    @property
    def pinned(self) -> int:
        """What must stay in memory."""
        return max(self.held - self.spillable, self.claimed)

    def add(self, nbytes: int) -> None:
        """Count bytes that cannot be spilled. Call it before they are allocated, where that is possible."""
        if nbytes > 0:
            self.make_room(max(nbytes - self.working, 0))
        with self._lock:
            self._take_on(nbytes)

    def set_working(self, nbytes: int) -> None:
        """Count this much working memory, in place of the last figure."""
        with self._lock:
            change, self.working = nbytes - self.working, nbytes
            self._count(change)

    def hold(self, frame: Frame | SpillFrame) -> SpillFrame:
        """Count a frame as this node's, and make room for it. A frame has one holder at a time."""
        handle = frame if isinstance(frame, SpillFrame) else SpillFrame(frame)
        if handle.is_evicted or handle.nbytes == 0:
            return handle
        self.make_room(max(handle.nbytes - self.working, 0))
        with self._lock:
            self._take_on(handle.nbytes)
            if self.can_spill:
                self._spillable[handle] = None
                self.spillable += handle.nbytes
        self.make_room(0)  # If that was not enough, the frame itself goes.
        return handle

    def release(self, handle: SpillFrame) -> SpillFrame:
        """Stop counting a frame. Its handle is returned, to be read or handed on."""
        with self._lock:
            if not handle.is_evicted:
                self._forget(handle)
        return handle

    def evict_newest(self) -> SpillFrame | None:
        """Give up a frame to be spilled. Nodes use theirs oldest first, so the newest is needed last."""
        with self._lock:
            handle = next(reversed(self._spillable), None)
            if handle is not None:
                handle.is_evicted = True
                self._forget(handle)
            return handle

    @contextmanager
    def working_with(self, nbytes: int) -> Iterator[None]:
        """Count data that is in no buffer, but stays alive during a heavy transition."""
        self.add(nbytes)
        try:
            yield
        finally:
            self.add(-nbytes)

    def release_all(self) -> None:
        """Stop counting everything, and give up what was claimed."""
        with self._lock:
            self._spillable.clear()
            self.spillable = self.claimed = self.working = 0
            self._count(-self.held)

    def restart_recent_peak(self) -> None:
        """Begin a new stretch, such as a phase, over which to measure the peak."""
        self.recent_peak = self.held

    def _take_on(self, nbytes: int) -> None:
        """What a step has made was working memory until now, and must not count twice."""
        already_counted = min(max(nbytes, 0), self.working)
        self.working -= already_counted
        self._count(nbytes - already_counted)

    def _forget(self, handle: SpillFrame) -> None:
        self._count(-handle.nbytes)
        if handle in self._spillable:
            del self._spillable[handle]
            self.spillable -= handle.nbytes

    def _count(self, nbytes: int) -> None:
        self.held += nbytes
        self.report_change(nbytes)
        if self.held > self.peak:
            self.peak, self.peak_at_ns = self.held, time.perf_counter_ns()
            self.working_at_peak = self.working
        self.recent_peak = max(self.recent_peak, self.held)
