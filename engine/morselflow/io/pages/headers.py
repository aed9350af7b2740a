"""Reading the headers of a column's pages, which are in Thrift's compact protocol."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from morselflow.compute.jit import Bytes, WordsOut, brief_kernel, records, subroutine

DATA_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2 = 0, 2, 3
PLAIN, PLAIN_DICTIONARY, RLE, RLE_DICTIONARY = 0, 2, 3, 8
NO_CHECKSUM = -1

_HEADER = np.dtype(
    [
        ("kind", np.int64),
        ("is_encoded", np.int64),  # Whether its values are indices into the dictionary.
        ("count", np.int64),  # A data page's rows, or a dictionary's entries.
        ("start", np.int64),  # Of its body, in the bytes that were read.
        ("end", np.int64),
        ("uncompressed_start", np.int64),
        ("size", np.int64),  # Of its body, once decompressed.
        ("uncompressed_bytes", np.int64),  # From that start on: version 2 does not compress levels.
        ("level_bytes", np.int64),  # In version 2. Version 1 has it at the start of the body.
        ("checksum", np.int64),
    ]
)
Headers = Annotated[NDArray[Any], records(_HEADER)]

_STOP, _TRUE, _FALSE, _BYTE, _I16, _I64, _DOUBLE, _BINARY, _STRUCT = 0, 1, 2, 3, 4, 6, 7, 8, 12
_ABSENT = -(1 << 62)
_CUT_OFF, _UNUSUAL = -1, -2


class UnusualPagesError(Exception):
    """The pages are not what this decoder reads. They may be damaged, or only of a rare kind."""


def read_headers(raw: Bytes, is_optional: bool) -> Headers:
    """Of the pages that begin in `raw`, up to one that is cut off. The last one's body may reach beyond."""
    capacity = 32
    while True:
        headers = np.empty(capacity, _HEADER)
        count = _read_headers(raw, is_optional, headers)
        if count == _UNUSUAL:
            raise UnusualPagesError
        if count < capacity:
            return headers[:count]
        capacity *= 8


@subroutine
def varint(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """The number that is written in groups of seven bits, and the place after it, or -1 if it is cut off."""
    value = 0
    for shift in range(0, 70, 7):
        if at >= end:
            break
        value |= int(data[at] & 0x7F) << shift
        at += 1
        if data[at - 1] < 0x80:
            return value, at
    return 0, -1


@subroutine
def _read_fields(raw: Bytes, at: int, fields: WordsOut) -> int:
    """Read one header, and return the place after it. Field 2 of the struct in field 5 is `fields[52]`."""
    for place in range(len(fields)):
        fields[place] = _ABSENT
    depth = number = outer = inner = 0
    while 0 <= at < len(raw):
        kind, step = raw[at] & 15, raw[at] >> 4
        at += 1
        if kind == _STOP:
            if depth == 0:
                return at
            depth, number = depth - 1, outer if depth == 1 else inner
            continue
        if step == 0 or kind == _BYTE or _BINARY < kind < _STRUCT or kind > _STRUCT:
            return _UNUSUAL
        number += step
        value = int(kind == _TRUE)
        if _I16 <= kind <= _I64:
            value, at = varint(raw, at, len(raw))
            value = (value >> 1) ^ -(value & 1)
        elif kind == _DOUBLE:
            at += 8
        elif kind == _BINARY:
            value, at = varint(raw, at, len(raw))
            at = at + value if at >= 0 and 0 <= value <= len(raw) else -1
        elif kind == _STRUCT:
            if depth == 2:
                return _UNUSUAL
            outer, inner = (number, 0) if depth == 0 else (outer, number)
            depth, number = depth + 1, 0
            continue
        if depth < 2 and number < 10 and outer < 10:
            fields[10 * outer * depth + number] = value
    return _CUT_OFF


@brief_kernel
def _read_headers(raw: Bytes, is_optional: bool, headers: Headers) -> int:
    """The numbers of the fields are those of `PageHeader` in parquet.thrift."""
    fields, at = np.empty(100, np.int64), 0
    for found in range(len(headers)):
        start = _read_fields(raw, at, fields)
        if start < 0:
            return found if start == _CUT_OFF else _UNUSUAL
        kind, size, stored_size, checksum = fields[1], fields[2], fields[3], fields[4]
        level_bytes = uncompressed_bytes = 0
        if kind == DICTIONARY_PAGE:
            count, encoding = fields[71], PLAIN if fields[72] == PLAIN_DICTIONARY else fields[72]
            is_usual = encoding == PLAIN and count <= size
        elif kind == DATA_PAGE:
            count, encoding = fields[51], fields[52]
            is_usual = fields[53] == RLE or not is_optional
        else:
            count, encoding, level_bytes = fields[81], fields[84], fields[85]
            uncompressed_bytes = size if fields[87] == 0 else level_bytes
            is_usual = kind == DATA_PAGE_V2 and fields[86] == 0
            is_usual &= 0 <= level_bytes <= uncompressed_bytes <= min(size, stored_size)
        is_usual &= encoding in (PLAIN, PLAIN_DICTIONARY, RLE_DICTIONARY)
        if not (is_usual and min(count, size, stored_size) >= 0 and max(count, size, stored_size) < 1 << 31):
            return _UNUSUAL
        at = start + stored_size
        header = headers[found]
        header.kind, header.is_encoded, header.count = kind, encoding != PLAIN, count
        header.start, header.uncompressed_start, header.end, header.size = start, start, at, size
        header.uncompressed_bytes, header.level_bytes = uncompressed_bytes, level_bytes
        header.checksum = NO_CHECKSUM if checksum == _ABSENT else checksum & 0xFFFF_FFFF
    return len(headers)
