"""Which words may be among a set of keys: a bit for each position that a key takes.

Keys from a narrow range are their own positions, so the answer is exact, and sorted probes walk the bits in
order. Other keys are hashed, which makes this a Bloom filter with one hash function.
"""

from typing import NamedTuple, Self

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.hashing import keys
from morselflow.compute.hashing.keys import spread
from morselflow.compute.jit import Bytes, BytesOut, FlagsOut, Rows, Unsigned, Words, inlined, kernel
from morselflow.compute.narrowing import row_at


class Layout(NamedTuple):
    """The arguments of `position_of`. With no shift, nothing is hashed."""

    low: int
    shift: np.uint64


class KeyBitmap:
    """It is made empty, with room for these words."""

    def __init__(self, words: Words) -> None:
        low, high = keys.bounds(words) if len(words) else (0, 0)
        # While the bitmap stays within a megabyte, it may be more generous for each key.
        self.is_exact = high - low < max(64 * len(words), min(256 * len(words), 1 << 23), 1 << 16)
        if self.is_exact:
            self.layout, self.positions = Layout(low, np.uint64(0)), high - low + 1
        else:
            bits = max(len(words).bit_length() + 4, 16)
            self.layout, self.positions = Layout(0, np.uint64(64 - bits)), 1 << bits
        self.bits = np.zeros(self.positions // 8 + 1, np.uint8)

    @classmethod
    def of(cls, words: Words) -> Self:
        bitmap = cls(words)
        bitmap.add(words, buffers.every_row(len(words)))
        return bitmap

    def add(self, words: Words, rows: Rows) -> None:
        _add(words, rows, *self.layout, self.bits)

    def candidates(self, words: Words, rows: Rows) -> Rows:
        """Those of the rows whose word's position is in use."""
        passes = buffers.allocate(len(rows), np.bool_)
        _look_up(words, rows, *self.layout, self.bits, passes)
        return buffers.rows_where(passes, rows)


@inlined
def position_of(word: int, low: int, shift: Unsigned) -> np.uint64:
    """A word's bit: the top of its hash or, with no shift, its distance from the least key."""
    return spread(word) >> shift if shift else np.uint64(word - low)


@inlined
def set_bit(bits: BytesOut, position: np.uint64) -> None:
    """Set one bit, counted from the lowest of the first byte."""
    bits[position >> np.uint64(3)] |= np.uint8(1) << np.uint8(position & np.uint64(7))


@inlined
def has_bit(bits: Bytes, position: np.uint64) -> np.uint64:
    """1 if `set_bit` has set it, and otherwise 0."""
    return (np.uint64(bits[position >> np.uint64(3)]) >> (position & np.uint64(7))) & np.uint64(1)


@kernel
def _add(words: Words, rows: Rows, low: int, shift: Unsigned, bits: BytesOut) -> None:
    for row in rows:
        set_bit(bits, position_of(words[row], low, shift))


@kernel
def _look_up(words: Words, rows: Rows, low: int, shift: Unsigned, bits: Bytes, passes: FlagsOut) -> None:
    unused = np.uint64(8 * len(bits) - 1)
    for place in range(len(rows)):
        position = min(position_of(words[row_at(rows, place, len(words))], low, shift), unused)
        passes[place] = has_bit(bits, position)
