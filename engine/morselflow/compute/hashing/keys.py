"""Columns of any type as 64-bit words, so that a few kernels serve every kind of key.

Keys compare as in Polars: NaN equals NaN and is above every number, and -0.0 equals 0.0.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Bytes, Floats, Hashes, HashesOut, Rows, Words, WordsOut, inlined, kernel
from morselflow.compute.loads import eight_bytes, word_at
from morselflow.compute.order import radix_sort
from morselflow.exceptions import InvalidOperationError
from morselflow.types import Type

GOLDEN = np.uint64(0x9E37_79B9_7F4A_7C15)
"""2**64 over the golden ratio. Multiplying by it spreads a word's low bits over its high bits."""

_SIGN = np.int64(-(2**63))
_NAN_BITS = np.float64(np.nan).view(np.int64)
_NULL_WORD = 0x5BD1_E995_1B87_3593


def fits_a_word(dtype: Type) -> bool:
    """Whether every value of the type can be held in 64 bits."""
    if types.is_decimal(dtype):
        return bool(dtype.precision <= 18)
    return bool(types.is_numeric(dtype) or types.is_temporal(dtype) or dtype in (types.BOOLEAN, types.NULL))


def words_of(column: Array) -> Words | None:
    """One word a row that is equal and ordered as the values are, or None if the values do not fit one."""
    dtype = column.type
    if dtype == types.INTERVAL:
        return words_of(column.field(0))
    if pa.types.is_interval(dtype):  # As DuckDB exports them. A month counts 30 days.
        months, days, microseconds = buffers.interval_parts(column)
        lengths: Words = (months * 30 + days) * 86_400 * 10**6 + microseconds
        return lengths
    if types.is_decimal(dtype):
        words = buffers.allocate(len(column), np.int64)
        fits = _narrow(buffers.halves_of(column), words)
        return words if fits or fits_a_word(dtype) else None
    if not fits_a_word(dtype):
        return None
    if dtype == types.NULL:
        return np.zeros(len(column), np.int64)
    values = buffers.values_of(column)
    if types.is_float(dtype):
        words = buffers.allocate(len(column), np.int64)
        _float_words(values.astype(np.float64, copy=False), words)
        return words
    if dtype == types.UINT64:
        return values.view(np.int64) ^ _SIGN
    return buffers.as_words(values)


def ordered_words(column: Array, *, inner_nulls_greatest: bool = False) -> Words:
    """As `words_of`, for any type that has an order. Words of different calls cannot be compared."""
    words = words_of(column)
    if words is not None:
        return words
    if buffers.is_encoded(column) and len(column.dictionary) <= len(column):
        return per_row(ordered_words(column.dictionary), column)
    if types.is_list(column.type):
        column = lists_as_bytes(column, _spelt_in_order(column.values, inner_nulls_greatest))
    elif types.is_struct(column.type) and column.type.num_fields:
        fields = [_spelt_in_order(field, inner_nulls_greatest) for field in column.flatten()]
        rows_spelt = np.hstack(fields, dtype=">i8")
        return np.unique(rows_spelt.view(f"V{rows_spelt.shape[1] * 8}").ravel(), return_inverse=True)[1]
    if types.is_nested(column.type):
        raise InvalidOperationError(f"values of type {types.type_name(column.type)} cannot be ordered")
    if column.type not in (types.STRING, types.BINARY) and not buffers.is_encoded(column):
        return buffers.values_of(pc.rank(column, tiebreaker="dense")).view(np.int64)
    rows, starts = buffers.every_row(len(column)).copy(), radix_sort.one_tie(len(column))
    radix_sort.by_text(*buffers.bytes_of(buffers.plain(column)), False, rows, starts)
    words = buffers.allocate(len(column), np.int64)
    words[rows] = np.cumsum(starts)
    return words


def _spelt_in_order(values: Array, nulls_greatest: bool) -> NDArray[Any]:
    """Unsigned and big-endian, words order as their bytes do. A flag in front gives nulls their place."""
    values = buffers.imported(values)
    valid = buffers.valid_flags(values)
    ranks = (
        ordered_words(values, inner_nulls_greatest=nulls_greatest) if len(values) else np.zeros(0, np.int64)
    )
    return np.stack([valid != nulls_greatest, np.where(valid, ranks ^ _SIGN, 0)], axis=1).astype(">i8")


