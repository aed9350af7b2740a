"""Sorting what comes from a tapped process into its queries."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planscope.capture.morselflow.memory import MOST_SAMPLES, halved
from planscope.capture.morselflow.steps import MAX_LINE_LENGTH
from planscope.capture.polars import log
from planscope.capture.polars.entry import Entry
from planscope.capture.polars.steps.calls import MAKES_A_TABLE
from planscope.capture.polars.stream import Echo, Part, TapStream
from planscope.capture.polars.trace import Trace
from planscope.capture.resident import Resident
from planscope.capture.tap.eager import SLOW_NS
from planscope.recording.digests import Digest
from planscope.recording.model import CodeLine, MemorySample, Outcome
from plantext import printable

_NOTABLE_GROWTH_BYTES = 50_000_000
_AUDIT_MISSED = {
    "audit": None,
    "steps": [],
    "notes": ["The query was not audited: that needs collect, a sink, or collect_all with a list."],
}
_AUDIT_CUT_SHORT = {
    "audit": None,
    "steps": [],
    "notes": ["The query had ended, and its audit was cut short."],
}


@dataclass
class Session:
    """Not for two threads at once. Times are by the monotonic clock, which processes share."""

    echo: Echo
    """Takes what was written to stderr during a query, and is not Polars' log."""
    on_finish: Callable[[], object] = lambda: None
    """Called when a query has ended."""
    entries: list[Entry] = field(default_factory=list)
    pid: int | None = None
    version: str | None = None
    missed: int = 0
    """Queries that ran out of the tap's sight."""
    unaudited: dict[tuple[str, str, int], None] = field(default_factory=dict)
    """The method, file and line of each call on a DataFrame that an audit would have looked at if lazy."""
    peak: int = 0
    marked_ns: int = 0
    """All that was sent before this time has arrived."""
    is_over: bool = False

    def __post_init__(self) -> None:
        self._stream = TapStream(self.echo)
        self._open: dict[object, Entry] = {}
        self._resident: Resident | None = None
        self._idle_peak = 0
        self._awaiting_audit: dict[object, Entry] = {}
        self._digesting: dict[int | None, list[Entry]] = {}
        """For each thread that is in a call whose results will be digested: the queries of that call."""

    @property
    def running(self) -> list[Entry]:
        """The queries that have not ended."""
        return list(self._open.values())

    def take(self, data: bytes, t_ns: int, resident: Resident | None) -> None:
        """`data` has just arrived, and may be nothing. `resident` is the memory now, if it was read."""
        self.take_parts(self._stream.take(data), t_ns, resident, is_due=bool(data))

    def take_parts(
        self, parts: Iterable[Part], t_ns: int, resident: Resident | None, *, is_due: bool
    ) -> None:
        """Like `take`, for what has been taken apart already. A sample that `is_due` is not merged."""
        self._resident = resident or self._resident
        for part in parts:
            if isinstance(part, str):
                self._take_passage(part, t_ns)
            else:
                self._take_event(part)
        if resident:
            self.peak = max(self.peak, resident.total)
            self._idle_peak = self._idle_peak if self._open else max(self._idle_peak, resident.total)
            for entry in self._open.values():
                self._sample(entry, t_ns, is_due=is_due)

    def _take_passage(self, text: str, t_ns: int) -> None:
        """The query that began last gets it. If another runs too, the replay shows whether rightly."""
        if entry := next((entry for entry in reversed(self._open.values()) if entry.streams), None):
            entry.trace.log.append(log.Passage(text, t_ns - entry.started_ns))

    def _take_event(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "hello":
                self.pid = event["pid"]
            case "polars":
                self.version = event["version"]
            case "mark":
                self.marked_ns = event["at_ns"]
            case "missed":
                self.missed += 1
            case "unaudited":
                self.unaudited[event["function"], event["file"], event["line"]] = None
            case "started" | "eager":
                self._start(event)
            case "digesting":
                self._digesting[event["thread"]] = []
            case "digested":
                self._settle(event["thread"], event["digests"])
            case "audited":
                self._take_audit(event["query"], event["result"])
            case "over":
                for key, entry in list(self._awaiting_audit.items()):
                    self._take_audit(key, _AUDIT_CUT_SHORT if entry.is_over else None)
                for thread in list(self._digesting):
                    self._settle(thread, [])
                for key in list(self._open):
                    self._cut_short(key, Outcome.model_validate(event["outcome"]), event["at_ns"])
                self.is_over = True
            case _ if event["query"] in self._open:
                self._advance(self._open[event["query"]], event)

    def _start(self, event: dict[str, Any]) -> None:
        call = event["source"] and CodeLine.model_validate(event["source"])
        if call:
            text = "" if MAKES_A_TABLE.search(call.text) else call.text  # It may spell out rows.
            call.text = printable(text.rstrip().expandtabs(4), MAX_LINE_LENGTH)
        entry = Entry(
            event["at_ns"],
            Trace(self.version, call, event.get("budget"), event.get("folder")),
            event.get("engine", "polars"),
            event.get("thread"),
            peak_before=self._idle_peak,
            function=event.get("function"),
        )
        entry.trace.steps = event.get("steps", [])
        self._idle_peak = 0
        self._open[event["query"]] = entry
        if event.get("audit") == "missed":
            entry.audit = _AUDIT_MISSED
        elif event.get("audit"):
            entry.is_audited = entry.awaits_audit = True
            self._awaiting_audit[event["query"]] = entry
        if event["event"] == "eager":  # It is listed at its end, if it was heavy.
            entry.is_eager, entry.streams, entry.is_sampled = True, False, not event["is_late"]
        else:
            if entry.thread in self._digesting:
                entry.awaits_digests = True
                self._digesting[entry.thread].append(entry)
            self.entries.append(entry)
        self._sample(entry, entry.started_ns, is_due=True)

    def _take_audit(self, key: object, result: dict[str, Any] | None) -> None:
        if entry := self._awaiting_audit.pop(key, None):
            entry.audit, entry.awaits_audit = result, False
            self.on_finish()

    def _settle(self, thread: int | None, digests: list[dict[str, Any]]) -> None:
        """The digests are those of the call's first query. A function that it calls may run others."""
        entries = self._digesting.pop(thread, [])
        if owner := next((entry for entry in entries if entry.streams), None):
            owner.digests = [Digest.model_validate(each) for each in digests]
        for entry in entries:
            entry.awaits_digests = False
        self.on_finish()

    def _advance(self, entry: Entry, event: dict[str, Any]) -> None:
        trace = entry.trace
        for name in ("dot", "physical", "logical", "metrics"):
            if event.get(name):
                setattr(trace, name, event[name].encode("latin-1"))
        trace.functions = event.get("functions", trace.functions)
        trace.written = event.get("written", trace.written)
        match event["event"]:
            case "planned":
                for other in self._open.values():
                    if other.streams and other.engine == "polars":
                        other.trace.has_overlapped = trace.has_overlapped = True
                trace.calls, trace.types = event.get("calls", []), event.get("types", {})
                trace.lists, trace.is_logged = event.get("lists", []), event.get("is_logged", True)
                entry.dot_file = event.get("dot_file") and Path(event["dot_file"])
                entry.streams = True
            case "drawn":
                entry.streams, entry.dot_file = bool(trace.dot or trace.log), None
            case "unstreamed":
                entry.streams = False
            case "reported":
                entry.streams, entry.reported = True, event["recording"]
            case "failed":
                trace.outcome = Outcome(status="error", message=event["message"].strip())
            case "ended":
                trace.outcome = trace.outcome if trace.outcome and trace.outcome.status == "error" else None
                self._finish(event["query"], event["at_ns"])

    def _cut_short(self, key: object, outcome: Outcome, at_ns: int) -> None:
        entry = self._open[key]
        entry.trace.outcome, entry.was_cut_short = outcome, True
        if entry.dot_file:
            with suppress(OSError):
                entry.trace.dot = entry.dot_file.read_bytes()
            entry.streams = bool(entry.trace.dot)
        self._finish(key, at_ns)

    def _finish(self, key: object, at_ns: int) -> None:
        """Nothing can have happened after the end, however late it was read."""
        entry = self._open.pop(key)
        trace, wall_ns = entry.trace, at_ns - entry.started_ns
        self._sample(entry, at_ns, is_due=True)
        trace.log = [log.Passage(text, min(t_ns or 0, wall_ns)) for text, t_ns in trace.log]
        for sample in trace.memory:
            sample.t_ns = min(sample.t_ns, wall_ns)
        trace.wall_ns = wall_ns
        if entry.is_eager:
            self._list_if_heavy(entry)
        else:
            self.on_finish()

    def _list_if_heavy(self, entry: Entry) -> None:
        trace = entry.trace
        resident = [sample.rss or 0 for sample in trace.memory] or [0]
        has_grown = max(resident) - resident[0] >= _NOTABLE_GROWTH_BYTES
        if has_grown or trace.outcome or (trace.wall_ns or 0) >= SLOW_NS:
            self.entries.append(entry)
        else:
            self._idle_peak = max(self._idle_peak, entry.peak_before, *resident)

    def _sample(self, entry: Entry, t_ns: int, *, is_due: bool) -> None:
        if self._resident is None or not entry.is_sampled:
            return
        trace = entry.trace
        rss, mapped = self._resident
        sample = MemorySample(t_ns=max(0, t_ns - entry.started_ns), rss=rss, mapped=mapped)
        if trace.thinned_to_ns and not is_due and sample.t_ns - trace.memory[-2].t_ns < trace.thinned_to_ns:
            trace.memory[-1] = max(sample, trace.memory[-1], key=lambda each: each.rss or 0)
            return
        trace.memory.append(sample)
        if len(trace.memory) > MOST_SAMPLES:
            trace.memory = halved(trace.memory)
            trace.thinned_to_ns = sample.t_ns // len(trace.memory)
