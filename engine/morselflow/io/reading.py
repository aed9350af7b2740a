"""What a scan needs from a file of any format."""

import threading
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.exceptions import ComputeError, DataWarning, DuplicateError
from morselflow.io.paths import File
from morselflow.source import Source
from morselflow.text import printable
from morselflow.types import Schema

PIECE_BYTES = 32 << 20
"""A row group or a record batch that would decode to more than this is read in parts."""


class Piece(ABC):
    """A bounded number of rows. Any thread can decode them, while others decode other pieces."""

    rows: int
    group: int
    """Which of its file's row groups, record batches or blocks it comes from."""
    nbytes = 0
    """What it holds before it is decoded."""

    @abstractmethod
    def read(self, columns: Sequence[str]) -> Frame: ...

    def slice(self, offset: int, rows: int) -> "Piece":
        return _PartOfPiece(self, offset, rows, self.group)


@dataclass
class _PartOfPiece(Piece):
    piece: Piece
    offset: int
    rows: int
    group: int

    def read(self, columns: Sequence[str]) -> Frame:
        return self.piece.read(columns).slice(self.offset, self.rows)


class Bounds(NamedTuple):
    """One column's statistics, with an entry for each row group. A null is not known."""

    least: Array
    most: Array
    has_nulls: Array
    has_values: Array


class Notes:
    """What the readers of one scan have to tell the user. Any thread may add to it."""

    def __init__(self, source: Source | None = None) -> None:
        self._source = source or Source("<query>", 0)
        self._counts = Counter[str]()
        self._warnings: dict[object, str] = {}
        self._lock = threading.Lock()

    def count(self, what: str, more: int) -> None:
        with self._lock:
            self._counts[what] += more

    def warn(self, topic: object, text: str, value: str | None = None) -> None:
        """Only the first on each topic is given. The facts leave the `value` out, as they hold no data."""
        with self._lock:
            if topic in self._warnings:
                return
            self._warnings[topic] = text
        example = "" if value is None else f'. One such value is "{printable(value, 60)}"'
        warnings.warn_explicit(printable(text) + example, DataWarning, self._source.file, self._source.line)

    def facts(self) -> dict[str, str]:
        with self._lock:
            counts = {what: f"{count:,}" for what, count in self._counts.items() if count}
            return counts | {f"warning {n}": text for n, text in enumerate(self._warnings.values(), 1)}


class OpenFile(ABC):
    """Its pieces can be read until it is closed."""

    file: File
    schema: Schema
    rows: int | None = None
    groups: int | None = None
    """Both are None unless the file states them."""

    @abstractmethod
    def pieces(self, columns: Sequence[str], notes: Notes) -> Iterator[Piece]:
        """All the rows, in order. No other columns than these will be asked of them."""

    def bounds(self, column: str) -> Bounds | None:
        return None

    @abstractmethod
    def close(self) -> None: ...


def rows_of_a_part(rows: int, nbytes: int) -> int:
    """Into parts of how many rows to cut a row group that would decode to `nbytes`."""
    return max(rows if nbytes <= PIECE_BYTES else rows * (PIECE_BYTES // 2) // nbytes, 1)


@contextmanager
def naming(file: File, format: str) -> Iterator[None]:
    """Put the file's name on the errors of pyarrow and of the system."""
    try:
        yield
    except MemoryError:
        raise
    except DuplicateError as error:
        raise DuplicateError(f"{file} cannot be read: {error.args[0].partition('. Give')[0]}") from None
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ComputeError(f"{file} cannot be read as {format}: {error}") from error
