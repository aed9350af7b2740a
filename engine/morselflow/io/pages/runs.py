"""Parquet's runs of small numbers, in which dictionary indices and levels are stored.

A run either repeats one number, or has several that are packed into `bits` bits each.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from morselflow.compute.jit import Bytes, Rows, RowsOut, inlined, subroutine
from morselflow.compute.loads import address_of, eight_bytes
from morselflow.io.pages.headers import varint

_MOST_BITS_IN_PAIRS = 28
"""Two such numbers fit a word, wherever in a byte they begin."""


@subroutine
def next_run(data: Bytes, at: int, end: int, bits: int) -> tuple[bool, int, int, int]:
    """Whether it is packed, how many numbers it has, and its start and end. It has none if it is cut off."""
    header, at = varint(data, at, end)
    if at < 0 or not 0 <= header < 1 << 33:
        return False, 0, end, end
    if header & 1 == 0:
        run_end = at + (bits + 7) // 8
        return False, header >> 1 if run_end <= end else 0, at, run_end
    count, run_end = 8 * (header >> 1), at + (header >> 1) * bits
    if run_end > end:  # A writer may leave out the padding of the last eight.
        count = 8 * (end - at) // bits
    return True, count, at, run_end


@subroutine
def unpack_all(data: Bytes, at: int, end: int, bits: int, numbers: RowsOut) -> bool:
    """Fill `numbers` with the first of the runs' numbers. False if there are too few."""
    done = 0
    while done < len(numbers) and at < end:
        is_packed, count, start, at = next_run(data, at, end, bits)
        count = min(count, len(numbers) - done)
        if is_packed:
            groups = count // 8 if bits <= _MOST_BITS_IN_PAIRS else 0
            for group in range(groups):
                _unpack_eight(data, start + group * bits, bits, numbers, done + 8 * group)
            for place in range(8 * groups, count):
                numbers[done + place] = _number_at(data, start, place * bits, bits)
        else:
            repeated = _number_at(data, start, 0, bits)
            for place in range(count):
                numbers[np.uint64(done + place)] = repeated
        done += count
    return done == len(numbers)


@subroutine
def unpack_some(
    data: Bytes, at: int, end: int, bits: int, wanted: Rows, first: int, numbers: RowsOut
) -> bool:
    """As `unpack_all`, for the `wanted` places alone. They ascend, and count from `first`."""
    done = np.uint64(0)
    while done < len(wanted) and at < end:
        is_packed, count, start, at = next_run(data, at, end, bits)
        while done < len(wanted) and wanted[done] < first + count:
            numbers[done] = _number_at(data, start, (wanted[done] - first) * bits * is_packed, bits)
            done += np.uint64(1)
        first += count
    return bool(done == len(wanted))


@inlined
def _number_at(data: Bytes, start: int, bit: int, bits: int) -> np.uint32:
    word = eight_bytes(data, start + (bit >> 3))
    return np.uint32((word >> np.uint64(bit & 7)) & np.uint64((1 << bits) - 1))


def _four_pairs(_typing_context: Any, data: Any, at: Any, bits: Any, numbers: Any, place: Any) -> Any:
    """Each of a vector's four lanes loads a word that has two numbers, and moves them into its two halves."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        lanes = ir.VectorType(word, 4)

        def vector_of(values: list[Any]) -> Any:
            vector = lanes(None)
            for lane, value in enumerate(values):
                vector = builder.insert_element(vector, value, word(lane))
            return vector

        def word_with(bit: Any) -> Any:
            byte = builder.add(args[1], builder.lshr(bit, word(3)))
            return builder.load(address_of(context, builder, signature.args[0], args[0], byte, word), align=1)

        first_bits = [builder.mul(args[2], word(2 * lane)) for lane in range(4)]
        shifts = builder.and_(vector_of(first_bits), lanes([7] * 4))
        pairs = builder.lshr(vector_of([word_with(bit) for bit in first_bits]), shifts)
        widths, ones = vector_of([args[2]] * 4), lanes([1] * 4)
        mask = builder.sub(builder.shl(ones, widths), ones)
        first, second = builder.and_(pairs, mask), builder.and_(builder.lshr(pairs, widths), mask)
        target = address_of(context, builder, signature.args[3], args[3], args[4], lanes)
        builder.store(builder.or_(first, builder.shl(second, lanes([32] * 4))), target, align=4)

    return numba.void(data, numba.int64, numba.int64, numbers, numba.int64), generate


_unpack_eight: Callable[[Bytes, int, int, RowsOut, int], None] = intrinsic(_four_pairs)
"""Unpack the eight numbers at `data[at]` into `numbers[place:]`."""
