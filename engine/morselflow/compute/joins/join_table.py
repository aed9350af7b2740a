"""The hash table of a join: which build rows have the same key as a probe row.

A key becomes one word (`join_keys.py`). A word has a *position* in a bitmap (`key_bitmap.py`), which turns
most probe rows away without touching the table. Neighbouring positions share a *bucket*, which heads a chain
of distinct words. The first build row with a word heads a second chain, of the other rows that have it. So a
probe passes any other word in one step, however many rows have that.
"""

from collections.abc import Iterator

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import NO_ROW, BytesOut, Flags, Rows, RowsOut, Unsigned, Words, inlined, kernel
from morselflow.compute.joins.join_keys import JoinKeys
from morselflow.compute.joins.key_bitmap import KeyBitmap, has_bit, position_of, set_bit


class JoinTable:
    """Made empty. Call `link` once for each partition, on any threads, and then probe on any threads.

    Without `for_pairs` it need only answer `contains`, which an exact bitmap does with no chains.
    """

    def __init__(self, key_columns: list[Array], *, nulls_equal: bool, for_pairs: bool = True) -> None:
        self._keys = JoinKeys(key_columns, nulls_equal=nulls_equal)
        self._words, self._rows = self._keys.words(key_columns), self._keys.matchable_rows(key_columns)
        self._bitmap = bitmap = KeyBitmap(self._words)
        self._has_chains = for_pairs or not (self._keys.exact and bitmap.is_exact)
        positions_per_row = bitmap.positions // max(len(self._words), 1)
        self._bucket_shift = min(max(positions_per_row.bit_length() - 1, 0), 5) if bitmap.is_exact else 4
        buckets = (8 * len(bitmap.bits) >> self._bucket_shift) + 1
        self._heads = buffers.allocate(buckets * self._has_chains, np.uint32)
        self._heads.fill(NO_ROW)
        self._next = buffers.allocate(2 * len(self._words) * self._has_chains, np.uint32)
        """For each build row: the next row with the same word, and the row of the bucket's next word."""

    @property
    def nbytes(self) -> int:
        """The size of the table, without the key columns."""
        parts = (self._rows, self._bitmap.bits, self._heads, self._next)
        return sum(part.nbytes for part in parts) + (0 if self._keys.are_own_words else self._words.nbytes)

    @property
    def bitmap_of_its_key(self) -> KeyBitmap | None:
        """Once it is linked, if its words are one key's own values, and not packed or hashed."""
        return self._bitmap if self._keys.are_own_words else None

    def link(self, partition: int, partitions: int) -> None:
        """Chain the build rows of one range of positions. Ranges share no bucket and no byte."""
        bitmap = self._bitmap
        if self._has_chains:
            size = (len(bitmap.bits) // partitions // 8 + 1) * 64
            start, end = np.uint64(partition * size), np.uint64((partition + 1) * size)
            layout = (*bitmap.layout, start, end, self._bucket_shift)
            _link(self._words, self._rows, *layout, bitmap.bits, self._heads, self._next)
        elif partition == 0:
            bitmap.add(self._words, self._rows)

    def matches(self, key_columns: list[Array], most_pairs: int) -> Iterator[tuple[Rows, Rows]]:
        """Pairs of probe rows and build rows, in that order of precedence, in batches of bounded size."""
        return self._matches(key_columns, most_pairs, first_only=False)

    def contains(self, key_columns: list[Array]) -> Flags:
        """Which probe rows have a match."""
        found = np.zeros(len(key_columns[0]), np.bool_)
        if not self._has_chains:
            found[self._candidates(key_columns)[1]] = True
            return found
        for probe_rows, _ in self._matches(key_columns, max(len(found), 4096), first_only=self._keys.exact):
            found[probe_rows] = True
        return found

    def _candidates(self, columns: list[Array]) -> tuple[Words, Rows]:
        words = self._keys.words(columns)
        return words, self._bitmap.candidates(words, self._keys.matchable_rows(columns))

    def _matches(self, columns: list[Array], most: int, *, first_only: bool) -> Iterator[tuple[Rows, Rows]]:
        words, rows = self._candidates(columns)
        table = (*self._bitmap.layout, self._bucket_shift, self._heads, self._next, self._words)
        at, resume = 0, int(NO_ROW)
        size = min(most, max(2 * len(rows), 4096))
        while at < len(rows):
            probe_rows, build_rows = buffers.allocate(size, np.uint32), buffers.allocate(size, np.uint32)
            found, at, resume = _probe(words, rows, *table, first_only, at, resume, probe_rows, build_rows)
            pairs = self._keys.checked(columns, probe_rows[:found], build_rows[:found])
            if len(pairs[0]):
                yield pairs
            size = min(most, 8 * size)


@inlined
def _next_same(row: np.uint32) -> np.uint64:
    return np.uint64(2) * np.uint64(row)


@inlined
def _next_word(row: np.uint32) -> np.uint64:
    return np.uint64(2) * np.uint64(row) + np.uint64(1)


@kernel
def _link(
    words: Words,
    rows: Rows,
    low: int,
    shift: Unsigned,
    start: Unsigned,
    end: Unsigned,
    bucket_shift: int,
    bits: BytesOut,
    heads: RowsOut,
    next_rows: RowsOut,
) -> None:
    # Each row goes to the head of its chain, so going backwards leaves the chains in row order.
    for row in rows[::-1]:
        position = position_of(words[row], low, shift)
        if start <= position < end:
            bucket = position >> np.uint64(bucket_shift)
            before, same = NO_ROW, heads[bucket] if has_bit(bits, position) else NO_ROW
            while same != NO_ROW and words[same] != words[row]:
                before, same = same, next_rows[_next_word(same)]
            set_bit(bits, position)
            next_rows[_next_same(row)] = same
            next_rows[_next_word(row)] = heads[bucket] if same == NO_ROW else next_rows[_next_word(same)]
            if same == NO_ROW or before == NO_ROW:
                heads[bucket] = row
            else:
                next_rows[_next_word(before)] = row


@kernel
def _probe(
    words: Words,
    rows: Rows,
    low: int,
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
            build_row = heads[position_of(words[row], low, shift) >> np.uint64(bucket_shift)]
            while build_row != NO_ROW and build_words[build_row] != words[row]:
                build_row = next_rows[_next_word(build_row)]
        while build_row != NO_ROW:
            if found == len(probe_out):
                return found, at, int(build_row)
            probe_out[np.uint64(found)], build_out[np.uint64(found)] = row, build_row
            found += 1
            build_row = NO_ROW if first_only else next_rows[_next_same(build_row)]
        at += 1
    return found, at, int(NO_ROW)
