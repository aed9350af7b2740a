"""Estimating the size of a Parquet file's columns in memory, from the figures in its footer."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

VIEW_BYTES = 16
"""Polars keeps this much for each string, beside its text."""
_VALUE_BYTES = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "FIXED_LEN_BYTE_ARRAY": 16}
WHOLE_TYPES = ("BOOLEAN", "INT32", "INT64")
_MAX_ROW_GROUPS = 32


class ColumnSize(NamedTuple):
    """An estimate of a column in memory."""

    bytes: float = 8
    """For each row."""
    is_measured: bool = True
    """False if the values may be far larger."""
    is_fixed: bool = True
    """False for text and lists."""
    distinct: int | None = None
    """A bound on the number of its values."""
    is_borrowed: bool = False
    """Whether it still lies in a table that the job had in memory, so that to keep it costs nothing."""


class FileSize(NamedTuple):
    """The size of a file and, for Parquet, of its parts."""

    bytes: int
    rows: int | None = None
    largest_row_group: int | None = None
    columns: dict[str, ColumnSize] = {}  # noqa: RUF012 (it is never changed)


class Chunk(NamedTuple):
    """One leaf column of one row group."""

    path: str
    physical_type: str
    values: int
    uncompressed_bytes: int
    bounds: tuple[int, int] | None
    """The least and the greatest value, for whole numbers."""


def parquet_size(size: int, group_rows: Sequence[int], chunks_in: Callable[[int], list[Chunk]]) -> FileSize:
    """`chunks_in` takes the index of a row group. It is asked for only a sample of them."""
    groups = range(len(group_rows))
    sample = [*groups[: -1 : len(groups) // _MAX_ROW_GROUPS + 1], *groups[-1:]]
    rows = sum(group_rows[group] for group in sample)
    if not rows:
        return FileSize(size)
    chunks = defaultdict(list)
    for group in sample:
        for chunk in chunks_in(group):
            chunks[chunk.path.partition(".")[0]].append(chunk)
    columns = {name: _column_size(parts, rows) for name, parts in chunks.items()}
    return FileSize(size, sum(group_rows), max(group_rows), columns)


def _column_size(chunks: list[Chunk], rows: int) -> ColumnSize:
    """A list or a struct has a chunk for each of its leaves, in each row group."""
    is_flat = sum(chunk.values for chunk in chunks) == rows
    is_fixed = is_flat and all(chunk.physical_type != "BYTE_ARRAY" for chunk in chunks)
    size = sum(map(_decoded_bytes, chunks)) / rows
    return ColumnSize(size, is_fixed=is_fixed, distinct=_distinct(chunks) if is_flat else None)


def _decoded_bytes(chunk: Chunk) -> int:
    if chunk.physical_type == "BYTE_ARRAY":  # Equal strings of a dictionary share their text in memory too.
        return chunk.values * VIEW_BYTES + chunk.uncompressed_bytes
    return chunk.values * _VALUE_BYTES.get(chunk.physical_type, 8)


def _distinct(chunks: list[Chunk]) -> int | None:
    """Whole numbers and dates can have no more values than lie between their least and their greatest."""
    bounds = [chunk.bounds for chunk in chunks if chunk.bounds]
    if len(bounds) < len(chunks):
        return None
    span = max(greatest for _, greatest in bounds) - min(least for least, _ in bounds)
    return span + 1 if span >= 0 else None  # Large unsigned numbers are stored as negative ones.
