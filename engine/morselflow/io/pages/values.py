"""Copying values from their places in decompressed pages into a column."""

import numpy as np
import pyarrow as pa

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Bytes, Flags, Rows, RowsOut, WordsOut, kernel
from morselflow.compute.loads import BLOCK, bytes_reversed, eight_bytes
from morselflow.compute.text import text_copying
from morselflow.io.pages.places import length_at
from morselflow.types import Type


def numbers(data: Bytes, places: Rows, valid: Flags | None, width: int, dtype: Type) -> Array:
    """Numbers or times of four or eight bytes. A smaller whole number is stored in four."""
    values = buffers.allocate(len(places), np.int64 if width == 8 else np.uint32)
    (_copy_words if width == 8 else _copy_half_words)(data, places, values)
    own_type = buffers.numpy_type(dtype)
    own_values = values.view(own_type) if own_type.itemsize == width else values.astype(own_type)
    return buffers.column_of(own_values, dtype, valid)


def decimals(
    data: Bytes, places: Rows, valid: Flags | None, width: int, is_big_endian: bool, dtype: Type
) -> Array:
    """Only here do they get their 16 bytes, so a row that is not wanted never does."""
    halves = buffers.allocate(2 * len(places), np.int64)
    _widen(data, places, width, is_big_endian, halves)
    return buffers.column_of(halves, dtype, valid)


def texts(data: Bytes, places: Rows, valid: Flags | None, dtype: Type) -> Array:
    """Text or bytes."""
    starts, offsets = buffers.allocate(len(places), np.int64), buffers.allocate(len(places) + 1, np.int64)
    size = _measure(data, places, starts, offsets)
    own_data = buffers.allocate(size + BLOCK, np.uint8)
    text_copying.copy(data, starts, offsets, own_data)
    parts = [buffers.bitmap_of(valid), pa.py_buffer(offsets), pa.py_buffer(own_data[:size])]
    return pa.Array.from_buffers(dtype, len(places), parts)


@kernel
def _copy_words(data: Bytes, places: Rows, values: WordsOut) -> None:
    for row in range(len(places)):
        values[row] = eight_bytes(data, places[row])


@kernel
def _copy_half_words(data: Bytes, places: Rows, values: RowsOut) -> None:
    for row in range(len(places)):
        values[row] = eight_bytes(data, places[row])


@kernel
def _widen(data: Bytes, places: Rows, width: int, is_big_endian: bool, halves: WordsOut) -> None:
    unused_bits = 8 * (-width % 8)
    for row in range(len(places)):
        word = eight_bytes(data, places[row])
        top = np.int64(bytes_reversed(word) if is_big_endian else word << np.uint64(unused_bits))
        top >>= unused_bits  # The shift keeps the sign.
        if width <= 8:
            low, high = top, top >> 63
        else:
            low, high = np.int64(bytes_reversed(eight_bytes(data, places[row] + width - 8))), top
        halves[np.uint64(2 * row)], halves[np.uint64(2 * row + 1)] = low, high


@kernel
def _measure(data: Bytes, places: Rows, starts: WordsOut, offsets: WordsOut) -> int:
    size = offsets[0] = 0
    for row in range(len(places)):
        starts[row] = places[row] + 4
        size += length_at(data, places[row])
        offsets[np.uint64(row + 1)] = size
    return size
