"""Which rows are equal: the hash tables behind group-by and unique.

Each key column becomes small whole numbers, the numbers of several columns are packed into one word, and
the distinct words are numbered in the order in which they first appear.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.hashing import keys
from morselflow.compute.hashing.keys import spread
from morselflow.compute.jit import Bytes, Hashes, Rows, RowsOut, Words, WordsOut, inlined, kernel
from morselflow.compute.loads import same_bytes, word_at


@dataclass(slots=True)
class Groups:
    """The group of each row, from 0 to `count` - 1. A group may have no rows."""

    ids: Rows
    count: int
    _sizes: Words | None = None

    @classmethod
    def single(cls, height: int) -> Self:
        return cls(np.zeros(height, np.uint32), 1, np.array([height]))

    @classmethod
    def from_offsets(cls, offsets: Words) -> Self:
        """Groups of consecutive rows: group `g` is the rows from `offsets[g]` up to `offsets[g + 1]`."""
        sizes = np.diff(offsets)
        return cls(np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes), len(sizes), sizes)

    def sizes(self) -> Words:
        if self._sizes is None:
            self._sizes = np.zeros(self.count, np.int64)
            _count(self.ids, self._sizes)
        return self._sizes

    def keep(self, rows: Rows) -> "Groups":
        """The same groups, with only these rows in them."""
        return self if len(rows) == len(self.ids) else Groups(self.ids.take(rows), self.count)

    def arrange(self) -> tuple[Rows, Words]:
        """The rows sorted by group, in their own order within one, and the offset of each group."""
        offsets = np.zeros(self.count + 1, np.int64)
        np.cumsum(self.sizes(), out=offsets[1:])
        rows = buffers.allocate(len(self.ids), np.uint32)
        _scatter(self.ids, offsets.copy(), rows)
        return rows, offsets


class _Codes(NamedTuple):
    """Words that are equal where the keys are, and lie in `range(low, low + span)`."""

    words: Words
    low: int
    span: int


def group_rows(columns: list[Array]) -> tuple[Groups, Rows]:
    """Group the rows by one or more keys. Null equals null. Also returns each group's first row."""
    texts = [column for column in columns if column.type == types.STRING]
    others = [column for column in columns if column.type != types.STRING] or [texts.pop(0)]
    groups, first_rows = _number(_combined([_codes_of(column) for column in others]))
    for text in texts:
        # Text often just describes other keys, as a name does an id. Checking is cheaper than hashing.
        if not _is_same_in_groups(text, groups, first_rows):
            groups, first_rows = _number(_combined([_codes_of_groups(groups), _codes_of(text)]))
    return groups, first_rows


def _is_same_in_groups(text: Array, groups: Groups, first_rows: Rows) -> bool:
    if not _same_in_groups(*buffers.bytes_of(text), groups.ids, first_rows):
        return False
    valid = buffers.validity_of(text)
    return valid is None or np.array_equal(valid, valid.take(first_rows).take(groups.ids))


def partition_rows(
    columns: list[Array], partitions: int, seed: int = 0, *, nulls_equal: bool = True
) -> Groups:
    """Deal the rows out by their keys' hash, so that equal keys of any morsel meet in one partition.

    Another seed deals them differently. Nulls that equal nothing need meet nothing, and are spread evenly.
    """
    hashes = keys.hash_rows(columns, seed)
    ids = buffers.allocate(len(hashes), np.uint32)
    _partition(hashes, partitions, ids)
    if not nulls_equal and (valid := buffers.validity_of(*columns)) is not None:
        ids[~valid] = np.arange(len(ids) - valid.sum()) % partitions
    return Groups(ids, partitions)


def _codes_of(column: Array) -> _Codes:
    codes, valid = _codes_of_values(column), buffers.validity_of(column)
    if valid is None:
        return codes
    if codes.span > 2**62:
        codes = _densified(codes)
    return _Codes(np.where(valid, codes.words - codes.low, codes.span), 0, codes.span + 1)


def _codes_of_values(column: Array) -> _Codes:
    if len(column) == 0:
        return _Codes(np.zeros(0, np.int64), 0, 1)
    if buffers.is_encoded(column):
        if len(column.dictionary) <= len(column):
            entries = _codes_of_values(column.dictionary)
            return entries._replace(words=keys.per_row(entries.words, column))
        column = buffers.plain(column)
    if (words := keys.words_of(column)) is not None:
        return _measured(words)
    if types.is_decimal(column.type):
        halves = buffers.halves_of(column)
        return _combined([_measured(halves[::2].copy()), _measured(halves[1::2].copy())])
    if types.is_struct(column.type):
        return _combined([_codes_of(field) for field in column.flatten()])
    if types.is_list(column.type):
        column = keys.lists_as_bytes(column, _codes_of(buffers.imported(column.values)).words)
    words, text = buffers.allocate(len(column), np.int64), buffers.bytes_of(column)
    if not _short_texts(*text, words):
        _first_equal_text(keys.hash_rows([column]), *text, *_empty_table(len(column)), words)
    return _measured(words)


def _measured(words: Words) -> _Codes:
    low, high = keys.bounds(words)
    return _Codes(words, low, high - low + 1)


def _densified(codes: _Codes) -> _Codes:
    return _codes_of_groups(_number(codes)[0])


def _codes_of_groups(groups: Groups) -> _Codes:
    return _Codes(buffers.as_words(groups.ids), 0, max(groups.count, 1))