def lists_as_bytes(lists: Array, items: NDArray[Any]) -> Array:
    """Each list as the bytes of its stretch of `items`, which has an entry for each of `lists.values`."""
    offsets = buffers.values_of(lists.offsets) * (items.nbytes // max(len(items), 1))
    return pa.Array.from_buffers(
        types.BINARY, len(lists), [None, pa.py_buffer(offsets), pa.py_buffer(items.tobytes())]
    )


def per_row(per_entry: Words, column: Array) -> Words:
    """Spread one word for each entry of a column's dictionary over the column's rows."""
    if len(per_entry) == 0:
        return np.zeros(len(column), np.int64)
    words = buffers.allocate(len(column), np.int64)
    _look_up(per_entry, buffers.values_of(column.indices).view(np.uint32), words)
    return words


def hash_rows(columns: list[Array], seed: int = 0) -> Hashes:
    """A hash of each row. Equal rows hash alike in every morsel, however the columns are encoded."""
    hashes = buffers.filled(len(columns[0]), seed * int(GOLDEN) % 2**64, np.uint64)
    for column in columns:
        words, valid = _hashable_words(column), buffers.validity_of(column)
        _mix_in(words if valid is None else np.where(valid, words, _NULL_WORD), hashes)
    return hashes


def _hashable_words(column: Array) -> Words:
    if buffers.is_encoded(column):
        if len(column.dictionary) <= len(column):
            return per_row(_hashable_words(column.dictionary), column)
        column = buffers.plain(column)
    if types.is_list(column.type):
        column = lists_as_bytes(column, hash_rows([buffers.imported(column.values)]))
    if column.type in (types.STRING, types.BINARY):
        words = buffers.allocate(len(column), np.int64)
        _hash_bytes(*buffers.bytes_of(column), words)
        return words
    if types.is_decimal(column.type):
        return buffers.halves_of(column)[::2].copy()
    if types.is_struct(column.type) and column.type != types.INTERVAL:
        return hash_rows(column.flatten()).view(np.int64)
    exact = words_of(column)
    if exact is None:
        raise InvalidOperationError(f"a column of type {types.type_name(column.type)} cannot be a key")
    return exact


def is_key_type(dtype: Type) -> bool:
    """Whether rows can be grouped, joined and sorted by values of the type."""
    if types.is_struct(dtype):
        return all(is_key_type(field.type) for field in dtype)
    return is_key_type(dtype.value_type) if types.is_list(dtype) else not types.is_nested(dtype)


@inlined
def _mix(state: np.uint64, word: np.uint64) -> np.uint64:
    state = (state ^ word) * GOLDEN
    return (state ^ (state >> np.uint64(32))) * GOLDEN


@inlined
def spread(word: int) -> np.uint64:
    """A hash of one word. One multiplication would send keys that step by a Fibonacci number to one place."""
    return _mix(np.uint64(0), np.uint64(word))


@kernel
def _look_up(per_entry: Words, entries: Rows, words: WordsOut) -> None:
    last = np.uint32(len(per_entry) - 1)
    for row in range(len(words)):
        words[row] = per_entry[min(entries[row], last)]  # A null hides an arbitrary entry.


@kernel
def _mix_in(words: Words, hashes: HashesOut) -> None:
    for row in range(len(words)):
        hashes[row] = _mix(hashes[row], np.uint64(words[row]))


@kernel
def _hash_bytes(offsets: Words, data: Bytes, hashes: WordsOut) -> None:
    for row in range(len(hashes)):
        at, end = offsets[row], offsets[row + 1]
        state = np.uint64(end - at) * GOLDEN
        while at + 8 < end:
            state = _mix(state, eight_bytes(data, at))
            at += 8
        hashes[row] = np.int64(_mix(state, word_at(data, at, end - at)))


@kernel
def _float_words(values: Floats, words: WordsOut) -> None:
    """A float's bits order as its value does, once those of a negative one are flipped."""
    for row in range(len(words)):
        bits = np.float64(values[row] + 0.0).view(np.int64) if values[row] == values[row] else _NAN_BITS
        words[row] = bits ^ ((bits >> 63) & ~_SIGN)


@kernel
def _narrow(halves: Words, words: WordsOut) -> bool:
    """Copy the low halves, and tell whether every high half was only their sign."""
    excess = 0
    for row in range(len(words)):
        words[row] = halves[2 * row]
        excess |= halves[2 * row + 1] ^ (halves[2 * row] >> 63)
    return excess == 0


@kernel
def bounds(words: Words) -> tuple[int, int]:
    """The least and the greatest of one or more words."""
    low = high = words[0]
    for row in range(len(words)):
        low = min(low, words[row])
        high = max(high, words[row])
    return low, high
