"""Finding where the value of each wanted row lies, in its page or in the dictionary.

A row's level is 0 if it is null, and then it has no value in the page.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from morselflow.compute import buffers
from morselflow.compute.jit import Bytes, Flags, FlagsOut, Rows, RowsOut, inlined, kernel, subroutine
from morselflow.compute.loads import eight_bytes
from morselflow.io.pages.decompress import Decompressed, Pages
from morselflow.io.pages.runs import next_run, unpack_all, unpack_some

TEXT = 0
"""The width of a value that begins with its length, in four bytes."""

_FINE, _BAD_LEVELS, _BAD_VALUES, _BAD_INDEX = range(4)
_FAULTS = {
    _BAD_LEVELS: "a page does not say which of its rows are null",
    _BAD_VALUES: "a page ends before its values do",
    _BAD_INDEX: "a page refers to an entry that its dictionary does not have",
}
_WORTH_SKIPPING = 8
"""If fewer than one index in so many is wanted, it is quicker to unpack those alone."""
_NO_ROWS = buffers.every_row(0)
_NO_FLAGS = np.empty(0, np.bool_)


def text_entries(column: Decompressed) -> Rows:
    """Where each entry of a dictionary of text lies."""
    count = int(column.dictionary[0]["count"]) if len(column.dictionary) else 0
    entries = buffers.allocate(count, np.uint32)
    every_entry = buffers.every_row(count)
    _require_fine(
        _locate(column.data, column.dictionary, TEXT, every_entry, 0, 0, _NO_ROWS, entries, _NO_FLAGS)
    )
    return entries


def locate(
    column: Decompressed, width: int, is_optional: bool, rows: Rows, entries: Rows | None = None
) -> tuple[Rows, Flags | None]:
    """The place in `column.data` of each row's value, and which rows are not null, if any is. A null is at 0.

    For text, pass its `text_entries`. Without them, a row of an encoded page gets the number of its entry.
    """
    start = count = 0
    if len(column.dictionary):
        count, start, end = column.dictionary[["count", "start", "end"]].item(0)
        if start + count * width > end:
            raise pa.ArrowInvalid(_FAULTS[_BAD_VALUES])
    places = buffers.allocate(len(rows), np.uint32)
    valid = buffers.allocate(len(rows), np.bool_) if is_optional else _NO_FLAGS
    entries = _NO_ROWS if entries is None else entries
    nulls = _require_fine(
        _locate(column.data, column.pages, width, rows, start, count, entries, places, valid)
    )
    return places, valid if nulls else None


def _require_fine(outcome: tuple[int, int]) -> int:
    fault, nulls = outcome
    if fault != _FINE:
        raise pa.ArrowInvalid(_FAULTS[fault])
    return nulls


@inlined
def length_at(data: Bytes, at: int) -> int:
    """The number in four bytes. Eight can always be loaded, since the data ends with a block to spare."""
    return int(np.int64(eight_bytes(data, at) & np.uint64(0xFFFF_FFFF)))


@subroutine
def _read_indices(
    data: Bytes, at: int, end: int, wanted: Rows, first: int, indices: RowsOut, scratch: RowsOut
) -> bool:
    """Unpack the index of each wanted value. The page's first value has the number `first`."""
    if at >= end or data[at] > 32:
        return False
    bits, needed = int(np.int64(data[at])), wanted[-1] - first + 1
    if needed == len(wanted):
        return unpack_all(data, at + 1, end, bits, indices)
    if needed > _WORTH_SKIPPING * len(wanted):
        return unpack_some(data, at + 1, end, bits, wanted, first, indices)
    every_index = scratch[:needed]
    is_whole = unpack_all(data, at + 1, end, bits, every_index)
    for place in range(len(wanted)):
        indices[place] = every_index[np.uint64(wanted[place] - first)]
    return is_whole


