"""The sizes in a Parquet file's footer, where there is no Arrow to read it.

The footer is not copied into the journal, because it has the least and the greatest value of each column.
"""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from planscope.capture.polars.blame.sizes import WHOLE_TYPES, Chunk, FileSize, parquet_size

_LARGEST_FOOTER_BYTES = 8_000_000
_PHYSICAL_TYPES = (
    "BOOLEAN",
    "INT32",
    "INT64",
    "INT96",
    "FLOAT",
    "DOUBLE",
    "BYTE_ARRAY",
    "FIXED_LEN_BYTE_ARRAY",
)

# The numbers of fields in parquet.thrift: of the footer, a row group, a chunk, its metadata and statistics.
_ROW_GROUPS = 4
_CHUNKS, _ROWS = 1, 3
_METADATA = 3
_TYPE, _PATH, _VALUES, _UNCOMPRESSED_BYTES, _STATISTICS = 1, 3, 5, 6, 12
_OLD_MAX, _OLD_MIN, _MAX, _MIN = 1, 2, 5, 6

# The types of Thrift's compact protocol.
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def size_of(path: Path) -> FileSize | None:
    """None unless it is a plain file. A file that is not Parquet has only its bytes."""
    try:
        if not path.is_file():
            return None
        size = path.stat().st_size
    except (OSError, ValueError):
        return None
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        groups = _Thrift(_footer_of(path)).struct()[_ROW_GROUPS]
        rows = [group[_ROWS] for group in groups]
        return parquet_size(size, rows, lambda at: [_chunk(each[_METADATA]) for each in groups[at][_CHUNKS]])
    return FileSize(size)


def _footer_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(-8, os.SEEK_END)
        length = int.from_bytes(file.read(4), "little")
        if file.read(4) != b"PAR1" or length > _LARGEST_FOOTER_BYTES:
            raise ValueError("no footer to read")
        file.seek(-8 - length, os.SEEK_END)
        return file.read(length)


def _chunk(fields: dict[int, Any]) -> Chunk:
    physical_type, statistics = _PHYSICAL_TYPES[fields[_TYPE]], fields.get(_STATISTICS, {})
    ends = [statistics.get(new, statistics.get(old)) for new, old in ((_MIN, _OLD_MIN), (_MAX, _OLD_MAX))]
    bounds = None
    if physical_type in WHOLE_TYPES and all(ends):
        least, greatest = (int.from_bytes(end, "little", signed=True) for end in ends)
        bounds = least, greatest
    path = b".".join(fields[_PATH]).decode()
    return Chunk(path, physical_type, fields[_VALUES], fields[_UNCOMPRESSED_BYTES], bounds)


class _Thrift:
    """Reads the compact protocol, as far as Parquet uses it. A struct is a dict by its fields' numbers."""

    def __init__(self, data: bytes) -> None:
        self._read = io.BytesIO(data).read

    def struct(self) -> dict[int, Any]:
        fields: dict[int, Any] = {}
        number = 0
        while header := self._read(1)[0]:
            step, kind = divmod(header, 16)
            number = number + step if step else self._value(_I16)
            fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else self._value(kind)
        return fields

    def _value(self, kind: int) -> Any:
        if kind in (_I16, _I32, _I64):
            zigzag = self._varint()
            return (zigzag >> 1) ^ -(zigzag & 1)
        if kind in (_TRUE, _FALSE, _BYTE):
            return self._read(1)[0]
        if kind == _DOUBLE:
            return self._read(8)[7]  # No figure that is wanted is one.
        if kind == _BINARY:
            return self._read(self._varint())
        if kind in (_LIST, _SET):
            length, item_kind = divmod(self._read(1)[0], 16)
            return [self._value(item_kind) for _ in range(self._varint() if length == 15 else length)]
        if kind == _STRUCT:
            return self.struct()
        raise ValueError(f"a footer has no values of type {kind}")

    def _varint(self) -> int:
        value = 0
        for shift in range(0, 63, 7):
            byte = self._read(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        return value | self._read(1)[0] << 63
