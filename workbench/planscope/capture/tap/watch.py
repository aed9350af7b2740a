"""One query, from the call that starts it to its end."""

from __future__ import annotations

import _thread
import itertools
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from operator import methodcaller
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .auditing import expect_audit
from .calls import Call
from .drawing_size import is_too_wide
from .expressions import details_of
from .log_size import is_too_long
from .outputs import Outputs
from .planning import planned_again
from .steps import steps_of
from .stopwatch import Stopwatch
from .switches import DOT_VARIABLE, Switches
from .wire import Sender

_SHORTEST_POLL_SECONDS = 0.02
_LONGEST_POLL_SECONDS = 0.1
_POLL_SHARE = 0.15
"""Of a query's time so far. One that is killed early then still has counts from near its end."""
_PLANNING_PATIENCE_SECONDS = 0.5
_CLOSING_PATIENCE_SECONDS = 10
_LARGEST_DOT_BYTES = 16_000_000
_NO_PLAN = b"\xc0"  # MessagePack's nil: the in-memory engine has no physical plan.
# The text of a plan leaves out a fallback's options, and the length of a Series or of a long list.
_SIGNS_OF_OMISSIONS = (b"InMemoryMap", b"ColumnarFunction", b"Series", ", … ".encode())
_numbers = itertools.count(1)


class Station:
    """What the queries of one process share. `native` is Polars' compiled module."""

    def __init__(self, sender: Sender, dot_file: Path, native: Any) -> None:
        self.sender, self.dot_file = sender, dot_file
        self.switches = Switches(native, sender.pipe, str(dot_file))
        self.planner = threading.RLock()
        """Every plan is drawn into the same file, so queries take turns to be planned."""
        self.collisions = 0
        """How often a query gave up waiting for its turn."""
        self.open: dict[object, Watch] = {}
        """By Polars' id of the query."""
        self._pid = os.getpid()

    def close_all(self) -> None:
        if os.getpid() != self._pid:
            self.switches.drawing.after_fork()
            self.switches.logging.after_fork()
        for watch in list(self.open.values()):
            watch.close()


