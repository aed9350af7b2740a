"""A folder of recordings that the page shows, and that a script may still be writing to."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from planscope.analysis.jobs.summary import JobQuery
from planscope.capture.folders import ListedFile, holds_a_plan, in_order, listed, unpack_journals
from planscope.capture.opening import load
from planscope.capture.portable import SUFFIX
from planscope.recording.jobs import Job
from planscope.recording.reading import RecordingError
from planscope.recording.runs import Run, runs_of

_FRESH_SECONDS = 10
"""A run whose recorder is out of sight, as in a container, counts as running for this long after a write."""


class _Stamp(NamedTuple):
    """A file is replaced whole, so this changes with its content."""

    inode: int
    written_ns: int
    size: int


class Listing(NamedTuple):
    """The folder at one moment. Two are equal if nothing has changed between them."""

    runs: list[Run[ListedFile]]
    running: frozenset[int]
    """The indexes of the runs whose scripts have not ended."""
    problems: list[str]
    """Why some files cannot be read."""
    stamps: dict[str, _Stamp]


class RunFolder:
    """All tabs share it. It reads a file again only when that has changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._listed: dict[str, tuple[_Stamp, ListedFile | str | None]] = {}
        """For each name: its recording, or why it cannot be read, or None for a file of another kind."""
        self._loaded: dict[str, tuple[_Stamp, JobQuery | None]] = {}
        self._runs: list[Run[ListedFile]] = []
        self._journals: dict[str, _Stamp] = {}
        self._journal_problems: list[str] = []

    def listing(self) -> Listing:
        """A folder that has gone is taken for an empty one, since a script may be about to make it again."""
        with self._lock:
            self._unpack()
            stamps = _stamps_in(self.path)
            known = self._listed
            if stamps != {name: stamp for name, (stamp, _) in known.items()}:
                self._listed = {
                    name: known[name]
                    if name in known and known[name][0] == stamp
                    else (stamp, self._list(name))
                    for name, stamp in stamps.items()
                }
                self._loaded = {name: each for name, each in self._loaded.items() if name in stamps}
                self._sort_into_runs()
            problems = [each for _, each in self._listed.values() if isinstance(each, str)]
            problems += self._journal_problems
            running = (index for index, run in enumerate(self._runs) if _is_running(run, stamps))
            return Listing(self._runs, frozenset(running), problems, stamps)

    def loaded(self, run: Run[ListedFile]) -> Run[JobQuery] | None:
        """Without any file that turns out to be damaged. None if they all are."""
        with self._lock:
            queries = tuple(filter(None, (self._load(each.file) for each in run.queries)))
        return Run(queries) if queries else None

    def _unpack(self) -> None:
        """A journal may arrive or grow while the page is open."""
        journals = _stamps_in(self.path, SUFFIX)
        if journals != self._journals:
            self._journals, self._journal_problems = journals, []
            try:
                unpack_journals(self.path)
            except (OSError, RecordingError) as error:
                self._journal_problems = [str(error)]

    def _sort_into_runs(self) -> None:
        files = {each.file: each for _, each in self._listed.values() if isinstance(each, ListedFile)}
        self._runs = runs_of(files[file] for file in in_order(files))

    def _list(self, name: str) -> ListedFile | str | None:
        try:
            return listed(self.path / name) if holds_a_plan(self.path / name) else None
        except (OSError, RecordingError) as error:
            return str(error)

    def _load(self, file: Path) -> JobQuery | None:
        if file.name not in self._listed:
            return None
        stamp, _ = self._listed[file.name]
        if file.name not in self._loaded or self._loaded[file.name][0] != stamp:
            try:
                self._loaded[file.name] = stamp, JobQuery(file, load(file))
            except (OSError, RecordingError) as error:
                self._loaded[file.name], self._listed[file.name] = (stamp, None), (stamp, str(error))
                self._sort_into_runs()
        return self._loaded[file.name][1]


def _stamps_in(folder: Path, suffix: str = "") -> dict[str, _Stamp]:
    stamps = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in (
            entry for entry in entries if entry.name.endswith(suffix) and not entry.name.startswith(".")
        ):
            with suppress(OSError):
                found = entry.stat()
                stamps[entry.name] = _Stamp(found.st_ino, found.st_mtime_ns, found.st_size)
    return stamps


def _is_running(run: Run[ListedFile], stamps: dict[str, _Stamp]) -> bool:
    if run.job is None or run.end is not None:
        return False
    written_ns = max(stamps[each.file.name].written_ns for each in run.queries)
    return _has_its_recorder(run.job) or time.time() - written_ns / 1e9 < _FRESH_SECONDS


def _has_its_recorder(job: Job) -> bool:
    """Another process may have got its id since, or have it on this machine, so its start must fit too."""
    if job.recorder is not None:
        with suppress(psutil.Error, ValueError, OverflowError):
            process = psutil.Process(job.recorder.pid)
            return (
                abs(process.create_time() - job.recorder.started) < 2
                and process.status() != psutil.STATUS_ZOMBIE
            )
    return False
