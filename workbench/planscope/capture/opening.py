"""Opening any file that holds a plan: a saved recording, or an engine's DOT file with or without its log."""

import io
import os
from pathlib import Path

from planscope.capture.polars.dot import engine_of
from planscope.capture.polars.graph import ParseError
from planscope.capture.polars.saved import add_log, from_dot
from planscope.capture.portable import JOURNAL_FORMAT
from planscope.recording import reading
from planscope.recording.model import Recording
from planscope.recording.reading import MAX_MEGABYTES, RecordingError
from plantext import printable

_MOST_BYTES = MAX_MEGABYTES * 10**6
_HEAD_BYTES = 10_000


def load(path: str | os.PathLike[str], *, log: str | os.PathLike[str] | None = None) -> Recording:
    """The recording in a file, or in a DOT file and its log. Raises RecordingError and OSError."""
    return parse(
        _content_of(path), os.fspath(path), None if log is None else (_content_of(log), os.fspath(log))
    )


def parse(content: bytes, file_name: str, log: tuple[bytes, str] | None = None) -> Recording:
    """The recording in a file's bytes. `log` is a log's bytes and name."""
    name = printable(file_name)
    if content.startswith(b'{"format": "%s"' % JOURNAL_FORMAT.encode()):
        raise RecordingError(f"{name} is the journal of a whole run. Name the folder that it is in.")
    if not _as_text(content[:_HEAD_BYTES]).lstrip().startswith(("digraph", "strict ", "graph ")):
        if b"polars-stream: " in content and not content.lstrip().startswith(b"{"):
            raise RecordingError(f"{name} is a log. Open the plan's DOT file with it.")
        recording = reading.parse(content, file_name)
        if log:
            raise RecordingError(f"{name} is a recording. A log can be added only to Polars' DOT file.")
        return recording

    dot = _limited_text(content, name)
    try:
        recording = from_dot(dot)
    except ParseError as error:
        raise RecordingError(f"{name} is not a plan as Polars writes it: {error}.") from None
    if log:
        if engine_of(dot) != "polars":
            raise RecordingError(f"{name} is morselflow's plan. A log can be added only to Polars'.")
        try:
            add_log(recording, dot, _limited_text(log[0], printable(log[1])))
        except ParseError as error:
            raise RecordingError(
                f"{printable(log[1])} is not the log of a streaming query: {error}. Run with "
                "POLARS_VERBOSE=1, and save stderr as UTF-8."
            ) from None
    return recording


def _content_of(path: str | os.PathLike[str]) -> bytes:
    """All of a saved recording. Of any other file, enough to tell whether it is too large."""
    with Path(path).open("rb") as file:
        start = file.read(_MOST_BYTES + 1)
        return start + file.read() if reading.begins_as_saved(start) else start


def _limited_text(content: bytes, name: str) -> str:
    if len(content) > _MOST_BYTES:
        raise RecordingError(f"{name} is larger than {MAX_MEGABYTES} MB, the limit for a plan or a log.")
    return _as_text(content)


def _as_text(content: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors="replace").read()
