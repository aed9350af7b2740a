"""What a digest needs of an engine's frames. Polars and Arrow each supply it, and give the same numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

Column = Any
Words = Any
"""Unsigned integers of 64 bits. `+`, `-`, `*`, `^`, `//`, `%` and `sum` work on them, and wrap round."""
Reals = Any


class Vectors(Protocol):
    """Wherever a column has a null, what is made of it has 0, or nothing."""

    def collect(self, query: Any) -> Any:
        """Run a query without its being recorded."""

    def size(self, frame: Any) -> int:
        """About how many bytes a DataFrame holds."""

    def column(self, frame: Any, name: str) -> Column: ...

    def kind(self, column: Column) -> str:
        """`integer`, `text`, `float32`, `float64`, `struct` or `list`. Times and decimals are integers."""

    def valid(self, column: Column) -> Words:
        """1 for a value, and 0 for a null."""

    def integers(self, column: Column) -> Sequence[Words]:
        """One word of each value or, for those of 128 bits, the low word and the high one."""

    def texts(self, column: Column) -> Iterable[bytes]: ...

    def floats(self, column: Column) -> tuple[Reals, Words]:
        """The finite values, and beside them 1 for NaN, 2 for infinity and 3 for its negative."""

    def fields(self, column: Column) -> Iterable[tuple[str, Column]]: ...

    def items(self, column: Column) -> tuple[Words, Column]:
        """The length of each list, and the items of them all."""

    def words(self, numbers: Sequence[int]) -> Words: ...

    def count(self, start: int, length: int) -> Words:
        """So many consecutive numbers."""

    def running_sums(self, words: Words) -> Words:
        """0, and then the sum up to each word."""

    def ranks(self, bounds: Words, words: Words) -> Words:
        """For each word, how many of the sorted `bounds` are no greater."""

    def take(self, words: Words, positions: Words) -> Words: ...

    def largest(self, reals: Reals) -> float:
        """The greatest absolute value."""

    def arcsinh(self, reals: Reals, factor: float) -> Words:
        """Of each value, times the factor, cut to an integer in two's complement."""

    def arrows(self, words: Words, radians: float) -> complex:
        """The sum of unit vectors, each at the angle of its word times `radians`."""
