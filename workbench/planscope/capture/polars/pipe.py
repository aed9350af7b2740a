"""The end of the tap's pipe, at which lines get their times and the process's memory is sampled."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Generic, Protocol, TypeVar

from planscope.capture.polars.stream import Echo
from planscope.capture.resident import Resident
from planscope.capture.tap.wire import Sender

if sys.platform != "win32":
    import fcntl

# Polars writes hundreds of lines at a time. To wake for each would slow it, so they are left to gather.
GATHER_SECONDS = 0.002
_SAMPLE_SECONDS = 0.02
_SAMPLE_LASTS_SECONDS = 0.004  # Asking the system for a process's memory is slow.
_READ_BYTES = 1 << 20
_HIGH_DESCRIPTOR = 200


class Consumer(Protocol):
    """What is fed from the pipe."""

    pid: int | None
    is_over: bool

    def take(self, data: bytes, t_ns: int, resident: Resident | None) -> None:
        """`data` has just arrived, and may be nothing. `resident` is the memory now, if it was read."""


C = TypeVar("C", bound=Consumer)


class TapPipe(Generic[C]):
    """Two threads feed a session, until `close`. `resident` gives the memory of the process with an id."""

    def __init__(
        self, resident: Callable[[int | None], Resident | None], session: Callable[[Echo], C]
    ) -> None:
        self._owned = ExitStack()
        self.reading_end, writing_end = os.pipe()
        self._owned.callback(os.close, self.reading_end)
        self.descriptors: list[int] = []
        """Those that the tap needs."""
        self.sender = Sender(self._for_the_tap(writing_end))
        if sys.platform == "linux":
            with suppress(OSError):  # So that Polars need not wait while this process is busy.
                fcntl.fcntl(self.sender.pipe, fcntl.F_SETPIPE_SZ, _READ_BYTES)
        self.dot_file = self._new_dot_file()
        """Where Polars is to draw each plan."""
        self._stderr = os.dup(2)
        self._owned.callback(os.close, self._stderr)
        self.session = session(self._echo)
        self._lock = threading.Lock()
        self._resident, self._sampled_at = resident, 0.0
        self._stopped = threading.Event()
        self._threads = [
            threading.Thread(target=work, name="planscope-listener", daemon=True)
            for work in (self._read, self._sample)
        ]
        for thread in self._threads:
            thread.start()

    def close(self, **ending: object) -> None:
        """Read what is left. The last event has these fields."""
        self._stopped.set()
        self.sender.send("over", **ending)
        for thread in self._threads:
            thread.join()
        self._owned.close()

    def _for_the_tap(self, descriptor: int) -> int:
        """Move it out of the way, so that a job's own files get the numbers that they would have had."""
        if sys.platform != "win32":
            with suppress(OSError):
                usual, descriptor = (
                    descriptor,
                    fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, _HIGH_DESCRIPTOR),
                )
                os.close(usual)
        self._owned.callback(os.close, descriptor)
        self.descriptors.append(descriptor)
        return descriptor

    def _new_dot_file(self) -> Path:
        """In memory if it can be, since Polars panics if the disk is full."""
        if hasattr(os, "memfd_create"):
            return Path(f"/proc/self/fd/{self._for_the_tap(os.memfd_create('plan.dot'))}")
        return Path(self._owned.enter_context(TemporaryDirectory(prefix="planscope-"))) / "plan.dot"

    def _read(self) -> None:
        try:
            while not self.session.is_over:
                self._take(os.read(self.reading_end, _READ_BYTES))
                time.sleep(GATHER_SECONDS)
        finally:
            while not self._stopped.is_set():  # After a fault here, Polars must not wait on a full pipe.
                os.read(self.reading_end, _READ_BYTES)

    def _sample(self) -> None:
        """Reads take samples too, so this only fills the silences."""
        while not self._stopped.wait(self._sampled_at + _SAMPLE_SECONDS - time.monotonic()):
            if time.monotonic() - self._sampled_at >= _SAMPLE_SECONDS:
                self._take(b"")

    def _take(self, data: bytes) -> None:
        with self._lock:
            resident, now = None, time.monotonic()
            if now - self._sampled_at >= _SAMPLE_LASTS_SECONDS:
                resident, self._sampled_at = self._resident(self.session.pid), now
            self.session.take(data, time.monotonic_ns(), resident)

    def _echo(self, data: bytes) -> None:
        with suppress(OSError):
            while data:
                data = data[os.write(self._stderr, data) :]
