"""A frame: named columns of one length."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Rows
from morselflow.types import Schema


class Frame:
    """Never changed once made. The height is kept apart, since a frame may have rows but no columns."""

    __slots__ = ("_nbytes", "columns", "height")

    def __init__(self, columns: dict[str, Array], height: int) -> None:
        self.columns = columns
        self.height = height
        self._nbytes: int | None = None

    @classmethod
    def empty(cls, schema: Schema) -> Self:
        return cls({name: buffers.nulls(0, dtype) for name, dtype in schema.items()}, 0)

    @classmethod
    def concat(cls, frames: Sequence["Frame"]) -> Self:
        """One or more frames, end to end."""
        columns = {name: buffers.concat([frame[name] for frame in frames]) for name in frames[0].columns}
        return cls(columns, sum(frame.height for frame in frames))

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    @property
    def nbytes(self) -> int:
        if self._nbytes is None:
            self._nbytes = sum(map(buffers.size_of, self.columns.values()))
        return self._nbytes

    def select(self, names: Iterable[str]) -> "Frame":
        return Frame({name: self.columns[name] for name in names}, self.height)

    def without(self, *names: str | None) -> "Frame":
        return self.select(name for name in self.columns if name not in names)

    def slice(self, offset: int, length: int | None = None) -> "Frame":
        offset = min(offset, self.height)
        height = self.height - offset if length is None else min(length, self.height - offset)
        if height == self.height:
            return self
        return Frame({name: column.slice(offset, height) for name, column in self.columns.items()}, height)

    def window(self, offset: int, length: int | None) -> "Frame":
        """As `slice`, but a negative offset counts from the end, and may reach back before the start."""
        start = offset if offset >= 0 else self.height + offset
        return self.slice(max(start, 0), None if length is None else max(length + min(start, 0), 0))

    def take(self, rows: Rows, *, with_gaps: bool = False) -> "Frame":
        indices = buffers.as_indices(rows, with_gaps=with_gaps)
        return Frame({name: buffers.take(col, indices) for name, col in self.columns.items()}, len(rows))

    def keep(self, rows: Rows) -> "Frame":
        """As `take`, for rows that ascend and do not repeat."""
        return self if len(rows) == self.height else self.take(rows)

    def filter(self, mask: Array) -> "Frame":
        return self.keep(buffers.rows_where_true(mask))

    def split(self, most_rows: int) -> Iterator["Frame"]:
        """The fewest even pieces that have at most `most_rows` rows each."""
        pieces = -(-self.height // most_rows)
        for piece in range(pieces):
            start, end = self.height * piece // pieces, self.height * (piece + 1) // pieces
            yield self.slice(start, end - start)


def frames_to_table(frames: Sequence[Frame], schema: Schema) -> pa.Table:
    """The frames as one Arrow table, with a chunk for each."""
    if not schema:
        return pa.table({"": pa.nulls(sum(frame.height for frame in frames))}).select([])
    fields = types.arrow_schema(schema)
    frames = frames or [Frame.empty(schema)]  # An Enum's dictionary is in its chunks.
    columns = [
        pa.chunked_array([buffers.exported(frame[name], dtype) for frame in frames], field.type)
        for (name, dtype), field in zip(schema.items(), fields, strict=True)
    ]
    return pa.table(columns, schema=fields)


def table_to_frames(table: pa.Table) -> list[Frame]:
    """A frame for each of the table's batches that has rows."""
    schema = types.schema_of(table.schema)
    foreign = [name for name, dtype in schema.items() if not buffers.is_usable(table.field(name).type, dtype)]

    def frame_of(batch: pa.RecordBatch) -> Frame:
        columns = dict(zip(schema, batch.columns, strict=True))
        for name in foreign:
            columns[name] = buffers.imported(columns[name], schema[name])
        return Frame(columns, batch.num_rows)

    return [frame_of(batch) for batch in table.to_batches() if batch.num_rows]
