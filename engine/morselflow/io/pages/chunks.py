"""Reading the pages of one column of a row group from the file: all of them, or those of some rows."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from morselflow.compute.buffers import Array
from morselflow.compute.jit import Rows
from morselflow.io.pages.column import FlatColumn
from morselflow.io.pages.decompress import CODECS
from morselflow.io.pages.headers import DICTIONARY_PAGE, UnusualPagesError, read_headers

_ENCODINGS = frozenset(("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED"))
_HEADERS_AT_ONCE_BYTES = 64 << 10
_LARGEST_SHARED_BYTES = 4 << 20
"""Of a page or a dictionary that several parts would each decompress."""


class Chunk(NamedTuple):
    """Where a flat column's pages lie in a row group."""

    column: FlatColumn
    source: pa.NativeFile
    codec: str
    start: int
    end: int
    height: int

    @classmethod
    def of(
        cls, column: FlatColumn, source: pa.NativeFile, size: int, chunk: pq.ColumnChunkMetaData
    ) -> Self | None:
        """None if the decoder does not know its codec or its encodings. `size` is the file's."""
        if (codec := chunk.compression) not in CODECS or not _ENCODINGS.issuperset(chunk.encodings):
            return None
        # A writer may put 0 for a page that is not there.
        start = min(filter(None, (chunk.dictionary_page_offset, chunk.data_page_offset)), default=0)
        end = start + chunk.total_compressed_size
        return cls(column, source, codec, start, end, chunk.num_values) if 0 < start < end <= size else None

    def read(self, start: int, end: int) -> bytes:
        """These bytes of the file."""
        pages: bytes = self.source.read_at(end - start, start)
        return pages

    def decode(self, rows: Rows) -> Array:
        """These rows, which ascend."""
        return self.column.decode(self.read(self.start, self.end), self.codec, self.height, rows)


class IndexedChunk:
    """A chunk that is too large to read at once, with the place and the first row of each of its pages.

    Raises UnusualPagesError if the pages are too large to decode `part_rows` rows at a time.
    """

    def __init__(self, chunk: Chunk, part_rows: int) -> None:
        self._chunk = chunk
        self._starts, self._first_rows = [chunk.start], [0]
        """Each ends with where the next page would begin. The dictionary lies before the first start."""
        while (at := self._starts[-1]) < chunk.end:
            window = np.frombuffer(chunk.read(at, min(at + _HEADERS_AT_ONCE_BYTES, chunk.end)), np.uint8)
            headers = read_headers(window, chunk.column.is_optional)
            if not len(headers):
                raise UnusualPagesError
            for kind, count, end, size in headers[["kind", "count", "end", "size"]].tolist():
                is_dictionary = kind == DICTIONARY_PAGE
                if (size > _LARGEST_SHARED_BYTES and (is_dictionary or count > part_rows)) or count > 1 << 24:
                    raise UnusualPagesError
                if is_dictionary and self._starts == [chunk.start]:
                    self._starts = [at + end]
                elif is_dictionary:
                    raise UnusualPagesError
                else:
                    self._starts.append(at + end)
                    self._first_rows.append(self._first_rows[-1] + count)
        if (self._starts[-1], self._first_rows[-1]) != (chunk.end, chunk.height):
            raise UnusualPagesError

    def decode(self, offset: int, rows: Rows) -> Array:
        """One or more rows, which ascend and count from `offset`."""
        chunk, starts, first_rows = self._chunk, self._starts, self._first_rows
        first = bisect_right(first_rows, offset + int(rows[0])) - 1
        end = bisect_left(first_rows, offset + int(rows[-1]) + 1)
        pages = chunk.read(chunk.start, starts[0]) + chunk.read(starts[first], starts[end])
        own_rows = rows + np.uint32((offset - first_rows[first]) % 2**32)  # It wraps around to subtract.
        try:
            return chunk.column.decode(pages, chunk.codec, first_rows[end] - first_rows[first], own_rows)
        except UnusualPagesError:
            raise pa.ArrowInvalid("a page does not have the size that its header says") from None
