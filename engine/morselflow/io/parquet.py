"""Reading Parquet: a row group at a time, or a part of one if it is large."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self
from weakref import WeakValueDictionary

import pyarrow as pa
import pyarrow.parquet as pq

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows
from morselflow.io import parquet_int96
from morselflow.io.dataset import Dataset
from morselflow.io.notes import Notes
from morselflow.io.pages.chunks import Chunk, IndexedChunk
from morselflow.io.pages.column import FlatColumn
from morselflow.io.pages.headers import UnusualPagesError
from morselflow.io.parquet_statistics import bounds_of
from morselflow.io.paths import File
from morselflow.io.reading import FEW_ROWS, MANY_FILES, Bounds, OpenFile, Split, naming, rows_of_a_part
from morselflow.types import Schema

_STREAM_BUFFER = 256 << 10


class ParquetDataset(Dataset):
    format = "parquet"
    group_name = "row groups"

    def _stored_schema(self) -> Schema:
        with closing(_ParquetFile(self.files[0], self.options.schema or {})) as first:
            self._first_footer = first.footer
        return first.schema if self.options.schema is None else self.options.schema

    def open(self, index: int) -> OpenFile:
        footer = None if index else self._first_footer
        return _ParquetFile(
            self.files[index], self.schema, footer, is_one_of_many=len(self.files) > MANY_FILES
        )


class _Footer(NamedTuple):
    metadata: pq.FileMetaData
    schema: Schema
    leaves: dict[str, list[int]]
    """Parquet numbers the leaves of the schema. A nested column has several, which are adjacent."""
    int96_columns: frozenset[str]
    stored_schema: pa.Schema
    """The types as pyarrow reads them."""

    @classmethod
    def read(cls, source: pa.NativeFile, wanted: Schema) -> Self:
        """An INT96 column has no unit of its own, so it takes the one that is `wanted`."""
        reader = _open_reader(source)
        metadata, schema = reader.metadata, dict(types.schema_of(reader.schema_arrow))
        leaves: dict[str, list[int]] = {name: [] for name in schema}
        for leaf, parts in enumerate(reader.column_paths):
            leaves[parts[0]].append(leaf)
        candidates = (
            name for name, dtype in schema.items() if types.is_datetime(dtype) or types.is_nested(dtype)
        )
        int96_columns = frozenset(
            name for name in candidates if parquet_int96.is_int96(metadata, leaves[name])
        )
        for name in int96_columns:
            if name in wanted and parquet_int96.can_be_read_as(schema[name], wanted[name]):
                schema[name] = wanted[name]
            else:
                in_unit = partial(_open_reader, source, metadata=metadata, buffer_size=_STREAM_BUFFER)
                schema[name] = parquet_int96.inferred_type(name, leaves[name], in_unit)
        return cls(metadata, schema, leaves, int96_columns, reader.schema_arrow)


def _open_reader(source: pa.NativeFile, int96_unit: str = "us", **options: object) -> pq.ParquetReader:
    reader = pq.ParquetReader()
    reader.open(
        source,
        pre_buffer=False,  # It would read on pyarrow's own threads, outside the query's `threads`.
        page_checksum_verification=True,
        coerce_int96_timestamp_unit=int96_unit,
        **options,
    )
    return reader


class _ParquetFile(OpenFile):
    def __init__(
        self, file: File, wanted: Schema, footer: _Footer | None = None, *, is_one_of_many: bool = False
    ) -> None:
        self.file, self._is_one_of_many = file, is_one_of_many
        self._readers: dict[tuple[object, ...], pq.ParquetReader] = {}
        with naming(file, "Parquet"):
            self._source = file.open()
            try:
                self.footer = footer or _Footer.read(self._source, wanted)
            except BaseException:
                self.close()
                raise
        self.metadata, self.schema, self.leaves, self.int96_columns, self._stored_schema = self.footer
        self._size = self._source.size()
        self._flat_columns: dict[str, FlatColumn | None] = {}
        self.rows, self.groups = self.metadata.num_rows, self.metadata.num_row_groups

    def chunk(self, name: str, group: pq.RowGroupMetaData) -> Chunk | None:
        """A column's pages in a row group, unless they are of a kind that is left to pyarrow."""
        leaf = self.leaves[name][0]
        if name not in self._flat_columns:
            stored = self._stored_schema.field(name).type
            self._flat_columns[name] = FlatColumn.of(
                self.metadata.schema.column(leaf), stored, self.schema[name]
            )
        column = self._flat_columns[name]
        chunk = column and Chunk.of(column, self._source, self._size, group.column(leaf))
        return chunk if chunk and chunk.height == group.num_rows else None

    def reader(
        self, as_dictionaries: Sequence[int], int96_unit: str, buffer_size: int = 0
    ) -> pq.ParquetReader:
        return _open_reader(
            self._source,
            int96_unit,
            metadata=self.metadata,
            read_dictionary=as_dictionaries,
            buffer_size=buffer_size,
        )

    def kept_reader(self, as_dictionaries: Sequence[int], int96_unit: str) -> pq.ParquetReader:
        """Opening one goes through the whole schema, so each thread keeps its own."""
        key = (threading.get_ident(), int96_unit, *as_dictionaries)
        if key not in self._readers:
            self._readers[key] = self.reader(as_dictionaries, int96_unit)
        return self._readers[key]

    def imported(self, name: str, chunks: Sequence[Array], in_nanoseconds: Sequence[Array] = ()) -> Array:
        """An INT96 column comes in both units."""
        dtype = self.schema[name]
        if name in self.int96_columns:
            coarse, fine = pa.concat_arrays(chunks), pa.concat_arrays(in_nanoseconds)
            return parquet_int96.exactly(coarse, fine, dtype, name, self.file)
        return buffers.concat([buffers.imported(chunk, dtype) for chunk in chunks])

    def splits(self, columns: Sequence[str], notes: Notes) -> Iterator[Split]:
        for index in range(self.groups or 0):
            group = _RowGroup(self, index)
            part_rows = rows_of_a_part(group.rows, 4 * group.rows + sum(map(group.decoded_bytes, columns)))
            if part_rows < group.rows:
                yield from _LargeRowGroup(group, columns, part_rows).parts()
            elif self._is_one_of_many and group.rows <= FEW_ROWS:
                yield _SmallRowGroup(group, columns)
            else:
                yield group

    def bounds(self, column: str) -> Bounds | None:
        if len(self.leaves.get(column, ())) != 1 or types.is_nested(self.schema[column]):
            return None
        return bounds_of(self.metadata, self.leaves[column][0], self.schema[column])

    def close(self) -> None:
        self._readers.clear()
        self._source.close()


