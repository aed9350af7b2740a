"""The LLVM instructions behind `runs`. This imports numba, so it is loaded only with the kernels."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from morselflow.compute.intrinsics import address_of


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


unpack_eight = intrinsic(_four_pairs)
