"""Numbering the different rows of Arrow columns of any type.

morselflow's own grouping would do, but a user of Polars would then wait for all its kernels to be compiled.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morselflow import types

Rows = NDArray[np.int64]


def codes_of(columns: Sequence[pa.Array | Rows]) -> Rows:
    """A number for each row, counting from 0, which is the same where all the columns are.

    Null equals null, and NaN equals NaN.
    """
    codes, *others = (_codes(pa.array(each) if isinstance(each, np.ndarray) else each) for each in columns)
    for other in others:
        codes = _codes(pa.array(codes * (other.max(initial=0) + 1) + other))
    return codes


def plain_type(dtype: pa.DataType) -> pa.DataType:
    """With text in place of categories, and one kind of list."""
    if pa.types.is_dictionary(dtype):
        return types.STRING
    if pa.types.is_map(dtype):
        entry = pa.struct({"key": plain_type(dtype.key_type), "value": plain_type(dtype.item_type)})
        return pa.large_list(entry)
    if types.is_struct(dtype):
        return pa.struct({field.name: plain_type(field.type) for field in dtype})
    return pa.large_list(plain_type(dtype.value_type)) if types.is_nested(dtype) else dtype


def offsets_of(lists: pa.Array) -> Rows:
    """Where each list begins among the items of `flatten()`, and where the last one ends."""
    return np.append(0, np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy()))


def _codes(column: pa.Array) -> Rows:
    if column.null_count == len(column):
        return np.zeros(len(column), np.int64)
    column = column.cast(plain_type(column.type))
    if types.is_struct(column.type):
        return codes_of([column.is_null(), *column.flatten()])
    if types.is_list(column.type):  # A list is the bytes of its items' numbers.
        items = _codes(column.flatten())
        parts = [None, pa.py_buffer(offsets_of(column) * items.itemsize), pa.py_buffer(items)]
        return codes_of([column.is_null(), pa.Array.from_buffers(types.BINARY, len(column), parts)])
    if types.is_float(column.type):  # NaN and 0 each have several spellings in bits.
        column = pc.if_else(pc.is_nan(column), np.nan, pc.add(column.cast(types.FLOAT64), 0.0))
    codes: Rows = column.dictionary_encode(null_encoding="encode").indices.to_numpy().astype(np.int64)
    return codes
