"""The LLVM instructions behind `loads`. This imports numba, so it is loaded only with the kernels."""

from functools import partial
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from morselflow.compute.loads import BLOCK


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


eight_bytes = intrinsic(_eight_bytes)
places_of = intrinsic(_places_of)
copy_block = intrinsic(_copy_block)
lowest_bit = intrinsic(_lowest_bit)
bytes_reversed = intrinsic(_bytes_reversed)
