"""Reading Parquet, a row group at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from morselflow import types
from morselflow.compute.frame import Frame, table_to_frames
from morselflow.exceptions import ComputeError, SchemaError
from morselflow.io.dataset import Dataset, Piece
from morselflow.types import Schema


class ParquetDataset(Dataset):
    format = "parquet"
    piece_name = "row groups"

    def __init__(self, paths: Sequence[Path]) -> None:
        self._files = [_File(path) for path in paths]
        first = self._files[0]
        for file in self._files[1:]:
            _require_same_columns(first, file)
        super().__init__(paths, first.schema)

    def pieces(self) -> list[Piece]:
        return [
            _RowGroup(file, index) for file in self._files for index in range(file.metadata.num_row_groups)
        ]


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _reading(path), pq.ParquetFile(path, arrow_extensions_enabled=False) as file:
            self.metadata = file.metadata
            self.schema: Schema = types.schema_of(file.schema_arrow)
            # Parquet numbers the leaves of the schema. A nested column has several, which are adjacent.
            self.leaves: dict[str, list[int]] = {name: [] for name in self.schema}
            for leaf, parts in enumerate(file.reader.column_paths):
                self.leaves[parts[0]].append(leaf)


@dataclass(frozen=True)
class _RowGroup:
    file: _File
    index: int

    @property
    def rows(self) -> int:
        return int(self.file.metadata.row_group(self.index).num_rows)

    def read(self, columns: Sequence[str]) -> Frame:
        file = self.file
        if not columns or not self.rows:
            return Frame(Frame.empty({name: file.schema[name] for name in columns}).columns, self.rows)
        repetitive = [file.leaves[name][0] for name in columns if self._is_repetitive_text(name)]
        with _reading(file.path), pa.OSFile(str(file.path)) as source:
            reader = pq.ParquetReader()
            # Pre-buffering would read on pyarrow's own threads, outside the query's `threads`.
            reader.open(source, metadata=file.metadata, read_dictionary=repetitive, pre_buffer=False)
            leaves = [leaf for name in columns for leaf in file.leaves[name]]
            table = reader.read_row_group(self.index, column_indices=leaves, use_threads=False)
            return Frame.concat(table_to_frames(table)).select(columns)

    def _is_repetitive_text(self, name: str) -> bool:
        """Whether the column is stored as a small dictionary, which is then far quicker to keep as one."""
        if not types.is_text(self.file.schema[name]):
            return False
        chunk = self.file.metadata.row_group(self.index).column(self.file.leaves[name][0])
        # Without a dictionary, each value takes 4 bytes for its length alone.
        return bool(chunk.has_dictionary_page and chunk.total_uncompressed_size < 4 * self.rows)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        raise ComputeError(f'"{path}" cannot be read as Parquet: {error}') from error


def _require_same_columns(first: _File, other: _File) -> None:
    for name in {**first.schema, **other.schema}:
        if first.schema.get(name) != other.schema.get(name):
            one, two = (
                f'{types.type_name(file.schema[name]) if name in file.schema else "missing"} in "{file.path}"'
                for file in (first, other)
            )
            raise SchemaError(
                f'the files of one scan must have the same columns, but "{name}" is {one} and {two}'
            )
