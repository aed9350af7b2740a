"""The line of the user's code that a node or an expression came from."""

import linecache
import sys
from pathlib import Path
from types import FrameType
from typing import NamedTuple

_PACKAGE_FOLDER = str(Path(__file__).parent / "_").removesuffix("_")


class Source(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"{self.file}, line {self.line}" + (f": {text}" if text else "")


def caller() -> Source | None:
    """The innermost line on the call stack that is outside this package."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame = frame.f_back
    return None if frame is None else Source(frame.f_code.co_filename, frame.f_lineno)
