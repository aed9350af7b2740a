"""Arrow arrays as numpy views, and back, without copying where the layouts agree."""

from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morselflow import types
from morselflow.compute import enums
from morselflow.compute.jit import NO_ROW, Bytes, Flags, Rows, RowsOut, Words, kernel
from morselflow.compute.loads import BLOCK, lowest_bit, places_of
from morselflow.compute.text import text_copying
from morselflow.interruption import interruption_point
from morselflow.types import Type

Array: TypeAlias = pa.Array
"""A column. Text may be dictionary-encoded whatever its type in the schema; `plain` undoes that."""

Value: TypeAlias = pa.Array | pa.Scalar
"""A column, or one value that stands for every row."""

_UNCHECKED = pc.TakeOptions(boundscheck=False)
_TAKE = pc.get_function("array_take")
_SMALL = 4096
_ENCODED = pa.dictionary(types.INT32, types.STRING)
# These are asked of every column of every morsel. A type's id is far quicker to look up than the type.
_NUMPY_TYPES = {
    dtype.id: np.dtype(f"{kind}{dtype.byte_width}")
    for kind, dtypes in (
        ("i", (*types.SIGNED, types.DATE, types.TIME, pa.timestamp("us"), pa.duration("us"))),
        ("u", types.UNSIGNED),
        ("f", (pa.float16(), types.FLOAT32, types.FLOAT64)),
    )
    for dtype in dtypes
}
_WIDTHS = {id: dtype.itemsize for id, dtype in _NUMPY_TYPES.items()} | {types.decimal(0).id: 16}
_FIRST_ROWS = np.arange(1 << 17, dtype=np.uint32)
_FIRST_ROWS.flags.writeable = False


def numpy_type(dtype: Type) -> np.dtype[Any]:
    """How values of a fixed-width type lie in memory."""
    if (usual := _NUMPY_TYPES.get(dtype.id)) is not None:
        return usual
    return np.dtype(f"i{dtype.byte_width}")


def allocate(length: int, dtype: type[np.generic]) -> NDArray[Any]:
    """An uninitialised array. A large one is from Arrow's pool, which reuses pages that malloc gives back."""
    if length <= _SMALL:
        return np.empty(length, dtype)
    return np.frombuffer(pa.allocate_buffer(length * np.dtype(dtype).itemsize), dtype)


def filled(length: int, value: int, dtype: type[np.generic]) -> NDArray[Any]:
    """As `np.full`, from `allocate`."""
    array = allocate(length, dtype)
    array.fill(value)
    return array


def as_words(values: NDArray[Any]) -> Words:
    """Whole numbers or flags in 64 bits each. A copy is from `allocate`."""
    if values.dtype == np.int64:
        return values
    words = allocate(len(values), np.int64)
    words[:] = values
    return words


def values_of(array: Array) -> NDArray[Any]:
    """The values of a boolean or fixed-width column. What lies under a null is arbitrary."""
    if (dtype := _NUMPY_TYPES.get(array.type.id)) is None:
        if array.type == types.BOOLEAN:
            return _bits(array, 1)
        dtype = numpy_type(array.type)
    data = array.buffers()[1]
    return (
        np.frombuffer(data, dtype, len(array), array.offset * dtype.itemsize) if data else np.zeros(0, dtype)
    )


def halves_of(array: Array) -> Words:
    """A decimal column's 128-bit integers, as the low then the high word of each."""
    words = np.frombuffer(array.buffers()[1] or b"", np.int64)
    return words[2 * array.offset : 2 * (array.offset + len(array))]


def interval_parts(array: Array) -> tuple[Words, Words, Words]:
    """The months, days and microseconds of Arrow's intervals."""
    stored = np.frombuffer(array.buffers()[1] or b"", "i4, i4, i8")[array.offset : array.offset + len(array)]
    nanoseconds = stored["f2"]
    return (
        stored["f0"].astype(np.int64),
        stored["f1"].astype(np.int64),
        (nanoseconds - np.fmod(nanoseconds, 1000)) // 1000,
    )


def stored_integer(value: pa.Scalar) -> int:
    """How a whole number, a time or a decimal of up to 18 digits lies in memory."""
    column = pa.repeat(value, 1)
    return int((halves_of if types.is_decimal(value.type) else values_of)(column)[0])


def bytes_of(array: Array) -> tuple[Words, Bytes]:
    """A text or binary column's offsets and data: row `i` is `data[offsets[i]:offsets[i + 1]]`."""
    if len(array) == 0:
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    _, offsets, data = array.buffers()
    own_offsets = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return own_offsets, np.frombuffer(data or b"", np.uint8)


