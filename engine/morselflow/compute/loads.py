"""Reading several bytes of text at a time, from inside a kernel."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from morselflow.compute.jit import Bytes, BytesOut, inlined

BLOCK = 32
"""The bytes that `places_of` and `copy_block` take in one step."""


def address_of(context: Any, builder: Any, array_type: Any, array: Any, index: Any, kind: Any) -> Any:
    """For an intrinsic: a pointer to a `kind` at an array's index. Where numba checks bounds, so does it."""
    array = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        last = builder.add(
            index, index.type(context.get_abi_sizeof(kind) * 8 // array_type.dtype.bitwidth - 1)
        )
        for each in (index, last):
            cgutils.do_boundscheck(context, builder, each, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), kind.as_pointer())


def _load(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    return builder.load(address_of(context, builder, signature.args[0], args[0], args[1], kind), align=1)


def _eight_bytes(_typing_context: Any, data: Any, index: Any) -> Any:
    return numba.uint64(data, numba.int64), partial(_load, kind=ir.IntType(64))


def _places_of(_typing_context: Any, data: Any, index: Any, byte: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = ir.VectorType(ir.IntType(8), BLOCK)
        wanted = block(None)
        for lane in range(BLOCK):
            wanted = builder.insert_element(wanted, args[2], ir.IntType(32)(lane))
        equal = builder.icmp_unsigned("==", _load(context, builder, signature, args, block), wanted)
        return builder.zext(builder.bitcast(equal, ir.IntType(BLOCK)), ir.IntType(64))

    return numba.int64(data, numba.int64, numba.uint8), generate


def _copy_block(_typing_context: Any, source: Any, index: Any, target: Any, target_index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = _load(context, builder, signature, args, ir.VectorType(ir.IntType(8), BLOCK))
        place = address_of(context, builder, signature.args[2], args[2], args[3], block.type)
        builder.store(block, place, align=1)

    return numba.void(source, numba.int64, target, numba.int64), generate


def _lowest_bit(_typing_context: Any, word: Any) -> Any:
    return numba.int64(numba.int64), lambda _, builder, __, args: builder.cttz(args[0], ir.IntType(1)(0))


def _bytes_reversed(_typing_context: Any, word: Any) -> Any:
    return numba.uint64(numba.uint64), lambda _, builder, __, args: builder.bswap(args[0])


eight_bytes: Callable[[Bytes, int], np.uint64] = intrinsic(_eight_bytes)
"""`data[index:index + 8]` as one word, with the first byte lowest. It does not check bounds."""

places_of: Callable[[Bytes, int, np.uint8], int] = intrinsic(_places_of)
"""A bit for each of `data[index:index + BLOCK]`, set where it equals the byte. It does not check bounds."""

copy_block: Callable[[Bytes, int, BytesOut, int], None] = intrinsic(_copy_block)
"""Copy BLOCK bytes from an index of one array to an index of another. It does not check bounds."""

lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
"""The number of the lowest bit that is set."""

bytes_reversed: Callable[[np.uint64], np.uint64] = intrinsic(_bytes_reversed)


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