def _combined(parts: list[_Codes]) -> _Codes:
    """Pack several keys into one word, as the digits of a number in which each has its own base."""
    packed = parts[0]
    for part in parts[1:]:
        if packed.span * part.span > 2**62:
            packed, part = (_densified(c) if c.span > len(c.words) else c for c in (packed, part))
        words = buffers.allocate(len(part.words), np.int64)
        _pack(packed.words, packed.low, part.words, part.low, part.span, words)
        packed = _Codes(words, 0, packed.span * part.span)
    return packed


def _number(codes: _Codes) -> tuple[Groups, Rows]:
    height = len(codes.words)
    ids, first_rows = buffers.allocate(height, np.uint32), buffers.allocate(height, np.uint32)
    if codes.span <= 4 * height + 1024:
        slots = buffers.filled(codes.span, 0, np.uint32)
        count = _number_directly(codes.words, codes.low, slots, ids, first_rows)
    else:
        count = _number_by_hash(codes.words, *_empty_table(height), ids, first_rows)
    return Groups(ids, count), first_rows[:count]


def _empty_table(entries: int) -> tuple[RowsOut, int]:
    """Slots that stay at most half full, and the shift that turns a hash into one of them."""
    bits = (2 * entries + 1).bit_length()
    return buffers.filled(1 << bits, 0, np.uint32), 64 - bits


# In the three tables below a slot holds 0 while it is empty, and then a number plus 1.
# The first two end alike. An `inlined` function for those lines would make their loops several times slower.


@kernel
def _number_directly(words: Words, low: int, slots: RowsOut, ids: RowsOut, first_rows: RowsOut) -> int:
    """Keys from a narrow range need no hash: each has a slot of its own."""
    count = 0
    for row in range(len(words)):
        slot = np.uint64(words[row] - low)
        if slots[slot] == 0:
            first_rows[count] = row
            count += 1
            slots[slot] = count
        ids[row] = slots[slot] - 1
    return count


@kernel
def _number_by_hash(words: Words, slots: RowsOut, shift: int, ids: RowsOut, first_rows: RowsOut) -> int:
    """Open addressing: on meeting another key, try the next slot."""
    count, last_slot = 0, np.uint64(len(slots) - 1)
    for row in range(len(words)):
        slot = spread(words[row]) >> np.uint64(shift)
        while slots[slot] != 0 and words[first_rows[slots[slot] - np.uint32(1)]] != words[row]:
            slot = (slot + np.uint64(1)) & last_slot
        if slots[slot] == 0:
            first_rows[count] = row
            count += 1
            slots[slot] = count
        ids[row] = slots[slot] - 1
    return count


@inlined
def _same_text(offsets: Words, data: Bytes, row: int, other: int) -> bool:
    at, other_at, length = offsets[row], offsets[other], offsets[row + 1] - offsets[row]
    return length == offsets[other + 1] - other_at and same_bytes(data, at, data, other_at, length)


@kernel
def _same_in_groups(offsets: Words, data: Bytes, ids: Rows, first_rows: Rows) -> bool:
    for row in range(len(ids)):
        if first_rows[ids[row]] != row and not _same_text(offsets, data, row, first_rows[ids[row]]):
            return False
    return True


@kernel
def _short_texts(offsets: Words, data: Bytes, words: WordsOut) -> bool:
    """Each text as a word that holds its bytes and its length. False if one is too long for that."""
    for row in range(len(words)):
        length = offsets[row + 1] - offsets[row]
        if length > 7:
            return False
        words[row] = np.int64(word_at(data, offsets[row], length)) << 3 | length
    return True


@kernel
def _first_equal_text(
    hashes: Hashes, offsets: Words, data: Bytes, slots: RowsOut, shift: int, first_equal: WordsOut
) -> None:
    """For each row, find the first row that holds the same bytes."""
    last_slot = np.uint64(len(slots) - 1)
    for row in range(len(hashes)):
        slot = hashes[row] >> np.uint64(shift)
        while slots[slot] != 0:
            other = slots[slot] - 1
            if hashes[other] == hashes[row] and _same_text(offsets, data, row, other):
                break
            slot = (slot + np.uint64(1)) & last_slot
        if slots[slot] == 0:
            slots[slot] = row + 1
        first_equal[row] = slots[slot] - 1


@kernel
def _pack(first: Words, first_low: int, second: Words, second_low: int, base: int, packed: WordsOut) -> None:
    for row in range(len(packed)):
        packed[row] = (first[row] - first_low) * base + (second[row] - second_low)


@kernel
def _partition(hashes: Hashes, partitions: int, ids: RowsOut) -> None:
    # The tables use a hash's highest bits, so the partition is taken from lower ones.
    for row in range(len(hashes)):
        middle_bits = (hashes[row] >> np.uint64(16)) & np.uint64(0xFFFF)
        ids[row] = (middle_bits * np.uint64(partitions)) >> np.uint64(16)


@kernel
def _count(ids: Rows, sizes: WordsOut) -> None:
    for row in range(len(ids)):
        sizes[ids[row]] += 1


@kernel
def _scatter(ids: Rows, next_place: WordsOut, rows: RowsOut) -> None:
    for row in range(len(ids)):
        rows[np.uint64(next_place[ids[row]])] = row
        next_place[ids[row]] += 1