def validity_of(*arrays: Array) -> Flags | None:
    """Which rows are null in none of the columns, or None if that is all of them."""
    valid = None
    for array in arrays:
        if array.null_count:
            own = np.zeros(len(array), np.bool_) if array.type == types.NULL else _bits(array, 0)
            valid = own if valid is None else valid & own
    return valid


def valid_flags(*arrays: Array) -> Flags:
    """As `validity_of`, but always an array."""
    valid = validity_of(*arrays)
    return np.ones(len(arrays[0]), np.bool_) if valid is None else valid


def _bits(array: Array, buffer: int) -> Flags:
    first_byte, skip = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)[first_byte:]
    return np.unpackbits(packed, count=skip + len(array), bitorder="little")[skip:].view(np.bool_)


def column_of(values: NDArray[Any], dtype: Type, valid: Flags | None = None) -> Array:
    """Numpy values as a column, null where not `valid`. Decimals are given as by `halves_of`."""
    length = len(values)
    if (usual := _NUMPY_TYPES.get(dtype.id)) is not None:
        values = np.ascontiguousarray(values, usual)
    elif types.is_decimal(dtype):
        length //= 2
    elif dtype == types.BOOLEAN:
        values = np.packbits(values, bitorder="little")
    else:
        values = np.ascontiguousarray(values, numpy_type(dtype))
    return pa.Array.from_buffers(dtype, length, [bitmap_of(valid), pa.py_buffer(values)])


def bitmap_of(valid: Flags | None) -> pa.Buffer | None:
    """Arrow's form of which rows are not null."""
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def size_of(array: Array) -> int:
    """As `array.nbytes`, which lets go of the GIL and may then wait for it far longer than the sum takes."""
    dtype, rows = array.type, len(array)
    flags = (rows + 7) // 8 if array.null_count else 0
    if width := _WIDTHS.get(dtype.id):
        return flags + rows * width
    if dtype == types.STRING:
        offsets, _ = bytes_of(array)
        return int(flags + 8 * rows + offsets[-1] - offsets[0])
    return flags + 4 * rows + size_of(array.dictionary) if dtype == _ENCODED else int(array.nbytes)


def is_encoded(value: Value) -> bool:
    """Whether it is a column with a dictionary."""
    return isinstance(value, pa.DictionaryArray)


def worth_doing_by_entry(array: Array) -> bool:
    """Whether to compute once for each entry of a dictionary, and not for each row."""
    return is_encoded(array) and len(array.dictionary) < len(array) and not array.null_count


def plain(array: Array) -> Array:
    """The column without dictionary encoding."""
    if not is_encoded(array):
        return array
    indices = array.indices
    return take(array.dictionary, indices.view(types.INDEX) if indices.type == types.INT32 else indices)


def encoded(array: Array) -> Array:
    """Text as a dictionary, and any other column as it is."""
    return array.dictionary_encode() if array.type == types.STRING else array


def compact(array: Array) -> Array:
    """The column without a dictionary that is longer than itself, which a few rows would keep alive."""
    return plain(array) if is_encoded(array) and len(array.dictionary) > len(array) else array


def storage_type(dtype: Type) -> Type:
    """The Arrow type of a `plain` column."""
    return types.STRING if dtype == types.CATEGORICAL else types.enums_as_codes(dtype)


def exported(array: Array, dtype: Type) -> Array:
    """The column with the Arrow type that `types.arrow_field` gives for its type."""
    if types.holds_enum(dtype):
        return enums.to_dictionaries(array, dtype)
    if dtype == types.CATEGORICAL:
        return plain(array).dictionary_encode().cast(dtype)
    return plain(array)


def is_usable(stored: Type, dtype: Type) -> bool:
    """Whether `imported` leaves all Arrow data of the `stored` type as it is."""
    return stored == dtype and not pa.types.is_dictionary(stored) and not types.holds_enum(dtype)


def imported(array: Array, dtype: Type = None) -> Array:
    """Arrow data of any type as a column. Only a `dtype` from its field makes it an Enum."""
    dtype = types.canonical(array.type) if dtype is None else dtype
    if types.holds_enum(dtype):
        return enums.to_codes(array, dtype)
    if is_encoded(array):
        if array.type == _ENCODED and not array.dictionary.null_count:
            return array
        values = imported(array.dictionary)
        if values.type != types.STRING or values.null_count:
            return values.take(array.indices)
        return pa.DictionaryArray.from_arrays(array.indices.cast(types.INT32), values, safe=False)
    return array if array.type == dtype else array.cast(dtype)


def nulls(length: int, dtype: Type) -> Array:
    """A column of nothing but nulls."""
    return pa.nulls(length, storage_type(dtype))


