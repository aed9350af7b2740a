"""Reading several bytes of text at a time, from inside a kernel."""

from collections.abc import Callable

import numpy as np

from morselflow.compute.jit import Bytes, BytesOut, inlined, intrinsic_in

BLOCK = 32
"""The bytes that `places_of` and `copy_block` take in one step."""

_INTRINSICS = "morselflow.compute.intrinsics"

eight_bytes: Callable[[Bytes, int], np.uint64] = intrinsic_in(_INTRINSICS, "eight_bytes")
"""`data[index:index + 8]` as one word, with the first byte lowest. It does not check bounds."""

places_of: Callable[[Bytes, int, np.uint8], int] = intrinsic_in(_INTRINSICS, "places_of")
"""A bit for each of `data[index:index + BLOCK]`, set where it equals the byte. It does not check bounds."""

copy_block: Callable[[Bytes, int, BytesOut, int], None] = intrinsic_in(_INTRINSICS, "copy_block")
"""Copy BLOCK bytes from an index of one array to an index of another. It does not check bounds."""

lowest_bit: Callable[[int], int] = intrinsic_in(_INTRINSICS, "lowest_bit")
"""The number of the lowest bit that is set."""

bytes_reversed: Callable[[np.uint64], np.uint64] = intrinsic_in(_INTRINSICS, "bytes_reversed")


@inlined
def word_at(data: Bytes, at: int, length: int) -> np.uint64:
    """As `eight_bytes`, but of no more than `length` bytes. The rest of the word is zeros."""
    length = min(length, 8)
    if at + 8 <= len(data):
        unwanted_half = np.uint64(4 * (8 - length))  # In two shifts, since one of 64 bits is not defined.
        return eight_bytes(data, at) & (~np.uint64(0) >> unwanted_half >> unwanted_half)
    word = np.uint64(0)
    for place in range(length):
        word |= np.uint64(data[at + place]) << np.uint64(8 * place)
    return word


@inlined
def same_bytes(data: Bytes, at: int, other: Bytes, other_at: int, length: int) -> bool:
    """Whether two stretches of `length` bytes are equal."""
    done, differences = 0, np.uint64(0)
    while length - done > 8 and differences == 0:
        differences = eight_bytes(data, at + done) ^ eight_bytes(other, other_at + done)
        done += 8
    differences |= word_at(data, at + done, length - done) ^ word_at(other, other_at + done, length - done)
    return bool(differences == 0)
