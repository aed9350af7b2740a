"""How often to report on a run, so that the reports do not slow it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Pace:
    """A report every `shortest` seconds, or less often if they would take more than `share` of a core."""

    def __init__(self, shortest: float, share: float) -> None:
        self.interval = shortest
        self._shortest, self._share = shortest, share
        self._last_cost = 0.0

    @contextmanager
    def reporting(self) -> Iterator[None]:
        started = time.thread_time()
        yield
        earlier, self._last_cost = self._last_cost, time.thread_time() - started
        # The lesser of two, since one report may have met a garbage collection.
        self.interval = max(self._shortest, min(earlier, self._last_cost) / self._share)
