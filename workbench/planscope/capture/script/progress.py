"""How far a script's running query has come. It is read from the raw reports, with no recording made."""

from contextlib import suppress
from typing import NamedTuple

from pydantic_core import from_json

from planscope.capture.polars.entry import Entry
from planscope.capture.polars.graph import ParseError
from planscope.capture.polars.payloads import read_metrics

_END_OF_PHASE = "polars-stream: done running graph phase"


class QueryProgress(NamedTuple):
    """What is not known is None."""

    place: str | None
    started_ns: int
    """By the monotonic clock."""
    phase: int | None
    rows_read: int | None
    rss: int | None


class ProgressReader:
    """Keeps its place in the log, so that a look costs the same however long the query has run."""

    def __init__(self) -> None:
        self._entry: Entry | None = None
        self._passages = self._phases_done = 0

    def read(self, entry: Entry) -> QueryProgress:
        """Other threads may be adding to the entry."""
        trace, reported = entry.trace, entry.reported
        phase, rows = (
            _of_a_recording(reported) if reported else (self._phase(entry), _rows_read(trace.metrics))
        )
        return QueryProgress(
            entry.place, entry.started_ns, phase, rows, trace.memory[-1].rss if trace.memory else None
        )

    def _phase(self, entry: Entry) -> int | None:
        if entry is not self._entry:
            self._entry, self._passages, self._phases_done = entry, 0, 0
        new = entry.trace.log[self._passages :]
        self._passages += len(new)
        self._phases_done += sum(passage.text.count(_END_OF_PHASE) for passage in new)
        # The log's lines do not say whose they are if two queries run at once.
        return self._phases_done + 1 if self._passages and not entry.trace.has_overlapped else None


def _rows_read(metrics: bytes | None) -> int | None:
    """A source is a node that sends rows and has received none."""
    with suppress(ParseError):
        if metrics:
            return sum(node.rows_sent for node in read_metrics(metrics).nodes if not node.morsels_received)
    return None


def _of_a_recording(text: str) -> tuple[int | None, int | None]:
    saved = from_json(text)
    receivers = {pipe["receiver"] for pipe in saved["pipes"]}
    rows = sum(node["metrics"]["rows_out"] or 0 for node in saved["nodes"] if node["id"] not in receivers)
    return sum(bool(phase["running"]) for phase in saved["phases"]) or None, rows
