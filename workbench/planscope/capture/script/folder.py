"""The folder of a script's recordings, which is kept up to date while the script runs."""

import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from planscope.capture.pacing import Pace
from planscope.capture.polars.entry import Entry
from planscope.capture.polars.listener import Listener
from planscope.capture.script.background import Background
from planscope.capture.script.job import JobMarker
from planscope.files import replacing
from planscope.recording.jobs import Job
from planscope.recording.model import Outcome, keep_digests
from planscope.recording.writing import to_json

_TICK_SECONDS = 0.1
_LONGEST_DELAY_SECONDS = 0.5
"""For how long the recording of a finished query waits for an idle core."""
_DRAFT_SECONDS = 0.25
_CALM_DRAFT_SECONDS = 1
_FAST_GROWTH_BYTES = 200_000_000
_DRAFTING_SHARE = 0.02
_NUMBERED = re.compile(r"(\d{4,18})-.*\.json")


@dataclass
class Saved:
    file: Path
    outcome: Outcome | None = None
    """Of the finished recording."""
    is_audited: bool = False
    bytes_read: int = 0
    bytes_written: int = 0
    """By those of its scans and sinks that are known."""


class Content(NamedTuple):
    """A recording as it is written, and what the summary needs of it."""

    text: str
    outcome: Outcome
    bytes_read: int
    bytes_written: int


def content_of(entry: Entry, job: Job) -> Content:
    """What the entry's file is to hold. This is most of the work that recording a query takes."""
    recording = entry.recording()
    recording.name, recording.job = entry.place, job
    keep_digests(recording, entry.digests)
    return Content(
        to_json(recording),
        recording.outcome,
        sum(node.quantities.bytes_read or 0 for node in recording.nodes),
        sum(node.quantities.bytes_written or 0 for node in recording.nodes),
    )


class Folder:
    """A thread writes each finished query, and drafts of the running ones, which are marked incomplete.

    The numbers go on from any recordings that are there already, so none is lost. Nor is one
    overwritten that another `planscope record` writes meanwhile.
    """

    def __init__(
        self, path: Path, listener: Listener, job: JobMarker, background: Background[Content]
    ) -> None:
        """`background` calls `content_of`."""
        self._path, self._listener, self._job, self._background = path, listener, job, background
        self.earlier = last_number_in(path)
        self.saved: dict[Entry, Saved] = {}
        """Those that have a file."""
        self.errors: dict[Entry, OSError] = {}
        """Why a finished recording could not be written."""
        self.holds_digests = False
        self._numbered = 0
        """How many of the session's entries have been given a number, or passed over."""
        self._last_number = self.earlier
        self._unfinished: dict[Entry, int] = {}
        """The number of each."""
        self._pace, self._draft_at = Pace(_DRAFT_SECONDS, _DRAFTING_SHARE), 0.0
        self._is_closed, self._woken = False, threading.Event()
        # Until the next query has been planned a core is idle, so the best time to write is at once.
        listener.session.on_finish = self._woken.set
        self._thread = threading.Thread(target=self._keep_writing, name="planscope-folder", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Write what is left. The listener must have stopped."""
        self._is_closed = True
        self._woken.set()
        self._background.stop_waiting()
        self._thread.join()
        self._write()
        # In the order of the queries. The script may have emptied the folder.
        entries = [entry for entry in self._listener.session.entries if entry in self.saved]
        self.saved = {entry: self.saved[entry] for entry in entries if self.saved[entry].file.exists()}

    def _keep_writing(self) -> None:
        while not self._is_closed:
            self._woken.wait(_TICK_SECONDS)
            self._woken.clear()
            self._write()

    def _write(self) -> None:
        self._number_new_entries()
        for entry in [entry for entry in self._unfinished if entry.is_settled]:
            if entry.has_recording:
                self._save_finished(entry)
            elif (
                entry in self.saved
            ):  # Without an observer, it shows only at its end whether a query streamed.
                self.saved.pop(entry).file.unlink(missing_ok=True)
            del self._unfinished[entry]
            entry.forget_details()
        if time.monotonic() >= self._draft_at:
            self._draft()

    def _draft(self) -> None:
        if slow := [each for each in self._unfinished if each.has_recording and _is_worth_a_draft(each)]:
            with self._pace.reporting():
                for entry in slow:
                    with suppress(OSError):  # There may be room by the time that it ends.
                        self._save(entry, content_of(self._listener.frozen(entry), self._job.place_of(entry)))
            self._draft_at = time.monotonic() + self._pace.interval

    def _number_new_entries(self) -> None:
        for entry in self._listener.session.entries[self._numbered :]:
            if entry.streams is None and not entry.is_over:
                return  # Later ones wait until it is known whether this one needs a number.
            self._numbered += 1
            if entry.has_recording:
                self._last_number += 1
                self._unfinished[entry] = self._last_number

    def _save_finished(self, entry: Entry) -> None:
        ended_ns = entry.started_ns + (entry.trace.wall_ns or 0)
        patience = _LONGEST_DELAY_SECONDS - (time.monotonic_ns() - ended_ns) / 1e9
        content = self._background.call(patience, entry.frozen(), self._job.place_of(entry))
        entry.trace.outcome = content.outcome
        self.holds_digests |= bool(entry.digests)
        try:
            self._save(entry, content)
        except OSError as error:  # The script goes on, and its user is told at the end.
            self.errors[entry] = error
        else:
            saved = self.saved[entry]
            saved.outcome, saved.is_audited = content.outcome, bool(entry.audit and entry.audit["audit"])
            saved.bytes_read, saved.bytes_written = content.bytes_read, content.bytes_written

    def _save(self, entry: Entry, content: Content) -> None:
        file = self.saved[entry].file if entry in self.saved else self._claim_file(entry)
        try:
            with replacing(file) as draft:
                draft.write_text(content.text, encoding="utf-8")
        except OSError:
            if entry not in self.saved:
                file.unlink(missing_ok=True)
            raise
        self.saved.setdefault(entry, Saved(file))

    def _claim_file(self, entry: Entry) -> Path:
        """Make an empty file. If another command has taken its name, the next number is tried."""
        while True:
            file = self._path / file_name(self._unfinished[entry], entry)
            try:
                file.touch(exist_ok=False)
            except FileExistsError:
                self._last_number += 1
                self._unfinished[entry] = self._last_number
            else:
                return file


def last_number_in(folder: Path) -> int:
    """The highest number that a recording there has, or 0."""
    matches = (_NUMBERED.fullmatch(file.name) for file in folder.iterdir())
    return max((int(found[1]) for found in matches if found), default=0)


def file_name(number: int, entry: Entry) -> str:
    """Such as `0001-job-line17.json`."""
    return f"{number:04}-{_stem(entry)}.json"


def _stem(entry: Entry) -> str:
    call = entry.trace.call
    return re.sub(r"\W+", "_", PurePath(call.file).stem)[:40] + f"-line{call.line}" if call else "query"


def _is_worth_a_draft(entry: Entry) -> bool:
    """A draft takes a core from the query, so it comes early only if memory may soon run out."""
    samples = entry.trace.memory[:]
    grown = (samples[-1].rss or 0) - (samples[0].rss or 0) if samples else 0
    patience = _DRAFT_SECONDS if grown >= _FAST_GROWTH_BYTES else _CALM_DRAFT_SECONDS
    return time.monotonic_ns() - entry.started_ns >= patience * 1e9
