"""Making Polars report each query to a `Watch`.

Polars reports to its cloud client, if it is asked to. It is handed a stand-in for that client here, so the
real one is neither imported nor called, and nothing leaves the machine.
"""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

from .calls import NO_CALL, Call, current_call
from .functions import measure_functions
from .tracing import tracer
from .watch import Station, Watch
from .wire import Sender
from .wrapping import around, replace

_CLIENTS = ("polars_nanook", "polars_cloud")
_ON_ANOTHER_THREAD = ("collect_async", "collect_all_async", "collect_batches")
_UNWATCHED = "planscope_unwatched"


@contextmanager
def unwatched() -> Iterator[None]:
    """The queries that this thread runs in the block are planscope's own, and are not reported."""
    # The mark is on the thread, since a script's process may have two copies of this package.
    marks = vars(threading.current_thread())
    before, marks[_UNWATCHED] = marks.get(_UNWATCHED), True
    try:
        yield
    finally:
        marks[_UNWATCHED] = before


def is_unwatched() -> bool:
    """Whether this thread is in an `unwatched` block."""
    return bool(vars(threading.current_thread()).get(_UNWATCHED))


def attach(sender: Sender, dot_file: Path) -> ExitStack:
    """Polars must be imported. Closing what is returned puts everything back."""
    polars: Any = sys.modules["polars"]
    native: Any = sys.modules.get("polars._plr") or sys.modules.get("polars.polars")
    station = Station(sender, dot_file, native)
    engine = getattr(sys.modules.get("polars.lazyframe.engine"), "_LocalEngine", None)
    undo = ExitStack()
    try:
        _observe(undo, station, native, engine)
    except (AttributeError, ImportError, TypeError):  # This version has no observer, or another kind.
        undo.close()
        for owner, name in ((polars.LazyFrame, "collect"), (polars, "collect_all")):
            replace(undo, owner, name, around(getattr(owner, name), functools.partial(_watched, station)))
    else:
        undo.enter_context(tracer().tracing())
    measure_functions(undo)
    undo.callback(station.close_all)
    sender.send("polars", version=polars.__version__, is_log_apart=station.switches.is_log_apart)
    return undo


class _Observer:
    """What Polars calls. It is told of every query, on the thread that runs it."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self.handed_over: list[Call] = []
        """The calls whose queries are yet to start on a thread of Polars' own."""
        self._are_mixed = False

    def on_query_started(self, id: object) -> None:
        call = current_call()
        if call.source is None and self.handed_over:
            self._are_mixed |= len(self.handed_over) > 1  # They may start in any order.
            earliest = self.handed_over.pop(0)
            call = NO_CALL if self._are_mixed else earliest
            self._are_mixed &= bool(self.handed_over)
        Watch(self._station, id, call).start()

    def on_query_planned(self, id: object, handle: Any, logical: bytes, physical: bytes) -> object:
        return self._station.open[id].planned(handle, logical, physical)

    def on_query_failed(self, id: object, message: str) -> None:
        self._station.open[id].failed(message)


def _observe(undo: ExitStack, station: Station, native: Any, engine: Any) -> None:
    observer = _Observer(station)
    connect = functools.partial(_connect, native, observer)
    # A script that is being recorded may call `planscope.record` itself, and then has two taps.
    disconnect = getattr(engine._with_monitoring, "connect", lambda: native.set_query_monitoring(False))
    connect()
    undo.callback(disconnect)

    def with_monitoring(_engine: object, optimizations: Any) -> Any:
        optimizations = optimizations.__copy__()
        flags = optimizations._pyoptflags
        # A DataFrame's methods are eager. Of those, `write_*` runs a sink.
        flags.query_monitoring = not flags.eager or "sink" in sys._getframe(2).f_code.co_name
        flags.query_monitoring &= not is_unwatched()
        if flags.query_monitoring and sys._getframe(1).f_code.co_name in _ON_ANOTHER_THREAD:
            observer.handed_over.append(current_call())
        return optimizations

    vars(with_monitoring)["connect"] = connect
    replace(undo, engine, "_with_monitoring", with_monitoring)
    for module in ("polars._utils.monitoring", "polars.config"):
        replace(undo, sys.modules.get(module), "activate_monitoring", lambda: None)

    # `collect(background=True)` reports to no observer, so all that can be said is that it ran.
    engines: Any = sys.modules[engine.__module__]
    in_background = engines.InProcessQuery

    def noted(handle: object) -> object:
        station.sender.send("missed")
        return in_background(handle)

    replace(undo, engines, "InProcessQuery", noted)


def _connect(native: Any, observer: _Observer) -> None:
    client: Any = ModuleType("stand_in")
    client.QueryCloudObserver = lambda *_, **__: observer
    with ExitStack() as briefly:  # Polars makes its observer now, and keeps it.
        for name in _CLIENTS:
            if name in sys.modules:
                briefly.callback(sys.modules.__setitem__, name, sys.modules[name])
            else:
                briefly.callback(sys.modules.pop, name)
            sys.modules[name] = client
        native.set_query_monitoring(True)


def _watched(station: Station, *_arguments: Any, **options: Any) -> AbstractContextManager[None]:
    flags = getattr(options.get("optimizations"), "_pyoptflags", None)
    is_eager = options.get("_eager") or getattr(flags, "eager", False)
    return (
        nullcontext() if is_eager or is_unwatched() else Watch(station, object(), current_call()).unobserved()
    )
