"""Making recordings of a journal, by feeding it to the session that `planscope record` feeds live.

The journal comes from another machine. No file that it names is opened, and it chooses no path to write to.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from planscope.capture import job_code
from planscope.capture.polars.blame.sizes import FileSize
from planscope.capture.polars.entry import Entry
from planscope.capture.polars.session import Session
from planscope.capture.portable import JOURNAL_FORMAT, JOURNAL_VERSION
from planscope.capture.resident import Resident
from planscope.capture.script.endings import as_a_shell_reports, ending_of
from planscope.capture.script.folder import content_of, file_name, last_number_in
from planscope.capture.script.job import JobMarker
from planscope.files import replacing
from planscope.recording.jobs import Job
from planscope.recording.model import Status
from planscope.recording.reading import MAX_MEGABYTES, RecordingError
from plantext import printable

_LONGEST_LINE = MAX_MEGABYTES * 10**6
_FILE_SIZE: TypeAdapter[FileSize] = TypeAdapter(FileSize)
_LINES = TypeAdapter(list[str])


def unpack(journal: Path, known: Sequence[tuple[Path, Job, Status]]) -> None:
    """Write those of its recordings that are not among the `known` files yet, beside it.

    A journal may still be growing, so the recording of a query that had not ended is written again.
    """
    lines = _lines_of(journal)
    if (header := next(lines, None)) is None:
        return
    with _blaming(journal, "line 1"):
        replay = _Replay(_checked(json.loads(header), journal))
    ours = [(file, job, status) for file, job, status in known if job.run == replay.job.run]
    if any(job.end for _, job, _ in ours):
        return
    for number, line in enumerate(lines, 2):
        with _blaming(journal, f"line {number}"):
            replay.take(json.loads(line))
    try:
        _save(replay, journal, {job.start_ns: (file, status) for file, job, status in ours})
    except OSError as error:
        raise RecordingError(
            f"The recordings in {printable(str(journal))} cannot be written beside it: {error.strerror}. "
            "Copy the folder to where they can."
        ) from None


class _Replay:
    """A run, as far as its journal has been read."""

    def __init__(self, header: dict[str, Any]) -> None:
        self.job = Job.model_validate(header["job"] | {"recorder": None, "end": None})
        self._started_ns = int(header["t"])
        self.marker = JobMarker(self.job, self._started_ns)
        self.session = Session(echo=lambda _: None)
        self.code: dict[str, list[str]] = {}
        self.sizes: dict[str, FileSize] = {}
        self.end: dict[str, Any] | None = None

    def take(self, line: dict[str, Any]) -> None:
        if "code" in line:
            self.code[line["code"]] = _LINES.validate_python(line["lines"])
        elif "data" in line:
            if line["size"]:
                self.sizes[line["data"]] = _FILE_SIZE.validate_python(line["size"])
        else:
            for event in (part for part in line["parts"] if not isinstance(part, str)):
                event.pop("dot_file", None)
                if event["event"] == "over":
                    self._take_the_end(event)
            resident = line["memory"] and Resident(*map(int, line["memory"]))
            self.session.take_parts(line["parts"], int(line["t"]), resident, is_due=bool(line["parts"]))

    def _take_the_end(self, event: dict[str, Any]) -> None:
        ending = ending_of(
            event["code"], event["max_memory"], event["capacity"], has_outgrown=event["has_outgrown"]
        )
        event["outcome"] = ending.model_dump()
        code, death = as_a_shell_reports(event["code"], ending)
        self.end = {"code": code, "message": death, "wall_ns": event["at_ns"] - self._started_ns}


def _save(replay: _Replay, journal: Path, saved: dict[int, tuple[Path, Status]]) -> None:
    """`saved` has the files of an earlier unpacking, by when their queries began."""
    files: list[Path] = []
    number = last_number_in(journal.parent)
    for entry in (entry for entry in replay.session.entries if entry.has_recording):
        with _blaming(journal, f"query {len(files) + 1}"), job_code.read_from(replay.code):
            place = replay.marker.place_of(entry)
            file, status = saved.get(place.start_ns, (None, "incomplete"))
            entry.trace.file_sizes = replay.sizes
            text = content_of(entry, place).text if status == "incomplete" else None
        if file is None:
            number, file = _claim_file(journal.parent, number, entry)
        if text is not None:
            with replacing(file) as draft:
                draft.write_text(text, encoding="utf-8")
        files.append(file)
    if replay.end:
        with _blaming(journal, "its end"):
            replay.marker.add_end(files, replay.session, **replay.end)


def _claim_file(folder: Path, last_number: int, entry: Entry) -> tuple[int, Path]:
    while True:
        last_number += 1
        file = folder / file_name(last_number, entry)
        with suppress(FileExistsError):
            file.touch(exist_ok=False)
            return last_number, file


def _lines_of(journal: Path) -> Iterator[bytes]:
    """Without a last line that was broken off, as by a kill."""
    with journal.open("rb") as file:
        while (line := file.readline(_LONGEST_LINE)).endswith(b"\n"):
            yield line
    if len(line) == _LONGEST_LINE:
        raise RecordingError(
            f"{printable(str(journal))} has a line of more than {MAX_MEGABYTES} MB, the limit."
        )


def _checked(header: dict[str, Any], journal: Path) -> dict[str, Any]:
    if (header["format"], header["version"]) != (JOURNAL_FORMAT, JOURNAL_VERSION):
        raise RecordingError(
            f"{printable(str(journal))} is not a journal that this planscope reads. Open it with the one "
            "that made the recorder file."
        )
    return header


@contextmanager
def _blaming(journal: Path, place: str) -> Iterator[None]:
    """The session trusts the tap, so what is malformed shows as any of these."""
    try:
        yield
    except RecordingError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise RecordingError(
            f"{printable(str(journal))} is damaged at {place}. Copy it again, or take it out of the folder."
        ) from error