@subroutine
def _number_values(levels: RowsOut, wanted: Rows, first: int, valid: FlagsOut, numbers: RowsOut) -> int:
    """Flag the wanted rows that have a value, and list which of the page's values they have. Count them."""
    seen = first
    for row in range(len(levels)):  # Each level becomes its row's number of value, and its flag.
        level = levels[row]
        levels[row] = 2 * (seen - first) + level
        seen += level
    count = np.uint64(0)
    for place in range(len(wanted)):
        entry = levels[np.uint64(wanted[place] - first)]
        valid[place], numbers[count] = entry & 1, first + (entry >> 1)
        count += np.uint64(entry & 1)
    return int(count)


@subroutine
def _walk_texts(data: Bytes, at: int, end: int, wanted: Rows, first: int, places: RowsOut) -> bool:
    done, number = np.uint64(0), first
    while done < len(wanted) and at + 4 <= end:
        places[done] = at
        done += np.uint64(wanted[done] == number)
        at, number = at + 4 + length_at(data, at), number + 1
    return done == len(wanted) and at <= end


@subroutine
def _locate_values(
    data: Bytes,
    page: Any,
    width: int,
    wanted: Rows,
    base: int,
    count: int,
    entries: Rows,
    places: RowsOut,
    scratch: RowsOut,
) -> int:
    """`wanted` numbers the page's values, from its first row on."""
    if not page.is_encoded:
        if width == TEXT:
            is_whole = _walk_texts(data, page.start, page.end, wanted, page.first_row, places)
            return _FINE if is_whole else _BAD_VALUES
        origin = page.start - page.first_row * width
        for place in range(len(wanted)):
            places[place] = origin + wanted[place] * width
        return _FINE if origin + (wanted[-1] + 1) * width <= page.end else _BAD_VALUES
    if not _read_indices(data, page.start, page.end, wanted, page.first_row, places, scratch):
        return _BAD_VALUES
    largest = np.uint32(0)
    for place in range(len(places)):
        largest = max(largest, places[place])
    if largest >= count:
        return _BAD_INDEX
    if width != TEXT:
        for place in range(len(places)):
            places[place] = base + places[place] * width
    elif len(entries):
        for place in range(len(places)):
            places[place] = entries[places[place]]
    return _FINE


@kernel
def _locate(
    data: Bytes,
    pages: Pages,
    width: int,
    rows: Rows,
    dictionary_start: int,
    entry_count: int,
    entries: Rows,
    places: RowsOut,
    valid: FlagsOut,
) -> tuple[int, int]:
    """Returns the fault, and the number of nulls. `valid` is empty for a column that has no levels."""
    nulls = most_rows = 0
    for number in range(len(pages)):
        most_rows = max(most_rows, pages[number].count)
    scratch, numbers = np.empty(most_rows, np.uint32), np.empty(most_rows, np.uint32)
    for number in range(len(pages)):
        page = pages[number]
        wanted = rows[page.wanted_start : page.wanted_end]
        own_places, own_valid = (
            places[page.wanted_start : page.wanted_end],
            valid[page.wanted_start : page.wanted_end],
        )
        if len(valid):
            if page.has_levels_inside:
                page.levels_start = page.start + 4
                page.start = page.levels_end = page.levels_start + length_at(data, page.start)
                if page.start > page.end:
                    return _BAD_LEVELS, 0
            is_packed, count, start, _ = next_run(data, page.levels_start, page.levels_end, 1)
            if not is_packed and count >= page.count and data[start] == 1:
                for place in range(len(own_valid)):
                    own_valid[place] = True
            else:
                levels = scratch[: page.count]
                if not unpack_all(data, page.levels_start, page.levels_end, 1, levels):
                    return _BAD_LEVELS, 0
                wanted = numbers[: _number_values(levels, wanted, page.first_row, own_valid, numbers)]
        left = len(wanted)
        if left:
            found = own_places[:left]
            fault = _locate_values(
                data, page, width, wanted, dictionary_start, entry_count, entries, found, scratch
            )
            if fault != _FINE:
                return fault, 0
        if left < len(own_places):  # Spread the places out, from the back, to leave room for the nulls.
            nulls += len(own_places) - left
            for place in range(len(own_places) - 1, -1, -1):
                left -= own_valid[place]
                own_places[place] = own_places[left] * own_valid[place]
    return _FINE, nulls
