"""`Vectors` made of Polars' Series, since a job's Python may have no NumPy."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from .vectors import Column, Reals, Words


class PolarsVectors:
    """Polars must be imported. Its own `hash` is of no use here, since that changes with its version."""

    def __init__(self) -> None:
        self._pl: Any = sys.modules["polars"]

    def collect(self, query: Any) -> Any:
        return self._pl.DataFrame._from_pydf(query._ldf.collect("streaming", None))

    def size(self, frame: Any) -> int:
        return int(frame.estimated_size())

    def column(self, frame: Any, name: str) -> Column:
        return frame.get_column(name).rename("values")  # A name such as `*` would be read as a pattern.

    def kind(self, column: Column) -> str:
        pl, dtype = self._pl, column.dtype
        if dtype == pl.Object:
            raise TypeError("it has a column of Python objects")
        if dtype.is_float():
            return "float64" if dtype == pl.Float64 else "float32"
        if dtype.is_nested():
            return "struct" if dtype == pl.Struct else "list"
        return "text" if dtype in (pl.String, pl.Binary, pl.Categorical, pl.Enum) else "integer"

    def valid(self, column: Column) -> Words:
        return column.is_not_null().cast(self._pl.UInt64)

    def integers(self, column: Column) -> Sequence[Words]:
        values = column.to_physical()
        if str(values.dtype).endswith("128"):
            return [self._wrapped(values), self._wrapped(values // 2**32 // 2**32)]
        return [self._wrapped(values)]

    def texts(self, column: Column) -> Iterable[bytes]:
        pl = self._pl
        text = column if column.dtype == pl.Binary else column.cast(pl.String).cast(pl.Binary)
        texts: list[bytes] = text.fill_null(b"").to_list()
        return texts

    def floats(self, column: Column) -> tuple[Reals, Words]:
        pl = self._pl
        values = column.cast(pl.Float64).fill_null(0.0)
        is_finite = values.is_finite()
        specials = (~is_finite).cast(pl.UInt64)
        if is_finite.all():
            return values, specials
        specials += (values == float("inf")).cast(pl.UInt64) + (values == float("-inf")).cast(pl.UInt64) * 2
        return values.set(~is_finite, 0.0), specials

    def fields(self, column: Column) -> Iterable[tuple[str, Column]]:
        return [(field.name, field.rename("values")) for field in column.struct.unnest()]

    def items(self, column: Column) -> tuple[Words, Column]:
        pl = self._pl
        lists = (
            column.arr.to_list()
            if column.dtype == pl.Array
            else column.to_physical()
            if _is_a_map(column)
            else column
        )
        lengths = lists.list.len().fill_null(0).cast(pl.UInt64)
        return lengths, lists.filter(lengths > 0).explode(empty_as_null=False)

    def words(self, numbers: Sequence[int]) -> Words:
        return self._pl.Series("values", numbers, self._pl.UInt64)

    def count(self, start: int, length: int) -> Words:
        return self._pl.int_range(start, start + length, dtype=self._pl.UInt64, eager=True)

    def running_sums(self, words: Words) -> Words:
        # Polars 2 refuses a running sum that overflows, so the two halves are summed apart.
        sums = (words // 2**32).cum_sum() * 2**32 + (words % 2**32).cum_sum()
        return self.words([0]).append(sums)

    def ranks(self, bounds: Words, words: Words) -> Words:
        return bounds.search_sorted(words, side="right")

    def take(self, words: Words, positions: Words) -> Words:
        return words.gather(positions)

    def largest(self, reals: Reals) -> float:
        return float(reals.abs().max() or 0)

    def arcsinh(self, reals: Reals, factor: float) -> Words:
        return self._wrapped((reals.arcsinh() * factor).cast(self._pl.Int64))

    def arrows(self, words: Words, radians: float) -> complex:
        angles = words.cast(self._pl.Float64) * radians
        return complex(angles.cos().sum(), angles.sin().sum())

    def _wrapped(self, integers: Column) -> Words:
        return integers.cast(self._pl.UInt64, wrap_numerical=True).fill_null(0)


def _is_a_map(column: Column) -> bool:
    return type(column.dtype).__name__ == "Map"
