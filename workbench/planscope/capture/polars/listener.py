"""Listening to a tap, and asking how far its queries have come."""

import time
from collections.abc import Callable

from planscope.capture.polars.entry import Entry
from planscope.capture.polars.pipe import GATHER_SECONDS, TapPipe
from planscope.capture.polars.session import Session
from planscope.capture.resident import Resident
from planscope.recording.model import Outcome


class Listener(TapPipe[Session]):
    """Feeds a Session, until `stop`. `resident` gives the memory of the process with an id."""

    def __init__(self, resident: Callable[[int | None], Resident | None]) -> None:
        super().__init__(resident, Session)

    def running(self) -> list[Entry]:
        """The queries that have not ended."""
        with self._lock:
            return self.session.running

    def frozen(self, entry: Entry) -> Entry:
        """A copy of the entry that no longer changes."""
        with self._lock:
            return entry.frozen()

    def catch_up(self) -> None:
        """Wait until all that this process has sent so far is in the session."""
        sent_ns = time.monotonic_ns()
        if not self._stopped.is_set():
            self.sender.send("mark")
        while self.session.marked_ns < sent_ns and not (self._stopped.is_set() or self.sender.is_muted):
            time.sleep(GATHER_SECONDS)

    def stop(self, outcome: Outcome) -> None:
        """Read what is left. A query that has not ended gets this outcome."""
        self.close(outcome=outcome.model_dump())
