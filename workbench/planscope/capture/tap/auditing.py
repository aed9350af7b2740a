"""Auditing each query as soon as the call that ran it is over, while its files are still as it found them."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .wire import Sender
from .wrapping import around, replace

Auditor = Callable[[Sequence[Any], str, Any, int], "dict[str, Any]"]
"""Takes the query, its engine's name, its place, and how long it ran."""

auditors: dict[Sender, Auditor] = {}
"""For each tap whose queries are to be audited."""

_SINKS = ("sink_parquet", "sink_ipc", "sink_csv", "sink_ndjson", "sink_batches")
_CALL = "planscope_audited_call"


def _marks() -> dict[str, Any]:
    """They are on the thread, since a script's process may have two copies of this package."""
    return vars(threading.current_thread())


class _PendingAudit:
    """The recorder holds a query's recording back until this is sent."""

    def __init__(self, sender: Sender, key: object, query: Sequence[Any], engine: str, source: Any) -> None:
        self._sender, self._key, self._about = sender, key, (query, engine, source)
        self._started_ns = time.monotonic_ns()
        self.is_wanted = True

    def send(self) -> None:
        """Run the audit, if it is still wanted. The job goes on whatever becomes of it."""
        result = None
        try:
            if self.is_wanted and not self._sender.is_muted and (auditor := auditors.get(self._sender)):
                result = auditor(*self._about, time.monotonic_ns() - self._started_ns)
        except Exception as error:
            note = f"The query was not audited: the audit failed ({type(error).__name__})."
            result = {"audit": None, "steps": [], "notes": [note]}
        finally:
            self._sender.send("audited", query=self._key, result=result)


def expect_audit(sender: Sender, key: object, query: Sequence[Any], engine: str, source: Any) -> str | None:
    """For a query that is starting: whether its audit `follows` or is `missed`. None if none is wanted."""
    if sender not in auditors:
        return None
    frames, pending = _marks().get(_CALL) or ((), None)
    if not query or pending is None or pending:  # A query that another one's function runs is missed too.
        return "missed"
    if engine == "morselflow" and frames:  # It is running Polars' frames.
        query, engine = frames, "polars"
    pending.append(_PendingAudit(sender, key, query, engine, source))
    return "follows"


@contextmanager
def audit_afterwards(given: Any = (), *_arguments: object, **_options: object) -> Iterator[None]:
    """Around a call that runs a query. One that fails is audited too, but not one that is interrupted."""
    if _CALL in _marks():
        yield
        return
    frames = [given] if hasattr(given, "_ldf") else given if isinstance(given, Sequence) else ()
    pending: list[_PendingAudit] = []
    _marks()[_CALL] = frames, pending
    try:
        yield
    except BaseException as error:
        for each in pending:
            each.is_wanted = isinstance(error, Exception)
        raise
    finally:
        try:
            for each in pending:
                each.send()
        finally:
            del _marks()[_CALL]


def audit_polars(undo: ExitStack) -> None:
    """Until `undo` is closed. Polars must be imported."""
    polars: Any = sys.modules["polars"]
    methods = [(polars.LazyFrame, name) for name in ("collect", *_SINKS)]
    for owner, name in (*methods, (polars, "collect_all")):
        replace(undo, owner, name, around(getattr(owner, name), audit_afterwards))


def borrowed_auditor(packages: dict[str, str]) -> Auditor:
    """For a script. `packages` has the recorder's own file for each one that the audit imports."""

    def audit(*arguments: Any) -> dict[str, Any]:
        for name, file in packages.items():
            if name not in sys.modules and (name == "planscope" or not importlib.util.find_spec(name)):
                _import_from(name, Path(file))
        result: dict[str, Any] = importlib.import_module("planscope.data.audit.in_a_job").audit_after_run(
            *arguments
        )
        return result

    return audit


def _import_from(name: str, file: Path) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
