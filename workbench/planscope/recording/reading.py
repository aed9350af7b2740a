"""Reading a saved recording. It is only ever data: no code runs, and no other file is opened."""

import json
from typing import TypeVar

import psutil
from pydantic import ValidationError
from rich.filesize import decimal

from planscope.recording.consistency import contradictions
from planscope.recording.garbage import without_collections
from planscope.recording.migration import Version1, migrated
from planscope.recording.model import Recording
from planscope.recording.packing import PackedRecording, unpacked
from plantext import printable

MAX_MEGABYTES = 100
"""The limit for a file that `save` did not write."""
_MAX_DIGITS = 100
_BYTES_PER_ITEM = 40

_FORMAT = Recording.model_fields["format"].default
_VERSION = Recording.model_fields["version"].default
_Form = TypeVar("_Form", bound=Recording)


class RecordingError(ValueError):
    """A file is not a recording that this release can read. The message says why."""


def parse(content: bytes, file_name: str) -> Recording:
    """The recording in a file's bytes. Messages call the file `file_name`."""
    try:
        with without_collections():
            return _parse(content)
    except RecordingError as error:
        raise RecordingError(f"{printable(file_name)} {printable(str(error), 400)}") from None


def begins_as_saved(content: bytes) -> bool:
    """Whether a file begins as `save` begins one. Such a file may be of any size."""
    return content.startswith(f'{{"format":"{_FORMAT}",'.encode())


def _parse(content: bytes) -> Recording:
    if len(content) > MAX_MEGABYTES * 10**6 and not begins_as_saved(content):
        raise RecordingError(
            f"is larger than {MAX_MEGABYTES} MB, and is not a recording as planscope saves one."
        )
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and error.object.lstrip().startswith(b"{"):
            raise RecordingError("is cut off: it stops in the middle of a character.") from None
        raise RecordingError(f"is not a recording: byte {error.start} is not UTF-8 text.") from None
    if _version_of(_as_json(text)) == 1:
        return migrated(_consistent(_validated(text, Version1)))
    saved = _validated(text, PackedRecording)
    _check_room(saved)
    return _consistent(unpacked(saved), saved)


def _validated(text: str, form: type[_Form]) -> _Form:
    try:
        return form.model_validate_json(text, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        raise RecordingError(f"is damaged at {place.lstrip('.') or 'its top'}: {first['msg']}.") from None


def _consistent(recording: _Form, saved: PackedRecording | None = None) -> _Form:
    if contradiction := next(contradictions(recording, saved), None):
        raise RecordingError(f"is damaged: {contradiction}.")
    return recording


def _check_room(saved: PackedRecording) -> None:
    """Each entry is whole in memory, so a small file can stand for a recording that is far too large."""
    ids = {id for phase in saved.phases for id in (*phase.ports, *phase.states, *phase.metrics)}
    width = max(len(ids), len(saved.nodes))
    needed = (len(saved.phases) + len(saved.memory)) * width * _BYTES_PER_ITEM
    if needed > psutil.virtual_memory().total:
        raise RecordingError(f"needs about {decimal(needed)} of memory, which is more than this machine has.")


def _as_json(text: str) -> object:
    if not text.strip():
        raise RecordingError("is empty.")
    try:
        return json.loads(text, parse_int=_whole_number)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        # A cut can fall inside a string, or inside a word such as `null`. No bracket closes after it.
        unclosed = error.msg.startswith("Unterminated") or not set(text[error.pos :]) & set("]}")
        if text.lstrip().startswith("{") and unclosed and error.msg != "Extra data":
            raise RecordingError(f"is cut off: its JSON stops short at {place}.") from None
        raise RecordingError(f"is not a recording: it is not JSON at {place} ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise RecordingError(
            "is not a recording: its JSON nests too deep or has too long a number."
        ) from None


def _whole_number(digits: str) -> int:
    """Whatever reads a recording may divide by its figures, or hand them to a browser."""
    if len(digits) > _MAX_DIGITS:
        raise ValueError(digits)
    return int(digits)


def _version_of(document: object) -> int:
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise RecordingError(f'is JSON but not a recording: it lacks "format": "{_FORMAT}".')
    version = document.get("version")
    if type(version) is not int:
        raise RecordingError("is damaged at version: it should be a whole number.")
    if version > _VERSION:
        raise RecordingError(
            f"is a newer recording, of version {version}. This planscope reads up to {_VERSION}: upgrade it."
        )
    return version
