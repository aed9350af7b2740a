"""Working memory: the scratch arrays of a heavy step, which no node can count in advance.

They are made deep inside numpy, Arrow and the kernels. So they are inferred from outside: while a step runs,
whatever the process grows by, beyond what the nodes count, is charged to the node that takes the step.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

import pyarrow as pa

from morselflow import machine
from morselflow.runtime.memory import MemoryAccount

LEAST_MEASURED_BYTES = 16_000_000
"""The growth of a step on less data than this would be lost in the noise of the allocators."""
_INTERVAL_SECONDS = 0.004


class _Reading(NamedTuple):
    resident: int
    in_arrow: int
    """Arrow's pool reuses pages that are resident already, so it can grow while the process does not."""
    counted: int

    @classmethod
    def take(cls, counted: Callable[[], int]) -> Self:
        return cls(machine.resident_memory(), pa.total_allocated_bytes(), counted())

    def uncounted_since(self, start: "_Reading") -> int:
        growth = max(self.resident - start.resident, self.in_arrow - start.in_arrow)
        return max(growth - (self.counted - start.counted), 0)


class WorkingMemoryGauge:
    """Measures the heavy steps of one query, on a thread that runs only while there is such a step.

    `counted` gives all the bytes that the query counts itself. `on_charge` hears of each new figure.
    """

    def __init__(self, counted: Callable[[], int], on_charge: Callable[[int], None]) -> None:
        self._counted, self._on_charge = counted, on_charge
        self._steps = Counter[MemoryAccount]()
        """The nodes that are in a step, and the size of the data that their steps began with."""
        self._start = _Reading(0, 0, 0)
        self._last_to_begin: MemoryAccount | None = None
        self._stop_watching: Callable[[], None] = lambda: None
        self._lock, self._starting_or_ending = threading.Lock(), threading.Lock()

    @property
    def is_measuring(self) -> bool:
        """Whether any node is in a heavy step."""
        return bool(self._steps)

    @contextmanager
    def measuring(self, account: MemoryAccount, nbytes: int) -> Iterator[None]:
        """Charge a node for the working memory of a step on `nbytes` of data, until the step ends."""
        if nbytes < LEAST_MEASURED_BYTES:
            yield
            return
        self._begin(account, nbytes)
        try:
            yield
        finally:
            self._end(account, nbytes)

    def _begin(self, account: MemoryAccount, nbytes: int) -> None:
        with self._starting_or_ending, self._lock:
            if not self._steps:
                # A node that takes step after step, as in merging, reuses what the allocators kept.
                if account is not self._last_to_begin:
                    self._start = _Reading.take(self._counted)
                self._stop_watching = self._watch()
            self._steps[account] += nbytes
            self._last_to_begin = account

    def _end(self, account: MemoryAccount, nbytes: int) -> None:
        with self._starting_or_ending:
            self._charge()
            with self._lock:
                self._steps -= Counter({account: nbytes})
                if account not in self._steps:
                    if self._steps:  # What the allocators keep of this node's step must not pass to those.
                        self._start = self._start._replace(counted=self._start.counted - account.working)
                    account.set_working(0)
            if not self._steps:
                self._stop_watching()

    def _watch(self) -> Callable[[], None]:
        """Start the thread, and return the function that ends it."""
        stopped = threading.Event()

        def charge_until_stopped() -> None:
            while not stopped.wait(_INTERVAL_SECONDS):
                self._charge()

        def stop() -> None:
            stopped.set()
            thread.join()

        thread = threading.Thread(target=charge_until_stopped, name="morselflow-memory", daemon=True)
        thread.start()
        return stop

    def _charge(self) -> None:
        """Steps that run at the same time share the growth, in proportion to their data."""
        with self._lock:
            uncounted = _Reading.take(self._counted).uncounted_since(self._start)
            all_data = self._steps.total()
            for account, nbytes in self._steps.items():
                account.set_working(uncounted * nbytes // all_data)
        self._on_charge(uncounted)