def broadcast(value: Value, length: int) -> Array:
    """A scalar repeated to this length. A column stays as it is."""
    if not isinstance(value, pa.Scalar):
        return value
    return pa.repeat(value, length) if length else pa.nulls(0, value.type)  # Arrow fails on no lists.


def aligned(*values: Value) -> list[Array]:
    """The values as columns of one length. At least one must be a column."""
    length = next(len(value) for value in values if isinstance(value, pa.Array))
    return [broadcast(value, length) for value in values]


def concat(arrays: list[Array]) -> Array:
    """The columns end to end. They stay encoded if all are, and their dictionaries are short."""
    if len(arrays) == 1:
        return arrays[0]
    interruption_point()
    if not all(map(is_encoded, arrays)) or sum(len(a.dictionary) - len(a) for a in arrays) > 0:
        arrays = [plain(array) for array in arrays]
    return pa.concat_arrays(arrays)


def as_indices(rows: Rows, *, with_gaps: bool = False) -> Array:
    """Row numbers as a column for `take`. With gaps, NO_ROW becomes a null, which takes a null."""
    if not with_gaps:
        return pa.Array.from_buffers(types.INDEX, len(rows), [None, pa.py_buffer(rows)])
    return column_of(rows, types.INDEX, rows != NO_ROW)


def take(array: Array, indices: Array) -> Array:
    """The rows at these indices, whose bounds are not checked."""
    interruption_point()
    if (
        array.type == types.STRING
        and len(indices) > 64
        and not indices.null_count
        and indices.type == types.INDEX
    ):
        return _take_texts(array, values_of(indices))
    return _TAKE.call([array, indices], _UNCHECKED)


def take_rows(array: Array, rows: Rows, *, with_gaps: bool = False) -> Array:
    """These rows. With gaps, NO_ROW takes a null."""
    return take(array, as_indices(rows, with_gaps=with_gaps))


def _take_texts(array: Array, rows: Rows) -> Array:
    offsets, data = bytes_of(array)
    if len(data) < len(rows):  # A small dictionary. With room behind it, its last texts go in blocks too.
        data = np.append(data, np.zeros(BLOCK, np.uint8))
    starts, new_offsets = allocate(len(rows), np.int64), allocate(len(rows) + 1, np.int64)
    size = text_copying.measure(offsets, rows, starts, new_offsets)
    new_data = allocate(size + BLOCK, np.uint8)
    text_copying.copy(data, starts, new_offsets, new_data)
    validity = take_rows(array.is_valid(), rows).buffers()[1] if array.null_count else None
    parts = [validity, pa.py_buffer(new_offsets), pa.py_buffer(new_data[:size])]
    return pa.Array.from_buffers(array.type, len(rows), parts)


def every_row(height: int) -> Rows:
    """The numbers from 0 up to `height`, which must not be written to."""
    return _FIRST_ROWS[:height] if height <= len(_FIRST_ROWS) else np.arange(height, dtype=np.uint32)


def rows_where(flags: Flags, among: Rows | None = None) -> Rows:
    """The places of the flags that are set, or the rows that `among` has at those places."""
    rows = allocate(len(flags), np.uint32)
    return rows[: _set_positions(flags.view(np.uint8), _FIRST_ROWS[:0] if among is None else among, rows)]


def rows_at(rows: Rows, places: Rows) -> Rows:
    """`rows[places]`, for which numpy would first convert the places."""
    chosen = allocate(len(places), np.uint32)
    _rows_at(rows, places, chosen)
    return chosen


def true_flags(mask: Array) -> Flags:
    """Where a boolean column is true, and not false or null."""
    valid = validity_of(mask)
    return values_of(mask) if valid is None else values_of(mask) & valid


def rows_where_true(mask: Array) -> Rows:
    """The rows in which a boolean column is true, and not false or null."""
    return rows_where(true_flags(mask))


@kernel
def _rows_at(rows: Rows, places: Rows, chosen: RowsOut) -> None:
    for number in range(len(places)):
        chosen[number] = rows[places[number]]


@kernel
def _set_positions(flags: Bytes, among: Rows, rows: RowsOut) -> int:
    """A block of flags becomes the bits of a word, so that those that are not set cost next to nothing."""
    found = np.uint64(0)
    for block in range(0, len(flags), BLOCK):
        if block + BLOCK <= len(flags):
            places = places_of(flags, block, np.uint8(1))
        else:
            places = 0
            for place in range(len(flags) - block):
                places |= int(flags[block + place] != 0) << place
        while places:
            own = np.uint32(block + lowest_bit(places))
            rows[found] = among[own] if len(among) else own
            found += np.uint64(1)
            places &= places - 1
    return int(found)
