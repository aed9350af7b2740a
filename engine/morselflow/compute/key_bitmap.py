"""Which words may be among a set of keys: a bit for each position that a key takes.

Keys from a narrow range are their own positions, so the answer is exact, and sorted probes walk the bits in
order. Other keys are hashed, which makes this a Bloom filter with one hash function.
"""

from typing import NamedTuple, Self

import numpy as np

from morselflow.compute import buffers, keys
from morselflow.compute.jit import Bytes, BytesOut, Rows, RowsOut, Unsigned, Words, inlined, kernel
from morselflow.compute.keys import GOLDEN


class Layout(NamedTuple):
    """The arguments of `position_of`."""

    low: int
    multiplier: np.uint64
    shift: np.uint64


class KeyBitmap:
    """It is made empty, with room for these words."""

    def __init__(self, words: Words) -> None:
        low, high = keys.bounds(words) if len(words) else (0, 0)
        self.is_exact = high - low < max(64 * len(words), 1 << 23)
        if self.is_exact:
            self.layout, self.positions = Layout(low, np.uint64(1), np.uint64(0)), high - low + 1
        else:
            bits = max(len(words).bit_length() + 4, 16)
            self.layout, self.positions = Layout(0, GOLDEN, np.uint64(64 - bits)), 1 << bits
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
        kept = buffers.allocate(len(rows), np.uint32)
        return kept[: _candidates(words, rows, *self.layout, self.bits, kept)]


@inlined
def position_of(word: int, low: int, multiplier: Unsigned, shift: Unsigned) -> np.uint64:
    return (np.uint64(word - low) * multiplier) >> shift


@inlined
def set_bit(bits: BytesOut, position: np.uint64) -> None:
    bits[position >> np.uint64(3)] |= np.uint8(1) << np.uint8(position & np.uint64(7))


@kernel
def _add(words: Words, rows: Rows, low: int, multiplier: Unsigned, shift: Unsigned, bits: BytesOut) -> None:
    for row in rows:
        set_bit(bits, position_of(words[row], low, multiplier, shift))


@kernel
def _candidates(
    words: Words, rows: Rows, low: int, multiplier: Unsigned, shift: Unsigned, bits: Bytes, kept: RowsOut
) -> int:
    count, unused = np.uint64(0), np.uint64(8 * len(bits) - 1)
    for row in rows:
        position = min(position_of(words[row], low, multiplier, shift), unused)
        kept[count] = row
        count += (np.uint64(bits[position >> np.uint64(3)]) >> (position & np.uint64(7))) & np.uint64(1)
    return int(count)
