"""Decompressing the pages that have a wanted row.

Their bodies are put end to end and decompressed in one call. A call for each page would give up the GIL as
often, and to get it back takes longer than to decompress a small page.
"""

import zlib
from typing import Annotated, Any, NamedTuple

import cramjam
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morselflow.compute import buffers
from morselflow.compute.jit import Bytes, BytesOut, Rows, brief_kernel, kernel, records, subroutine
from morselflow.compute.loads import BLOCK, copy_block, word_at
from morselflow.io.pages.headers import (
    DATA_PAGE,
    DICTIONARY_PAGE,
    NO_CHECKSUM,
    Headers,
    UnusualPagesError,
    varint,
)

CODECS = ("UNCOMPRESSED", "SNAPPY", "ZSTD")
MOST_BYTES = 1 << 28
"""That one call decompresses."""

_PAGE = np.dtype(
    [
        ("header", np.int64),  # Its place among the headers.
        ("is_encoded", np.int64),
        ("first_row", np.int64),
        ("count", np.int64),
        ("wanted_start", np.int64),  # Its rows' places among those that are wanted.
        ("wanted_end", np.int64),
        ("has_levels_inside", np.int64),  # As in version 1: they come first, after their length.
        ("levels_start", np.int64),
        ("levels_end", np.int64),
        ("start", np.int64),
        ("end", np.int64),
    ]
)
Pages = Annotated[NDArray[Any], records(_PAGE)]
_SNAPPY_PREFIX = 5
"""The bytes of the length with which a Snappy stream begins."""


class Decompressed(NamedTuple):
    """`data` begins with a block of zeros, which stands for a null, and ends with a block to spare."""

    data: Bytes
    dictionary: Pages
    """One page, or none."""
    pages: Pages
    are_all_encoded: bool


def decompress(raw: Bytes, headers: Headers, codec: str, height: int, rows: Rows) -> Decompressed:
    """`raw` is to hold whole pages that have `height` rows in all."""
    pages = np.empty(len(headers), _PAGE)
    chosen, size, compressed_size, has_checksums, are_all_encoded = _choose(
        raw, headers, codec == "UNCOMPRESSED", codec == "SNAPPY", height, rows, pages
    )
    if chosen < 0 or size > MOST_BYTES:
        raise UnusualPagesError
    pages = pages[:chosen]
    if has_checksums:
        _verify_checksums(raw, headers[pages["header"]])
    data = buffers.allocate(BLOCK + size + BLOCK, np.uint8)
    stream = buffers.allocate(_SNAPPY_PREFIX + len(raw), np.uint8)
    length = _join(raw, headers, pages, codec == "SNAPPY", compressed_size, stream, data)
    if length < 0:
        raise pa.ArrowInvalid("a page does not have the size that its header says")
    if compressed_size:
        into = cramjam.snappy.decompress_raw_into if codec == "SNAPPY" else cramjam.zstd.decompress_into
        try:
            written = into(stream[:length].data, data[BLOCK : BLOCK + compressed_size].data)
        except cramjam.DecompressionError as error:
            raise pa.ArrowInvalid(f"a page cannot be decompressed ({error})") from None
        if written != compressed_size:
            raise pa.ArrowInvalid("a page does not have the size that its header says")
    dictionaries = int(chosen > 0 and headers[0]["kind"] == DICTIONARY_PAGE and pages[0]["header"] == 0)
    return Decompressed(data, pages[:dictionaries], pages[dictionaries:], are_all_encoded)


def _verify_checksums(raw: Bytes, headers: Headers) -> None:
    for start, end, checksum in headers[["start", "end", "checksum"]].tolist():
        if checksum != NO_CHECKSUM and zlib.crc32(raw[start:end].data) != checksum:
            raise pa.ArrowInvalid("a page does not match its checksum")


