"""What a scan's first file says of its size. Only a Parquet file is opened, and only its footer is read."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from planscope.capture.polars.blame.sizes import WHOLE_TYPES, Chunk, FileSize, parquet_size


def size_of(path: Path, file_format: str | None) -> FileSize | None:
    """None unless it is a plain file on this machine."""
    with suppress(OSError, ValueError):
        if path.is_file():
            status = path.stat()
            if file_format == "parquet":
                return _parquet_size(path, status.st_size, status.st_mtime_ns)
            return FileSize(status.st_size)
    return None


@lru_cache(maxsize=256)
def _parquet_size(path: Path, size: int, _changed_ns: int) -> FileSize:
    """A running query is written out several times a second, so the answer is kept until the file changes."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        footer = pq.read_metadata(path)
    except pa.ArrowException:
        return FileSize(size)
    groups = [footer.row_group(index) for index in range(footer.num_row_groups)]
    return parquet_size(size, [group.num_rows for group in groups], lambda index: _chunks_in(groups[index]))


def _chunks_in(group: Any) -> list[Chunk]:
    return [
        Chunk(
            chunk.path_in_schema,
            chunk.physical_type,
            chunk.num_values,
            chunk.total_uncompressed_size,
            _bounds(chunk),
        )
        for chunk in map(group.column, range(group.num_columns))
    ]


def _bounds(chunk: Any) -> tuple[int, int] | None:
    statistics = chunk.statistics if chunk.physical_type in WHOLE_TYPES else None
    return (
        (statistics.min_raw, statistics.max_raw)
        if statistics is not None and statistics.has_min_max
        else None
    )
