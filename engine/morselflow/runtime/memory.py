"""The data that nodes hold, and how much of it there is."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from morselflow.compute.frame import Frame


class SpillFrame:
    """A handle to a frame. Its height is always known, but its columns are reached only through `get`.

    Morsels and node buffers hold these and never bare frames, so that the place where the data lives is
    this class's business alone. It always lives in memory.
    """

    __slots__ = ("_frame", "_nbytes", "height")

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._nbytes: int | None = None
        self.height = frame.height

    def get(self) -> Frame:
        return self._frame

    @property
    def nbytes(self) -> int:
        if self._nbytes is None:
            self._nbytes = self._frame.nbytes
        return self._nbytes


class MemoryAccount:
    """The bytes that one node holds between polls: buffered frames, hash tables and results."""

    def __init__(self) -> None:
        self.held = 0
        self.peak = 0
        self.peak_at_ns = 0
        """When the peak was reached, by `time.perf_counter_ns`."""
        self.recent_peak = 0
        """The most that was held since `restart_recent_peak`."""
        self._lock = threading.Lock()

    def add(self, nbytes: int) -> None:
        with self._lock:
            self.held += nbytes
            if self.held > self.peak:
                self.peak, self.peak_at_ns = self.held, time.perf_counter_ns()
            self.recent_peak = max(self.recent_peak, self.held)

    def hold(self, frame: Frame | SpillFrame) -> SpillFrame:
        handle = frame if isinstance(frame, SpillFrame) else SpillFrame(frame)
        self.add(handle.nbytes)
        return handle

    def release(self, handle: SpillFrame) -> SpillFrame:
        self.add(-handle.nbytes)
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
        self.add(-self.held)

    def restart_recent_peak(self) -> None:
        self.recent_peak = self.held
