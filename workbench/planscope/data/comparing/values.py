"""One column of two results, in a form in which any row of one can be compared with any row of the other.

Rows are numbered through both results: those of A first, and then those of B. Floats are taken out of their
lists and structs, since they need only be close. All that is left must be equal.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morselflow import types
from planscope.data.codes import Rows, codes_of, offsets_of, plain_type

Flags = NDArray[np.bool_]
Reals = NDArray[np.float64]

SMALLEST_SCALE = 1e-6
_CANNOT_CAST = (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError)


@dataclass(frozen=True)
class Floats:
    """The floats at one place in a column's type. Null, NaN and the infinities count as 0 here."""

    values: Reals
    offsets: Rows | None
    """Where each row's values begin, if they are inside a list. Otherwise each row has one."""
    tolerance: float
    scale: float
    """Values below this size are allowed the same difference as it is. A sum that cancels out is one."""

    def of_rows(self, rows: Rows) -> tuple[Reals, Rows]:
        """The values of these rows, end to end, and for each the position of its row among `rows`."""
        if self.offsets is None:
            return self.values[rows], np.arange(len(rows))
        counts = self.offsets[rows + 1] - self.offsets[rows]
        owners = np.repeat(np.arange(len(rows)), counts)
        shifts = self.offsets[rows] - (np.cumsum(counts) - counts)
        return self.values[np.arange(len(owners)) + shifts[owners]], owners

    def are_close(self, left: Reals, right: Reals) -> Flags:
        """For each pair, whether the two are within the tolerance."""
        sizes = np.maximum(np.maximum(np.abs(left), np.abs(right)), self.scale)
        with np.errstate(over="ignore"):
            return np.abs(left - right) <= self.tolerance * sizes


class Values:
    """The values of one column in both results."""

    def __init__(self, a: pa.ChunkedArray, b: pa.ChunkedArray, tolerance: float) -> None:

        a, b = _in_one_type(a.cast(plain_type(a.type)), b.cast(plain_type(b.type)))
        column = pa.concat_arrays([pa.array([], a.type), *a.chunks, *b.chunks])
        self.floats: list[Floats] = []
        self._tolerance = tolerance
        self.codes = codes_of([self._without_floats(column, None)])
        """Equal for the rows that are equal but for the sizes of their floats."""

    def are_equal(self, left: Rows, right: Rows) -> Flags:
        """For each pair of rows, whether they have the same value."""
        equal: Flags = self.codes[left] == self.codes[right]
        for floats in self.floats:
            pairs = np.flatnonzero(equal)
            (ours, owners), (theirs, _) = floats.of_rows(left[pairs]), floats.of_rows(right[pairs])
            equal[pairs[owners[~floats.are_close(ours, theirs)]]] = False
        return equal

    def _without_floats(self, column: pa.Array, offsets: Rows | None) -> pa.Array:
        """The column with each finite float set to 0, once that is noted in `floats`."""
        dtype = column.type
        if types.is_float(dtype):
            is_finite = pc.is_finite(column)
            values = pc.if_else(is_finite, column, 0).fill_null(0).to_numpy().astype(np.float64)
            scale = float(np.clip(np.abs(values).max(initial=0), SMALLEST_SCALE, 1))
            self.floats.append(Floats(values, offsets, self._tolerance, scale))
            return pc.if_else(is_finite, pa.scalar(0, dtype), column)
        if types.is_list(dtype):
            starts = offsets_of(column)
            items = self._without_floats(column.flatten(), starts if offsets is None else starts[offsets])
            return pa.LargeListArray.from_arrays(starts, items, mask=column.is_null())
        if types.is_struct(dtype):
            fields = [column.is_null(), *(self._without_floats(each, offsets) for each in column.flatten())]
            return pa.array(codes_of(fields))
        return column


def leaves_of(dtype: pa.DataType) -> Iterator[pa.DataType]:
    """The types inside its lists and structs, or the type itself."""
    if dtype.num_fields:
        for index in range(dtype.num_fields):
            yield from leaves_of(dtype.field(index).type)
    else:
        yield dtype


def _in_one_type(a: pa.ChunkedArray, b: pa.ChunkedArray) -> tuple[pa.ChunkedArray, pa.ChunkedArray]:
    """Both columns in a type that loses nothing of either. Text is the last resort."""
    if a.type == b.type:
        return a, b
    with suppress(*_CANNOT_CAST):
        schemas = [pa.schema({"": each.type}) for each in (a, b)]
        wider = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
        return a.cast(wider), b.cast(wider)

    for dtype in (a.type, b.type):
        with suppress(*_CANNOT_CAST):
            pair = a.cast(dtype), b.cast(dtype)
            if all(new.cast(old.type).equals(old) for new, old in zip(pair, (a, b), strict=True)):
                return pair
    return _as_text(a), _as_text(b)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = [None if value is None else str(value) for value in column.to_pylist()]
    return pa.chunked_array([texts], types.STRING)