class _RowGroup(Split):
    def __init__(self, file: _ParquetFile, index: int) -> None:
        self.file, self.group = file, index
        self._metadata = file.metadata.row_group(index)
        self.rows = self._metadata.num_rows

    def read(self, columns: Sequence[str]) -> Frame:
        return self.read_rows(columns, buffers.every_row(self.rows))

    def read_rows(self, columns: Sequence[str], rows: Rows) -> Frame:
        decoded = {}
        with naming(self.file.file, "Parquet"):
            for name in columns:
                # If the pages are damaged and not only unusual, pyarrow says how.
                with suppress(UnusualPagesError):
                    if chunk := self.chunk(name):
                        decoded[name] = chunk.decode(rows)
        if others := [name for name in columns if name not in decoded]:
            decoded |= self.read_with_pyarrow(others).keep(rows).columns
        return Frame(decoded, len(rows)).select(columns)

    def chunk(self, name: str) -> Chunk | None:
        return self.file.chunk(name, self._metadata)

    def read_with_pyarrow(self, columns: Sequence[str]) -> Frame:
        int96_columns = [name for name in columns if name in self.file.int96_columns]
        with naming(self.file.file, "Parquet"):
            chunks = self._decode(columns, "us")
            in_nanoseconds = self._decode(int96_columns, "ns") if int96_columns else {}
            return Frame(
                {
                    name: self.file.imported(name, own, in_nanoseconds.get(name, ()))
                    for name, own in chunks.items()
                },
                self.rows,
            )

    def _decode(self, columns: Sequence[str], int96_unit: str) -> dict[str, list[Array]]:
        leaves = [leaf for name in columns for leaf in self.file.leaves[name]]
        reader = self.file.kept_reader(self.repetitive(columns), int96_unit)
        table = reader.read_row_group(self.group, column_indices=leaves, use_threads=False)
        if table.num_rows != self.rows:
            raise pa.ArrowInvalid("a row group does not have the rows that the footer says")
        return {name: column.chunks for name, column in zip(table.column_names, table.columns, strict=True)}

    def repetitive(self, columns: Sequence[str]) -> list[int]:
        """The leaves of text that is stored as a small dictionary, which is far quicker to keep as one."""
        leaves = (self.file.leaves[name][0] for name in columns if types.is_text(self.file.schema[name]))
        chunks = ((leaf, self._metadata.column(leaf)) for leaf in leaves)
        # Without a dictionary, each value takes 4 bytes for its length alone.
        return [
            leaf
            for leaf, chunk in chunks
            if chunk.has_dictionary_page and chunk.total_uncompressed_size < 4 * self.rows
        ]

    def decoded_bytes(self, name: str) -> int:
        """Roughly. An encoding can store a value in far less than it takes in memory."""
        width = 16 if types.is_decimal(self.file.schema[name]) else 8
        chunks = map(self._metadata.column, self.file.leaves[name])
        return sum(max(chunk.total_uncompressed_size, width * chunk.num_values) for chunk in chunks)


