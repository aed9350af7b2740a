"""Parquet's runs of small numbers, in which dictionary indices and levels are stored.

A run either repeats one number, or has several that are packed into `bits` bits each.
"""

from collections.abc import Callable

import numpy as np

from morselflow.compute.jit import Bytes, Rows, RowsOut, inlined, intrinsic_in, subroutine
from morselflow.compute.loads import eight_bytes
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


_unpack_eight: Callable[[Bytes, int, int, RowsOut, int], None] = intrinsic_in(
    "morselflow.io.pages.intrinsics", "unpack_eight"
)
"""Unpack the eight numbers at `data[at]` into `numbers[place:]`."""
