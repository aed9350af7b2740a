"""Auditing a query in a process that has planscope and morselflow."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from morselflow.api.lazyframe import recipes_of
from morselflow.exceptions import QueryCancelledError
from planscope.capture.polars.in_process import is_polars
from planscope.data.audit.in_a_job import warn_on_stderr
from planscope.data.audit.running import Report, attempted_audit
from planscope.data.written.from_morselflow import read_morselflow
from planscope.data.written.operations import Frame, WrittenQuery
from planscope.recording.auditing import AuditResult, add_audit
from planscope.recording.model import Recording


def _silently(activity: str, share: float) -> None:
    """Reports to nobody."""


def with_audit(
    run: Callable[[], Recording],
    query: Frame | Sequence[Frame],
    *,
    keep_rows: int | None = None,
    report: Report = _silently,
    cancelled: threading.Event | None = None,
) -> Recording:
    """Record the query with `run`, and then audit it. If it fails, its error's recording gets the audit."""

    def audit(recording: Recording) -> None:
        try:
            result = attempted_audit(partial(_read, query, cancelled), keep_rows, report, warn_on_stderr)
        except QueryCancelledError:
            recording.notes.append("The audit was cancelled.")
        else:
            add_audit(recording, AuditResult.model_validate(result))

    try:
        recording = run()
    except Exception as error:
        so_far: Recording | None = vars(error).get("recording")
        if so_far and so_far.nodes and so_far.outcome.status == "error":
            audit(so_far)
        raise
    audit(recording)
    return recording


def _read(query: Frame | Sequence[Frame], cancelled: threading.Event | None) -> WrittenQuery:
    frames: list[Any] = list(query) if isinstance(query, list | tuple) else [query]
    if not is_polars(frames):
        return read_morselflow(recipes_of(frames), cancelled)
    from planscope.data.written.from_polars import read_polars  # It imports Polars.

    return read_polars(frames)