class _SmallRowGroup(Split):
    """pyarrow decodes all its columns in one call, which costs less than the page decoder's many."""

    def __init__(self, whole: _RowGroup, columns: Sequence[str]) -> None:
        self._whole, self._columns = whole, columns
        self.rows, self.group = whole.rows, whole.group
        self._decoded: Frame | None = None

    def read(self, columns: Sequence[str]) -> Frame:
        if self._decoded is None:
            self._decoded = self._whole.read_with_pyarrow(self._columns)
        return self._decoded.select(columns)


class _LargeRowGroup:
    """A part decodes a flat column from the pages that have its rows.

    pyarrow can only decode from a column's start onwards, so each other column has a cursor, and lanes share
    that work by column. Whichever moves a cursor leaves what it passes with the parts that it belongs to.
    A part that was skipped, or is finished, is gone by then, and its share is dropped.
    """

    def __init__(self, whole: _RowGroup, columns: Sequence[str], part_rows: int) -> None:
        self.whole, self._part_rows = whole, part_rows
        self._cursors = {name: enumerate(_column_in_parts(whole, name, part_rows)) for name in columns}
        self._locks = {name: threading.Lock() for name in columns}
        self._parts = WeakValueDictionary[int, _Part]()
        self._indexed: dict[str, IndexedChunk | None] = {}

    def indexed(self, name: str) -> IndexedChunk | None:
        """None for a column that is left to its cursor."""
        if name not in self._indexed:
            with self._locks[name]:
                if name not in self._indexed:
                    self._indexed[name] = self._index(name)
        return self._indexed[name]

    def _index(self, name: str) -> IndexedChunk | None:
        with suppress(UnusualPagesError):
            if chunk := self.whole.chunk(name):
                return IndexedChunk(chunk, self._part_rows)
        return None

    def parts(self) -> Iterator[Split]:
        for number, start in enumerate(range(0, self.whole.rows, self._part_rows)):
            rows = min(self._part_rows, self.whole.rows - start)
            yield self._parts.setdefault(number, _Part(self, start, rows, self.whole.group))

    def decode(self, part: "_Part", columns: Sequence[str]) -> None:
        while missing := [name for name in columns if name not in part.decoded]:
            name = next((name for name in missing if not self._locks[name].locked()), missing[0])
            with self._locks[name], naming(self.whole.file.file, "Parquet"):
                while name not in part.decoded:
                    number, column = next(self._cursors[name], (0, None))
                    if column is None:
                        raise pa.ArrowInvalid(f'the column "{name}" ends before its row group does')
                    if (owner := self._parts.get(number)) is not None:
                        owner.decoded[name] = column


@dataclass(eq=False)
class _Part(Split):
    owner: _LargeRowGroup
    offset: int
    rows: int
    group: int
    decoded: dict[str, Array] = field(default_factory=dict)

    def read(self, columns: Sequence[str]) -> Frame:
        return self.read_rows(columns, buffers.every_row(self.rows))

    def read_rows(self, columns: Sequence[str], rows: Rows) -> Frame:
        with naming(self.owner.whole.file.file, "Parquet"):
            chunks = {name: self.owner.indexed(name) for name in columns}
            decoded = {name: chunk.decode(self.offset, rows) for name, chunk in chunks.items() if chunk}
        others = [name for name in columns if name not in decoded]
        self.owner.decode(self, others)
        decoded |= Frame(self.decoded, self.rows).select(others).keep(rows).columns
        return Frame(decoded, len(rows)).select(columns)


def _column_in_parts(group: _RowGroup, name: str, part_rows: int) -> Iterator[Array]:
    units = ("us", "ns") if name in group.file.int96_columns else ("us",)
    for readings in zip(*(_chunks_of_parts(group, name, part_rows, unit) for unit in units), strict=True):
        yield group.file.imported(name, *readings)


def _chunks_of_parts(group: _RowGroup, name: str, part_rows: int, int96_unit: str) -> Iterator[list[Array]]:
    reader = group.file.reader(group.repetitive([name]), int96_unit, _STREAM_BUFFER)
    chunks, left = list[Array](), group.rows
    for batch in reader.iter_batches(part_rows, [group.group], group.file.leaves[name], use_threads=False):
        chunks.append(batch.column(0))  # pyarrow may give one part in several batches.
        if sum(map(len, chunks)) == min(part_rows, left):
            left -= part_rows
            yield chunks
            chunks = []
