"""In a script's process: recording each of morselflow's queries, and reporting it through the tap."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import count

import pyarrow as pa

from morselflow import query as engine
from morselflow.logical.node import LogicalNode
from morselflow.runtime.observer import Observer
from planscope.capture.morselflow.planning import Planned, planned
from planscope.capture.morselflow.recorder import Queries, Recorder
from planscope.capture.pacing import Pace
from planscope.capture.tap.auditing import audit_afterwards, expect_audit
from planscope.capture.tap.calls import current_call
from planscope.capture.tap.hooks import is_unwatched
from planscope.capture.tap.wire import Sender
from planscope.recording.model import Recording, Side, frames_of, keep_digests
from planscope.recording.writing import to_json

_REPORT_SECONDS = 0.1
_REPORTING_SHARE = 0.05
_numbers = count(1)

Run = Callable[[threading.Event | None], list[pa.Table]]


def attach(sender: Sender, undo: ExitStack, extras: Sequence[str] = ()) -> None:
    usual = engine.prepare

    def prepare(sinks: Sequence[LogicalNode], chosen: engine.Engine) -> Run:
        if chosen == "in-memory" or is_unwatched():
            return usual(sinks, chosen)
        if chosen == "streaming":
            usual(sinks, chosen)  # It refuses a query that cannot stream.
        return partial(_Reporter(sender, planned(sinks, {}), extras).report, sinks)

    engine.prepare = prepare  # type: ignore[assignment]
    undo.callback(setattr, engine, "prepare", usual)


class _Reporter(Recorder):
    def __init__(self, sender: Sender, plan: Planned, extras: Sequence[str]) -> None:
        super().__init__()
        self._sender, self._ready_plan, self._extras = sender, plan, extras
        self._key = f"morselflow-{next(_numbers)}"
        self._source = current_call().source
        self._tables: list[pa.Table] = []
        self._over = threading.Event()

    def report(self, sinks: Sequence[LogicalNode], cancelled: threading.Event | None) -> list[pa.Table]:
        with audit_afterwards():
            audit = expect_audit(self._sender, self._key, sinks, "morselflow", self._source)
            return self._report(cancelled, audit=audit)

    def _report(self, cancelled: threading.Event | None, *, audit: str | None) -> list[pa.Table]:
        self._cancelled = cancelled or self._cancelled
        engine.warm_up()
        self._sender.send(
            "started",
            query=self._key,
            engine="morselflow",
            source=self._source,
            thread=threading.get_ident(),
            audit=audit,
        )
        reporter = threading.Thread(target=self._keep_reporting, name="planscope-reports", daemon=True)
        self.on_start = reporter.start
        recording = None
        try:
            recording = self.run([])
            if "digest" in self._extras:
                keep_digests(recording, self.digests([], frames_of(recording)))
        except BaseException as error:
            recording = vars(error).pop("recording", None)
            raise
        finally:
            self._over.set()
            if reporter.is_alive():
                reporter.join()
            self._send(recording or self.snapshot())
            self._sender.send("ended", query=self._key)
        return self._tables

    def _planned(self, query: Queries, build_sides: Mapping[str, Side]) -> Planned:
        return self._ready_plan

    def _execute(self, query: engine.Query, observers: list[Observer]) -> list[pa.Table]:
        self._tables = super()._execute(query, observers)
        return self._tables

    def _keep_reporting(self) -> None:
        """So that there is a recording even if the process is killed."""
        pace = Pace(_REPORT_SECONDS, _REPORTING_SHARE)
        while True:
            with pace.reporting():
                self._send(self.snapshot())
            if self._over.wait(pace.interval):
                return

    def _send(self, recording: Recording) -> None:
        self._sender.send("reported", query=self._key, recording=to_json(recording))