class Watch:
    def __init__(self, station: Station, id: object, call: Call) -> None:
        self._station, self._id = station, id
        self._number = next(_numbers)
        self._source, self._frames, self._function = call.source, call.frames, call.function
        self._steps = steps_of(call)
        is_a_query = not (call.function or "").startswith(("read_", "write_"))
        self._audit = (
            expect_audit(station.sender, self._number, call.frames, "polars", call.source)
            if is_a_query
            else None
        )
        self._handle: Any = None
        self._has_turn = False
        self._collisions = 0
        self._is_planned = False
        self._is_verbose = False
        self._stopwatch = Stopwatch(lambda: self._send("measured", functions=self._functions()))
        self._outputs = Outputs(b"")

    def start(self) -> None:
        station = self._station
        station.open[self._id] = self
        self._is_verbose = station.switches.begin_query()
        self._send(
            "started",
            source=self._source,
            function=self._function,
            steps=self._steps,
            audit=self._audit,
            thread=threading.get_ident(),
            is_verbose=self._is_verbose,
            budget=os.environ.get("POLARS_OOC_MEMORY_BUDGET_MB"),
            folder=_working_directory(),
        )
        # Only now, since this may plan the query, and planning may be what fills memory.
        can_be_drawn = not is_too_wide(self._frames, self._steps)
        self._has_turn = station.planner.acquire(timeout=_PLANNING_PATIENCE_SECONDS)
        self._collisions = station.collisions
        station.collisions += not self._has_turn
        if not station.sender.is_muted and can_be_drawn and _can_write_a_drawing():
            station.switches.drawing.hold(self)

    def planned(self, handle: Any, logical: bytes, physical: bytes) -> object:
        """Returns the object whose `close` Polars is to call when the query ends."""
        dot = self._take_drawing()
        if physical == _NO_PLAN:
            self._send("unstreamed")
        else:
            has_omissions = any(sign in physical for sign in _SIGNS_OF_OMISSIONS)
            details = details_of(planned_again(self._frames, "visit")) if has_omissions else {}
            self._handle, self._outputs = handle, Outputs(physical)
            is_logged = self._is_verbose or not is_too_long(dot or b"")
            self._send("planned", dot=dot, logical=logical, physical=physical, is_logged=is_logged, **details)
            self._listen(is_logged=is_logged)
        self._frames, self._is_planned = [], True

        # A signal that came during the query is handled in the next Python code that this thread runs. If
        # that were ours, Polars would drop the handler's exception, such as a KeyboardInterrupt. So `close`
        # is made of built-in functions alone: it wakes another thread, and waits for that to clear up.
        ended, closed = threading.Lock(), threading.Lock()
        ended.acquire()
        closed.acquire()
        try:
            _thread.start_new_thread(self._follow, (ended, closed))  # A `Thread` would wait for it to start.
        except RuntimeError:  # Python 3.12 starts no thread for an `atexit` function.
            return self
        steps = (ended.release, partial(closed.acquire, timeout=_CLOSING_PATIENCE_SECONDS))
        return SimpleNamespace(close=partial(list, map(methodcaller("__call__"), steps)))

    def failed(self, message: str) -> None:
        self._send("failed", message=message)
        if not self._is_planned:  # Polars closes only what it has planned.
            self.close()

    def close(self) -> None:
        if self._station.open.pop(self._id, None) is None:
            return
        self._take_drawing()
        self._station.switches.logging.release(self)
        written = self._outputs.written(has_ended=True)
        self._send("ended", metrics=self._metrics(), functions=self._functions(), written=written)
        self._stopwatch.stop()
        self._frames, self._handle = [], None

    @contextmanager
    def unobserved(self) -> Iterator[None]:
        """Around a query that calls no observer."""
        self.start()
        self._send("planned", dot_file=str(self._station.dot_file))
        self._listen()
        try:
            yield
        except Exception as error:
            self._send("failed", message=str(error))
            raise
        finally:
            self._send("drawn", dot=self._take_drawing())
            self.close()

    def _listen(self, *, is_logged: bool = True) -> None:
        if not self._station.sender.is_muted:
            if is_logged:
                self._station.switches.logging.hold(self)
            self._stopwatch.start()

    def _take_drawing(self) -> bytes | None:
        """End this query's turn, and return its DOT if the file cannot be another's."""
        station, dot = self._station, None
        station.switches.drawing.release(self)
        if self._has_turn:
            if not station.sender.is_muted:
                with suppress(OSError), station.dot_file.open("r+b") as file:
                    dot = file.read() or None
                    file.truncate(0)
            self._has_turn = False
            with suppress(RuntimeError):  # Another thread is clearing up after an interrupted query.
                station.planner.release()
        if dot and (own_file := os.environ.get(DOT_VARIABLE)):
            with suppress(OSError):
                Path(own_file).write_bytes(dot)
        return dot if self._collisions == station.collisions else None

    def _follow(self, ended: threading.Lock, closed: threading.Lock) -> None:
        started, pause = time.monotonic(), _SHORTEST_POLL_SECONDS
        while not ended.acquire(timeout=pause):
            pause = max(pause, min(_POLL_SHARE * (time.monotonic() - started), _LONGEST_POLL_SECONDS))
            if metrics := self._metrics():  # So that there are figures even if the process is killed.
                written = self._outputs.written(has_ended=False)
                self._send("measured", metrics=metrics, functions=self._functions(), written=written)
        self.close()
        closed.release()

    def _metrics(self) -> bytes | None:
        if not self._station.sender.is_muted:  # In a fork, the handle's lock may be held for ever.
            with suppress(Exception):
                return bytes(self._handle.snapshot_query_metrics())
        return None

    def _functions(self) -> list[dict[str, Any]]:
        return [] if self._station.sender.is_muted else self._stopwatch.read()

    def _send(self, event: str, **fields: object) -> None:
        self._station.sender.send(event, query=self._number, **fields)


def _working_directory() -> str | None:
    with suppress(OSError):  # It may have been deleted.
        return str(Path.cwd())
    return None


def _can_write_a_drawing() -> bool:
    """Polars panics if it cannot write the file, as under a low `ulimit -f`."""
    if sys.platform == "win32":
        return True
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    return limit == resource.RLIM_INFINITY or limit >= _LARGEST_DOT_BYTES