@brief_kernel
def _choose(
    raw: Bytes, headers: Headers, is_stored: bool, is_snappy: bool, height: int, rows: Rows, pages: Pages
) -> tuple[int, int, int, bool, bool]:
    """List the dictionary and the pages that have one of the rows, and return how many, or -1 if unusual.

    Also returns their size, how much of that is compressed, whether any has a checksum, and whether all the
    data pages use the dictionary.
    """
    chosen = size = compressed_size = first_row = wanted = 0
    has_checksums, are_all_encoded, is_usual = False, True, True
    for number in range(len(headers)):
        header, page = headers[number], pages[chosen]
        is_dictionary = header.kind == DICTIONARY_PAGE
        if is_stored:
            header.uncompressed_bytes = header.size
        is_usual &= header.start + header.uncompressed_bytes <= header.end <= len(raw)
        if is_usual and is_snappy and not header.uncompressed_bytes and _is_one_literal(raw, header):
            header.uncompressed_start, header.uncompressed_bytes = header.end - header.size, header.size
        is_usual &= number == 0 or not is_dictionary
        page.header, page.is_encoded, page.count = number, header.is_encoded, header.count
        page.first_row, page.wanted_start = first_row, wanted
        page.has_levels_inside = header.kind == DATA_PAGE
        if is_dictionary:
            page.wanted_end = header.count
        else:
            first_row += header.count
            page.wanted_end = wanted = _count_below(rows, first_row)
        if is_dictionary or page.wanted_start < page.wanted_end:
            chosen += 1
            size += header.size
            compressed_size += header.size - header.uncompressed_bytes
            has_checksums |= header.checksum != NO_CHECKSUM
            are_all_encoded &= is_dictionary or header.is_encoded != 0
    is_usual &= first_row == height and wanted == len(rows)
    return chosen if is_usual else -1, size, compressed_size, has_checksums, are_all_encoded


@subroutine
def _is_one_literal(raw: Bytes, header: Any) -> bool:
    """Whether a Snappy stream holds the page as it is. Packed indices seldom compress, so most do.

    A literal's tag has its length less 1, or else says in how many of the next bytes that is.
    """
    size, at = varint(raw, header.start, header.end)
    if size != header.size or not 0 <= at < header.end or raw[at] & 3:
        return False
    length = int(np.int64(raw[at] >> 2))
    length_bytes = max(length - 59, 0)
    if at + 1 + length_bytes + size != header.end:
        return False
    if length_bytes:
        length = int(np.int64(word_at(raw, at + 1, length_bytes)))
    return bool(length + 1 == size)


@subroutine
def _count_below(rows: Rows, row: int) -> int:
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows[middle] < row else (low, middle)
    return low


@subroutine
def _copy(source: Bytes, at: int, length: int, target: BytesOut, target_at: int) -> None:
    in_blocks = length - length % BLOCK
    for done in range(0, in_blocks, BLOCK):
        copy_block(source, at + done, target, target_at + done)
    for done in range(in_blocks, length):
        target[target_at + done] = source[at + done]


@kernel
def _join(
    raw: Bytes,
    headers: Headers,
    pages: Pages,
    is_snappy: bool,
    compressed_size: int,
    stream: BytesOut,
    data: BytesOut,
) -> int:
    """Make one stream of all that is compressed, and return its length, or -1 if a size is wrong.

    Zstandard's frames can follow each other as they are. Snappy's streams can once they share one length.
    What is not compressed goes straight into `data`, behind the room for the rest.
    """
    for place in range(BLOCK):
        data[place] = 0
    length, decompressed_at, stored_at = 0, BLOCK, BLOCK + compressed_size
    if is_snappy:
        length = _SNAPPY_PREFIX
        for place in range(length):
            stream[place] = (compressed_size >> 7 * place) & 0x7F | (0x80 if place < length - 1 else 0)
    for number in range(len(pages)):
        page = pages[number]
        header = headers[page.header]
        _copy(raw, header.uncompressed_start, header.uncompressed_bytes, data, stored_at)
        page.levels_start, page.levels_end = stored_at, stored_at + header.level_bytes
        page.start, page.end = page.levels_end, stored_at + header.uncompressed_bytes
        stored_at = page.end
        at, size = header.start + header.uncompressed_bytes, header.size - header.uncompressed_bytes
        if size:
            if is_snappy:
                stated_size, at = varint(raw, at, header.end)
                if at < 0 or stated_size != size:
                    return -1
            _copy(raw, at, header.end - at, stream, length)
            length += header.end - at
            page.start, page.end = decompressed_at, decompressed_at + size
            decompressed_at += size
    return length
