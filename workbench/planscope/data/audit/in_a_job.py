"""Auditing a query that a script or a watched block has just run."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from planscope.data.audit.running import attempted_audit

_QUIET_SECONDS = 1.0
_warned: set[str] = set()
"""The places that have had their warning. A query may be in a loop."""


def warn_on_stderr(sentence: str) -> None:
    """Say something of planscope's own."""
    print(f"planscope: {sentence}", file=sys.stderr, flush=True)


def audit_after_run(
    query: Sequence[Any], engine: str, source: dict[str, Any] | None, took_ns: int
) -> dict[str, Any]:
    """`query` holds Polars' frames, or morselflow's sinks. Progress is shown if it is, or will be, slow."""
    place = f"{PurePath(source['file']).name}:{source['line']}" if source else "a query"
    quiet_until = time.monotonic() + _QUIET_SECONDS - took_ns / 1e9
    shown: set[str] = set()

    def report(activity: str, share: float) -> None:
        if time.monotonic() >= quiet_until and activity not in shown:
            shown.add(activity)
            warn_on_stderr(f"auditing {place}: {activity}")

    def warn(sentence: str) -> None:
        if place not in _warned:
            _warned.add(place)
            warn_on_stderr(f"{place}: {sentence}")

    # Each engine's reader imports that engine, and a job may have only one.
    if engine == "morselflow":
        from planscope.data.written.from_morselflow import read_sinks

        return attempted_audit(lambda: read_sinks(query), None, report, warn)
    from planscope.data.written.from_polars import read_polars

    return attempted_audit(lambda: read_polars(query), None, report, warn)
