"""Marking each of a script's recordings with the run that it belongs to."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from uuid import uuid4

import psutil
from pydantic_core import from_json, to_json

from planscope.capture.polars.entry import Entry
from planscope.capture.polars.session import Session
from planscope.files import replacing
from planscope.recording.jobs import Job, JobEnd, RecorderProcess, UnrecordedCall

_MOST_UNRECORDED = 200


class JobMarker:
    """`started_ns` is when the script started, by its machine's monotonic clock."""

    def __init__(self, job: Job, started_ns: int) -> None:
        self._job, self._started_ns = job, started_ns

    @classmethod
    def starting(cls, script: str) -> Self:
        """For a script that this process is just about to start."""
        started = datetime.now(UTC).isoformat(timespec="milliseconds")
        recorder = RecorderProcess(pid=os.getpid(), started=psutil.Process().create_time())
        job = Job(run=uuid4().hex[:12], script=script, started=started, recorder=recorder, start_ns=0)
        return cls(job, time.monotonic_ns())

    def place_of(self, entry: Entry) -> Job:
        """What the entry's recording says of the run."""
        place = {
            "start_ns": entry.started_ns - self._started_ns,
            "peak_rss_before": entry.peak_before or None,
        }
        return self._job.model_copy(update=place)

    def elapsed_ns(self) -> int:
        """Since the script started."""
        return time.monotonic_ns() - self._started_ns

    def add_end(
        self, files: Sequence[Path], session: Session, *, code: int, message: str | None, wall_ns: int
    ) -> None:
        """Write how the script ended into the last of its recordings."""
        if not files:
            return
        end = JobEnd(
            code=code,
            message=message,
            wall_ns=wall_ns,
            peak_rss=session.peak or None,
            queries=len(files),
            unrecorded=self._unrecorded(session.entries),
        )
        # The script may have changed the file, or filled the disk. The run's end is then unknown.
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = from_json(files[-1].read_bytes())
            saved["job"]["end"] = end
            with replacing(files[-1]) as draft:
                draft.write_bytes(to_json(saved) + b"\n")

    def _unrecorded(self, entries: Sequence[Entry]) -> list[UnrecordedCall]:
        others = [entry for entry in entries if not entry.has_recording]
        others.sort(
            key=lambda entry: (not entry.was_cut_short, not entry.is_a_query, -(entry.trace.wall_ns or 0))
        )
        return [
            UnrecordedCall(
                function=entry.function,
                source=entry.trace.call and entry.trace.call.place,
                is_query=entry.is_a_query,
                start_ns=entry.started_ns - self._started_ns,
                wall_ns=entry.trace.wall_ns or 0,
                peak_rss=max((sample.rss for sample in entry.trace.memory if sample.rss), default=None),
            )
            for entry in sorted(others[:_MOST_UNRECORDED], key=lambda entry: entry.started_ns)
        ]
