"""The hash table of a join: which build rows have the same key as a probe row.

A key becomes one word: the key itself if it is one fixed-width column, and otherwise a hash, in which case
the pairs that are found are checked against the real keys. A word has a *position*. A bitmap of the
positions in use turns most probe rows away without touching the table. Neighbouring positions share a
*bucket*, which heads a chain of build rows.
"""

from collections.abc import Iterator

import numpy as np

from morselflow.compute import buffers, comparison, keys
from morselflow.compute.buffers import Array
from morselflow.compute.jit import (
    NO_ROW,
    Bytes,
    BytesOut,
    Flags,
    Rows,
    RowsOut,
    Unsigned,
    Words,
    inlined,
    kernel,
)
from morselflow.compute.keys import GOLDEN


class JoinTable:
    """Made empty. Call `link` once for each partition, on any threads, and then probe on any threads."""

    def __init__(self, key_columns: list[Array], *, nulls_equal: bool) -> None:
        self._keys = key_columns
        self._nulls_equal = nulls_equal
        self.exact = len(key_columns) == 1 and keys.fits_a_word(key_columns[0].type) and not nulls_equal
        """Whether equal words mean equal keys."""
        self._words, self._rows = self._words_and_rows(key_columns)

        height = max(len(self._words), 1)
        low, high = keys.bounds(self._words) if len(self._words) else (0, 0)
        if high - low < max(64 * height, 1 << 23):
            # Keys from a narrow range are their own positions, so sorted probes walk the table in order.
            self._layout = (low, np.uint64(1), np.uint64(0))
            positions = high - low + 1
            self._bucket_shift = min(max((positions // height).bit_length() - 1, 0), 5)
        else:
            bits = max(height.bit_length() + 4, 16)
            self._layout = (0, GOLDEN, np.uint64(64 - bits))
            positions, self._bucket_shift = 1 << bits, 4
        self._bitmap = np.zeros(positions // 8 + 1, np.uint8)
        self._heads = buffers.allocate((8 * len(self._bitmap) >> self._bucket_shift) + 1, np.uint32)
        self._heads.fill(NO_ROW)
        self._next = buffers.allocate(len(self._words), np.uint32)

    @property
    def nbytes(self) -> int:
        """The size of the table, without the key columns."""
        hashes = 0 if self.exact else self._words.nbytes
        return hashes + sum(part.nbytes for part in (self._rows, self._bitmap, self._heads, self._next))

    def link(self, partition: int, partitions: int) -> None:
        """Chain the build rows of one range of positions. Ranges share no bucket and no byte."""
        size = (len(self._bitmap) // partitions // 8 + 1) * 64
        start, end = np.uint64(partition * size), np.uint64((partition + 1) * size)
        layout = (*self._layout, start, end, self._bucket_shift)
        _link(self._words, self._rows, *layout, self._bitmap, self._heads, self._next)

    def matches(self, key_columns: list[Array], most_pairs: int) -> Iterator[tuple[Rows, Rows]]:
        """Pairs of probe rows and build rows, in that order of precedence, in batches of bounded size."""
        return self._matches(key_columns, most_pairs, first_only=False)

    def contains(self, key_columns: list[Array]) -> Flags:
        """Which probe rows have a match."""
        found = np.zeros(len(key_columns[0]), np.bool_)
        for probe_rows, _ in self._matches(key_columns, max(len(found), 4096), first_only=self.exact):
            found[probe_rows] = True
        return found

    def _matches(self, columns: list[Array], most: int, *, first_only: bool) -> Iterator[tuple[Rows, Rows]]:
        words, rows = self._words_and_rows(columns)
        rows = rows[: _keep_candidates(words, rows, *self._layout, self._bitmap)]
        table = (*self._layout, self._bucket_shift, self._heads, self._next, self._words)
        at, resume = 0, int(NO_ROW)
        size = min(most, max(2 * len(rows), 4096))
        while at < len(rows):
            probe_rows, build_rows = buffers.allocate(size, np.uint32), buffers.allocate(size, np.uint32)
            found, at, resume = _probe(words, rows, *table, first_only, at, resume, probe_rows, build_rows)
            pairs = self._checked(columns, probe_rows[:found], build_rows[:found])
            if len(pairs[0]):
                yield pairs
            size = min(most, 8 * size)

    def _words_and_rows(self, columns: list[Array]) -> tuple[Words, RowsOut]:
        """Each row's word, and the rows that can match at all."""
        words = keys.words_of(columns[0]) if self.exact else None
        valid = None if self._nulls_equal else buffers.validity_of(*columns)
        rows = np.arange(len(columns[0]), dtype=np.uint32) if valid is None else buffers.rows_where(valid)
        return keys.hash_rows(columns).view(np.int64) if words is None else words, rows

    def _checked(self, columns: list[Array], probe_rows: Rows, build_rows: Rows) -> tuple[Rows, Rows]:
        if self.exact:
            return probe_rows, build_rows
        equal = comparison.equal_or_both_null if self._nulls_equal else comparison.equal
        for probe_key, build_key in zip(columns, self._keys, strict=True):
            probed = buffers.plain(buffers.take(probe_key, buffers.as_indices(probe_rows)))
            built = buffers.plain(buffers.take(build_key, buffers.as_indices(build_rows)))
            same = equal(probed, built)
            if same.true_count < len(same):
                kept = buffers.rows_where_true(same)
                probe_rows, build_rows = probe_rows[kept], build_rows[kept]
        return probe_rows, build_rows


@inlined
def _position(word: int, low: int, multiplier: Unsigned, shift: Unsigned) -> np.uint64:
    return (np.uint64(word - low) * multiplier) >> shift


@kernel
def _link(
    words: Words,
    rows: Rows,
    low: int,
    multiplier: Unsigned,
    shift: Unsigned,
    start: Unsigned,
    end: Unsigned,
    bucket_shift: int,
    bitmap: BytesOut,
    heads: RowsOut,
    next_rows: RowsOut,
) -> None:
    # Each row goes to the head of its chain, so going backwards leaves the chains in row order.
    for row in rows[::-1]:
        position = _position(words[row], low, multiplier, shift)
        if start <= position < end:
            bitmap[position >> np.uint64(3)] |= np.uint8(1) << np.uint8(position & np.uint64(7))
            bucket = position >> np.uint64(bucket_shift)
            next_rows[row] = heads[bucket]
            heads[bucket] = row


@kernel
def _keep_candidates(
    words: Words, rows: RowsOut, low: int, multiplier: Unsigned, shift: Unsigned, bitmap: Bytes
) -> int:
    """Move the rows whose position is in use to the front of `rows`, and count them."""
    kept, unused = np.uint64(0), np.uint64(8 * len(bitmap) - 1)
    for at in range(len(rows)):
        row = rows[at]
        position = min(_position(words[row], low, multiplier, shift), unused)
        rows[kept] = row
        kept += (np.uint64(bitmap[position >> np.uint64(3)]) >> (position & np.uint64(7))) & np.uint64(1)
    return int(kept)


@kernel
def _probe(
    words: Words,
    rows: Rows,
    low: int,
    multiplier: Unsigned,
    shift: Unsigned,
    bucket_shift: int,
    heads: Rows,
    next_rows: Rows,
    build_words: Words,
    first_only: bool,
    at: int,
    resume: int,
    probe_out: RowsOut,
    build_out: RowsOut,
) -> tuple[int, int, int]:
    """Walk the chains until the output is full. Returns the pairs found, and where to go on from."""
    found, build_row = 0, np.uint32(resume)
    while at < len(rows):
        row = rows[np.uint64(at)]
        if build_row == NO_ROW:
            build_row = heads[_position(words[row], low, multiplier, shift) >> np.uint64(bucket_shift)]
        while build_row != NO_ROW:
            if build_words[build_row] == words[row]:
                if found == len(probe_out):
                    return found, at, int(build_row)
                probe_out[np.uint64(found)], build_out[np.uint64(found)] = row, build_row
                found += 1
                if first_only:
                    break
            build_row = next_rows[build_row]
        build_row = NO_ROW
        at += 1
    return found, at, int(NO_ROW)
