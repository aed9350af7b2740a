"""The end of the tap's pipe, at which lines get their times and the process's memory is sampled."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from planscope.capture.polars.entry import Entry
from planscope.capture.polars.session import Session
from planscope.capture.tap.wire import Sender
from planscope.recording.model import Status

# Polars writes a line in many pieces. To wake for each would slow it, so they are left to gather.
_GATHER_SECONDS = 0.002
_SAMPLE_SECONDS = 0.02
_SAMPLE_LASTS_SECONDS = 0.004  # Asking the system for a process's memory is slow.
_READ_BYTES = 1 << 20


class Listener:
    """Two threads feed a Session, until `stop`. `resident` gives the memory of the process with an id."""

    def __init__(self, resident: Callable[[int | None], int | None]) -> None:
        self._reading_end, writing_end = os.pipe()
        if sys.platform == "linux":  # So that Polars need not wait while this process is busy.
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(writing_end, fcntl.F_SETPIPE_SZ, _READ_BYTES)
        self.sender = Sender(writing_end)
        self._stderr = os.dup(2)
        self.session = Session(self._echo)
        self._lock = threading.Lock()
        self._resident, self._sampled_at = resident, 0.0
        self._stopped = threading.Event()
        self._threads = [
            threading.Thread(target=work, name="planscope-listener", daemon=True)
            for work in (self._read, self._sample)
        ]
        for thread in self._threads:
            thread.start()

    def running(self) -> list[Entry]:
        with self._lock:
            return self.session.running

    def frozen(self, entry: Entry) -> Entry:
        with self._lock:
            return entry.frozen()

    def stop(self, status: Status, message: str) -> None:
        """Read what is left. A query that has not ended gets this outcome."""
        self._stopped.set()
        self.sender.send("over", status=status, message=message)
        for thread in self._threads:
            thread.join()
        for descriptor in (self.sender.pipe, self._stderr):
            os.close(descriptor)

    def _read(self) -> None:
        try:
            while not self.session.is_over:
                self._take(os.read(self._reading_end, _READ_BYTES))
                time.sleep(_GATHER_SECONDS)
        finally:
            os.close(self._reading_end)  # Or a writer could wait for ever.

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
