"""Reading a folder of recordings, such as `planscope record` writes."""

import re
from pathlib import Path

from planscope.capture.opening import load
from planscope.recording.reading import RecordingError
from planscope.recording.runs import Run, SavedQuery, runs_of
from plantext import printable

_FORMAT_NAME = b'"planscope-recording"'
_HEAD_BYTES = 4_096
_NUMBERED = re.compile(r"(\d{4,18})-.*\.json")


def recording_files(folder: Path) -> list[Path]:
    """The folder's recordings and DOT files, in the order of their numbers and names."""

    def order(file: Path) -> tuple[int, str]:
        numbered = _NUMBERED.fullmatch(file.name)
        return int(numbered[1]) if numbered else 0, file.name

    return sorted(filter(_holds_a_plan, folder.iterdir()), key=order)


def runs_in(folder: Path) -> list[Run[SavedQuery]]:
    """The latest comes last. Raises RecordingError if there is none or a file is damaged, and OSError."""
    files = recording_files(folder)
    if not files:
        raise RecordingError(
            f"{printable(str(folder))} is a folder with no recordings. `planscope record` writes them."
        )
    return runs_of(SavedQuery(file, load(file)) for file in files)


def _holds_a_plan(path: Path) -> bool:
    """An empty file is one whose name the recorder has claimed, and that it is about to write."""
    if path.suffix.lower() not in (".json", ".dot") or path.name.startswith(".") or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    is_ours = _FORMAT_NAME in head or _NUMBERED.fullmatch(path.name) is not None
    return bool(head) and (is_ours or path.suffix.lower() == ".dot")
