"""Which columns the decoder takes, and its four steps in a row."""

from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Rows
from morselflow.io.pages import values
from morselflow.io.pages.decompress import decompress
from morselflow.io.pages.headers import read_headers
from morselflow.io.pages.places import TEXT, locate, text_entries
from morselflow.types import Type

_WIDTHS = {"INT32": 4, "INT64": 8, "FLOAT": 4, "DOUBLE": 8}
_ROWS_PER_ENTRY = 4
"""Text stays encoded if each entry of its dictionary is used this often on average."""


class FlatColumn(NamedTuple):
    """A column of numbers, times, decimals or text that is neither in a list nor in a struct."""

    dtype: Type
    width: int
    """Of a value in the file, in bytes."""
    is_big_endian: bool
    is_optional: bool

    @classmethod
    def of(cls, leaf: pq.ColumnSchema, stored: Type, dtype: Type) -> Self | None:
        """None for any other column. `stored` is the type that pyarrow reads, and `dtype` the engine's."""
        if leaf.max_repetition_level or leaf.max_definition_level > 1 or types.is_nested(dtype):
            return None
        physical, is_optional = leaf.physical_type, leaf.max_definition_level == 1
        if physical == "BYTE_ARRAY":
            is_bytes = types.is_text(dtype) or types.is_enum(dtype) or dtype == types.BINARY
            return cls(dtype, TEXT, False, is_optional) if is_bytes else None
        if types.is_decimal(dtype):
            width, is_big_endian = _WIDTHS.get(physical, leaf.length), physical not in _WIDTHS
            is_usual = pa.types.is_decimal128(dtype) and dtype.scale == leaf.scale and 1 <= width <= 16
            return cls(dtype, width, is_big_endian, is_optional) if is_usual else None
        if physical not in _WIDTHS or stored != dtype:
            return None
        is_small = pa.types.is_integer(dtype) and physical == "INT32" and dtype.byte_width < 4
        is_usual = types.is_numeric(dtype) or types.is_temporal(dtype)
        is_usual = is_usual and (is_small or dtype.byte_width == _WIDTHS[physical])
        return cls(dtype, _WIDTHS[physical], False, is_optional) if is_usual else None

    def decode(self, pages: bytes, codec: str, height: int, rows: Rows) -> Array:
        """Some rows, which ascend, of whole pages that have `height` rows in all.

        Raises UnusualPagesError if the headers are not as expected, and ArrowInvalid if a page is damaged.
        """
        raw = np.frombuffer(pages, np.uint8)
        column = decompress(raw, read_headers(raw, self.is_optional), codec, height, rows)
        data, width, dtype = column.data, self.width, self.dtype
        if width != TEXT:
            places, valid = locate(column, width, self.is_optional, rows)
            if types.is_decimal(dtype):
                return values.decimals(data, places, valid, width, self.is_big_endian, dtype)
            return values.numbers(data, places, valid, width, dtype)
        entries = text_entries(column)
        if dtype == types.BINARY:
            return values.texts(data, *locate(column, TEXT, self.is_optional, rows, entries), dtype)
        if column.are_all_encoded and 0 < _ROWS_PER_ENTRY * len(entries) <= len(rows):
            numbers, valid = locate(column, TEXT, self.is_optional, rows)
            indices = buffers.column_of(numbers.view(np.int32), types.INT32, valid)
            dictionary = values.texts(data, entries, None, types.STRING)
            texts = pa.DictionaryArray.from_arrays(indices, dictionary, safe=False)
        else:
            texts = values.texts(data, *locate(column, TEXT, self.is_optional, rows, entries), types.STRING)
        return buffers.imported(texts, dtype) if types.is_enum(dtype) else texts
