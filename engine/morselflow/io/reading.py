"""What a scan needs from a file of any format."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows
from morselflow.exceptions import ComputeError, DuplicateError
from morselflow.io.notes import Notes
from morselflow.io.paths import File
from morselflow.types import Schema

GroupName = Literal["row groups", "record batches", "blocks"]
"""What a format calls the runs of rows that its files are made of."""

SPLIT_BYTES = 32 << 20
"""A row group or a record batch that would decode to more than this is read in parts."""

MANY_FILES = 256
FEW_ROWS = 4096
"""In a scan of many files with few rows each, the cost for each file outweighs the cost for each row."""


class Split(ABC):
    """A piece of a file, with a bounded number of rows. Threads can decode different splits at once."""

    rows: int
    group: int
    """Which of its file's row groups, record batches or blocks it comes from."""
    nbytes = 0
    """What it holds before it is decoded."""

    @abstractmethod
    def read(self, columns: Sequence[str]) -> Frame:
        """Decode these columns."""

    def read_rows(self, columns: Sequence[str], rows: Rows) -> Frame:
        """Only these rows, which ascend. A format may be able to leave the others undecoded."""
        return self.read(columns).keep(rows)

    def slice(self, offset: int, rows: int) -> "Split":
        """A split of only some of its rows."""
        return _PartOfSplit(self, offset, rows, self.group)


@dataclass
class _PartOfSplit(Split):
    split: Split
    offset: int
    rows: int
    group: int

    def read(self, columns: Sequence[str]) -> Frame:
        return self.read_rows(columns, buffers.every_row(self.rows))

    def read_rows(self, columns: Sequence[str], rows: Rows) -> Frame:
        return self.split.read_rows(columns, rows + np.uint32(self.offset))


class Bounds(NamedTuple):
    """One column's statistics, with an entry for each row group. A null is not known."""

    least: Array
    most: Array
    has_nulls: Array
    has_values: Array


class OpenFile(ABC):
    """One file of a scan. Its splits can be read until it is closed."""

    file: File
    schema: Schema
    rows: int | None = None
    groups: int | None = None
    """Both are None unless the file states them."""

    @abstractmethod
    def splits(self, columns: Sequence[str], notes: Notes) -> Iterator[Split]:
        """All the rows, in order. No other columns than these will be asked of them."""

    def bounds(self, column: str) -> Bounds | None:
        """A column's statistics, if the file has them."""
        return None

    @abstractmethod
    def close(self) -> None:
        """Let go of the file."""


def rows_of_a_part(rows: int, nbytes: int) -> int:
    """Into parts of how many rows to cut a row group that would decode to `nbytes`."""
    return max(rows if nbytes <= SPLIT_BYTES else rows * (SPLIT_BYTES // 2) // nbytes, 1)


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
