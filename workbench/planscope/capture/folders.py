"""Reading a folder of recordings, such as `planscope record` writes."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from planscope.capture.opening import load
from planscope.capture.portable import SUFFIX
from planscope.recording.jobs import Job
from planscope.recording.model import Outcome, Status
from planscope.recording.reading import RecordingError, begins_as_saved
from planscope.recording.runs import Run, SavedQuery, runs_of
from plantext import printable

_FORMAT_NAME = b'"planscope-recording"'
_HEAD_BYTES = 4_096
_START_BYTES = 65_536
_NUMBERED = re.compile(r"(\d{4,18})-.*\.json")


class ListedFile(NamedTuple):
    """A recording's file, and enough of it to tell its run."""

    file: Path
    job: Job | None
    status: Status


class _Head(BaseModel):
    outcome: Outcome
    job: Job | None = None


def recording_files(folder: Path) -> list[Path]:
    """The folder's recordings and DOT files, in order. Those in a journal are written first."""
    unpack_journals(folder)
    return in_order(filter(holds_a_plan, folder.iterdir()))


def journals_in(folder: Path) -> list[Path]:
    """In the order of their runs. Hidden files, such as macOS adds to an archive, are left out."""
    return sorted(file for file in folder.glob(f"[!.]*{SUFFIX}") if file.is_file())


def unpack_journals(folder: Path) -> None:
    """Write the recordings of each run that the recorder file has left. Raises RecordingError and OSError."""
    if journals := journals_in(folder):
        from planscope.capture.unpacking import unpack  # It loads all that reads Polars' plans.

        files = (file for file in folder.iterdir() if holds_a_plan(file) and not file.is_symlink())
        known = [(file, job, status) for file, job, status in map(listed, files) if job]
        for journal in journals:
            unpack(journal, known)


def in_order(files: Iterable[Path]) -> list[Path]:
    """By their numbers, and then by their names."""

    def place(file: Path) -> tuple[int, str]:
        numbered = _NUMBERED.fullmatch(file.name)
        return int(numbered[1]) if numbered else 0, file.name

    return sorted(files, key=place)


def listed_runs(folder: Path) -> list[Run[ListedFile]]:
    """The latest comes last. Raises RecordingError if there is none or a file is damaged, and OSError."""
    files = recording_files(folder)
    if not files:
        raise RecordingError(
            f"{printable(str(folder))} is a folder with no recordings. `planscope record` writes them."
        )
    return runs_of(map(listed, files))


def listed(file: Path) -> ListedFile:
    """A saved recording names its run before its notes, so of a large file only the start is read."""
    with file.open("rb") as stream:
        start, found, _ = stream.read(_START_BYTES).partition(b',"notes":')
    if found and begins_as_saved(start):
        with suppress(ValidationError):  # `load` says what is wrong with it.
            head = _Head.model_validate_json(start + b"}")
            return ListedFile(file, head.job, head.outcome.status)
    recording = load(file)
    return ListedFile(file, recording.job, recording.outcome.status)


def loaded(run: Run[ListedFile]) -> Run[SavedQuery]:
    """Raises RecordingError and OSError."""
    return Run(tuple(SavedQuery(each.file, load(each.file)) for each in run.queries))


def holds_a_plan(path: Path) -> bool:
    """An empty file is one whose name the recorder has claimed, and that it is about to write."""
    if path.suffix.lower() not in (".json", ".dot") or path.name.startswith(".") or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    is_ours = _FORMAT_NAME in head or _NUMBERED.fullmatch(path.name) is not None
    return bool(head) and (is_ours or path.suffix.lower() == ".dot")
