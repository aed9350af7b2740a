"""The `Vectors` of a digest, for morselflow's frames."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import morselflow
from morselflow import types
from morselflow.api.recipe import resolve_to_sinks
from morselflow.compute import buffers
from morselflow.query import Query
from planscope.capture.tap.digests.vectors import Column, Reals, Words


class ArrowVectors:
    """A column is an Arrow array, and words are NumPy's."""

    def collect(self, query: morselflow.LazyFrame) -> morselflow.DataFrame:
        return morselflow.DataFrame(Query(resolve_to_sinks([query._recipe])).run()[0])

    def size(self, frame: morselflow.DataFrame) -> int:
        return int(frame.to_arrow().nbytes)

    def column(self, frame: morselflow.DataFrame, name: str) -> Column:
        return frame.to_arrow()[name].combine_chunks()

    def kind(self, column: Column) -> str:
        dtype = column.type
        if types.is_float(dtype):
            return "float64" if dtype == types.FLOAT64 else "float32"
        if types.is_nested(dtype):
            return "struct" if types.is_struct(dtype) else "list"
        is_text = dtype in (types.STRING, types.BINARY) or pa.types.is_dictionary(dtype)
        return "text" if is_text else "integer"

    def valid(self, column: Column) -> Words:
        return _words(column.is_valid())

    def integers(self, column: Column) -> Sequence[Words]:
        if types.is_decimal(column.type):
            halves, valid = buffers.halves_of(column).view(np.uint64), self.valid(column)
            return [halves[::2] * valid, halves[1::2] * valid]
        if column.type == types.NULL:
            return [np.zeros(len(column), np.uint64)]
        if types.is_temporal(column.type):
            column = column.view(types.INT32 if column.type == types.DATE else types.INT64)
        return [_words(column.fill_null(pa.scalar(0).cast(column.type)))]

    def texts(self, column: Column) -> Iterable[bytes]:
        text = column.cast(types.STRING) if pa.types.is_dictionary(column.type) else column
        texts: list[bytes] = text.cast(types.BINARY).fill_null(b"").to_numpy(zero_copy_only=False).tolist()
        return texts

    def floats(self, column: Column) -> tuple[Reals, Words]:
        values = column.cast(types.FLOAT64).fill_null(0).to_numpy()
        specials = np.isnan(values) + 2 * np.isposinf(values) + 3 * np.isneginf(values)
        return np.where(specials, 0, values), specials.astype(np.uint64)

    def fields(self, column: Column) -> Iterable[tuple[str, Column]]:
        return zip(column.type.names, column.flatten(), strict=True)

    def items(self, column: Column) -> tuple[Words, Column]:
        if pa.types.is_map(column.type):
            column = column.cast(pa.large_list(pa.struct([column.type.key_field, column.type.item_field])))
        return _words(pc.list_value_length(column).fill_null(0)), column.flatten()

    def words(self, numbers: Sequence[int]) -> Words:
        return np.array(numbers, np.uint64)

    def count(self, start: int, length: int) -> Words:
        return np.arange(start, start + length, dtype=np.uint64)

    def running_sums(self, words: Words) -> Words:
        return np.cumulative_sum(words, include_initial=True)

    def ranks(self, bounds: Words, words: Words) -> Words:
        return np.searchsorted(bounds, words, side="right")

    def take(self, words: Words, positions: Words) -> Words:
        return words[positions]

    def largest(self, reals: Reals) -> float:
        return float(np.abs(reals).max(initial=0))

    def arcsinh(self, reals: Reals, factor: float) -> Words:
        return (np.arcsinh(reals) * factor).astype(np.int64).view(np.uint64)

    def arrows(self, words: Words, radians: float) -> complex:
        angles = words * radians
        return complex(np.cos(angles).sum(), np.sin(angles).sum())


def _words(column: Any) -> Words:
    return column.to_numpy(zero_copy_only=False).astype(np.uint64)
