"""The digest of a result, made a batch at a time. It does not depend on how the rows are cut into batches.

What must be equal is hashed, and the hashes of the rows are added up, so that their order does not matter.
A second sum mixes in each row's position.

Floats cannot be hashed, since a sum of them differs in its last bits from run to run. Nor can they be rounded
first, since two close values may round apart. So a row is an arrow of length 1. The hash of the rest of the
row points it somewhere, and each float turns it further by its logarithm. Noise turns an arrow by next to
nothing, and a real change turns it by the share that the value changed. The digest is the sum of the arrows.
"""

from __future__ import annotations

import math
import re
import zlib
from typing import Any

from .vectors import Column, Vectors, Words

BATCH_ROWS = 32_768
BATCH_BYTES = 4_000_000
SMALL = 1e-3
"""A column whose floats are all below this is also summed at `SMALL_SCALE`."""
SMALL_SCALE = 1e-6

_WORD = 2**64
_RADIANS = 2 * math.pi / _WORD
_FIXED_POINT = 2.0**47
_LEAST_WEIGHT = 2**17
"""A float's weight is up to twice this. It turns its arrow once or twice round for each factor of e."""
_ODD = (0x5851_F42D_4C95_7F2D, 0x2545_F491_4F6C_DD1D)


def mixed(words: Words) -> Words:
    """Each bit of a word comes to bear on all of them."""
    for factor in _ODD:
        words = (words ^ (words // 2**32)) * factor
    return words ^ (words // 2**32)


class _ColumnSums:
    def __init__(self, name: str, dtype: str, vectors: Vectors) -> None:
        self.name, self._type, self._vectors = name, dtype, vectors
        self._hash = 0
        self._floats: int | None = None
        self._is_single = False
        self._is_small = True
        self._arrows = self._small_arrows = 0j

    def add(self, column: Column) -> tuple[Words, list[Words]]:
        """Returns each row's hash, and its turns at both scales if the column has floats."""
        vectors = self._vectors
        hashes, turns = self._encoded(column, vectors.count(0, len(column)) * 0 + _number_of(self.name))
        self._hash += int(hashes.sum())
        if turns:
            self._arrows += vectors.arrows(hashes + turns[0], _RADIANS)
            if self._is_small:
                self._small_arrows += vectors.arrows(hashes + turns[1], _RADIANS)
        return hashes, turns

    def fields(self) -> dict[str, Any]:
        floats = None
        if self._floats is not None:
            floats = {"count": self._floats, "is_single": self._is_single, "sum": _pair(self._arrows)}
            floats["small_sum"] = _pair(self._small_arrows) if self._is_small else None
        return {"name": self.name, "type": self._type, "hash": _hex(self._hash), "floats": floats}

    def _encoded(self, column: Column, places: Words) -> tuple[Words, list[Words]]:
        """`places` tell where in its row each value stands: in which column, field and item of a list."""
        vectors = self._vectors
        kind, hashes = vectors.kind(column), mixed(places + vectors.valid(column))
        if kind == "integer":
            for words in vectors.integers(column):
                hashes = mixed(hashes + words)
            return hashes, []
        if kind == "text":
            return mixed(hashes + vectors.words(list(map(zlib.crc32, vectors.texts(column))))), []
        if kind == "struct":
            turns: list[Words] = []
            for name, field in vectors.fields(column):
                own, own_turns = self._encoded(field, mixed(places + _number_of(name)))
                hashes, turns = hashes + own, _added(turns, own_turns)
            return mixed(hashes), turns
        if kind == "list":
            return self._encoded_lists(column, places, hashes)
        return self._encoded_floats(column, places, hashes)

    def _encoded_lists(self, column: Column, places: Words, hashes: Words) -> tuple[Words, list[Words]]:
        vectors = self._vectors
        lengths, items = vectors.items(column)
        offsets, numbers = vectors.running_sums(lengths), vectors.count(0, len(items))
        owners = vectors.ranks(offsets[1:], numbers)
        positions = numbers - vectors.take(offsets, owners)
        own, turns = self._encoded(items, mixed(mixed(vectors.take(places, owners)) + positions))

        def by_list(words: Words) -> Words:
            sums = vectors.take(vectors.running_sums(words), offsets)
            return sums[1:] - sums[:-1]

        return mixed(hashes + by_list(own)), [by_list(each) for each in turns]

    def _encoded_floats(self, column: Column, places: Words, hashes: Words) -> tuple[Words, list[Words]]:
        vectors = self._vectors
        values, specials = vectors.floats(column)
        self._floats = (self._floats or 0) + len(column)
        self._is_single |= vectors.kind(column) == "float32"
        self._is_small &= vectors.largest(values) < SMALL
        weights = mixed(places) % _LEAST_WEIGHT + _LEAST_WEIGHT
        # arcsinh is the logarithm for large values, and goes straight through 0.
        turns = [vectors.arcsinh(values, _FIXED_POINT) * weights]
        if self._is_small:
            turns.append(vectors.arcsinh(values * (1 / SMALL_SCALE), _FIXED_POINT) * weights)
        return mixed(hashes + specials), turns


class Digester:
    """Takes the rows of one result in their order, as DataFrames of one engine."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._columns: list[_ColumnSums] = []
        self._rows = 0
        self._hash = self._order_hash = 0
        self._arrows = self._order_arrows = 0j

    def add(self, frame: Any) -> None:
        """A large frame is worked through in slices, so that little memory is needed."""
        if not self._columns:
            self._columns = [
                _ColumnSums(name, _type_name(kind), self._vectors) for name, kind in frame.schema.items()
            ]
        step = rows_to_a_batch(len(frame), self._vectors.size(frame))
        for start in range(0, len(frame), step):
            self._add_batch(frame[start : start + step])

    def fields(self) -> dict[str, Any]:
        """Those of the recording's `Digest`."""
        return {
            "rows": self._rows,
            "columns": [column.fields() for column in self._columns],
            "in_any_order": {"hash": _hex(self._hash), "sum": _pair(self._arrows)},
            "in_order": {"hash": _hex(self._order_hash), "sum": _pair(self._order_arrows)},
        }

    def _add_batch(self, batch: Any) -> None:
        vectors = self._vectors
        positions = vectors.count(self._rows, len(batch))
        hashes = positions * 0
        turns: list[Words] = []
        for column in self._columns:
            own, own_turns = column.add(vectors.column(batch, column.name))
            hashes, turns = hashes + own, _added(turns, own_turns[:1])
        hashes = mixed(hashes)
        placed = mixed(hashes + positions)
        self._rows += len(batch)
        self._hash += int(hashes.sum())
        self._order_hash += int(placed.sum())
        if turns:
            self._arrows += vectors.arrows(hashes + turns[0], _RADIANS)
            self._order_arrows += vectors.arrows(placed + turns[0], _RADIANS)


def rows_to_a_batch(rows: int, size: int) -> int:
    """How many rows fit in a batch, if so many rows take `size` bytes."""
    return max(1, min(BATCH_ROWS, BATCH_BYTES * rows // max(size, 1)))


def _added(ours: list[Words], theirs: list[Words]) -> list[Words]:
    return [a + b for a, b in zip(ours, theirs)] if ours and theirs else ours or theirs  # noqa: B905 (for 3.9)


def _type_name(dtype: object) -> str:
    """As both engines spell it, once the names of its parameters and an Enum's categories are left out."""
    return re.sub(r", time_zone=None|\(categories=\[.*?\]\)|\b\w+=", "", str(dtype))


def _number_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace")) * 2**24


def _hex(total: int) -> str:
    return f"{total % _WORD:016x}"


def _pair(arrow: complex) -> tuple[float, float]:
    return arrow.real, arrow.imag
