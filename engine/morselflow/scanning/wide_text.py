"""Long text that repeats. Encoded, it takes 4 bytes a row, but any later node may spell it out.

So where that would make a morsel too large, the scan spells it out itself, a few rows at a time. From there
on it is counted, and spilled, at the size that it really has.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows, Words
from morselflow.io.reading import SPLIT_BYTES


def wide_columns(frame: Frame, morsel_rows: int, most_bytes: int) -> list[str]:
    """The encoded columns, if a morsel of them could spell out to more than `most_bytes`. Otherwise none."""
    encoded = {name: column for name, column in frame.columns.items() if buffers.is_encoded(column)}
    longest_row = sum(int(_entry_lengths(column).max(initial=0)) for column in encoded.values())
    if longest_row * min(frame.height, morsel_rows) <= most_bytes:
        return []
    return list(encoded) if _row_lengths(frame, list(encoded)).sum() > most_bytes else []


def split_by_bytes(frame: Frame, names: list[str], most_bytes: int) -> Iterator[Frame]:
    """Pieces in which those columns spell out to about `most_bytes`."""
    piece_of_row = np.cumsum(_row_lengths(frame, names)) // max(most_bytes, 1)
    cuts = np.flatnonzero(np.diff(piece_of_row)) + 1
    for start, end in pairwise([0, *cuts.tolist(), frame.height]):
        yield frame.slice(start, end - start)


def rows_that_pass(narrow: Callable[[Frame, Rows], Rows], frame: Frame) -> Rows:
    """Apply a scan's own filter, which may spell the text out too."""
    if not (wide := wide_columns(frame, frame.height, SPLIT_BYTES)):
        return narrow(frame, buffers.every_row(frame.height))
    passed, start = [], 0
    for piece in split_by_bytes(frame, wide, SPLIT_BYTES // 8):
        passed.append(narrow(piece, buffers.every_row(piece.height)) + np.uint32(start))
        start += piece.height
    return np.concatenate(passed)


def spelt_out(frame: Frame) -> Frame:
    """The frame with no encoded column."""
    return Frame({name: buffers.plain(column) for name, column in frame.columns.items()}, frame.height)


def _entry_lengths(column: Array) -> Words:
    return np.diff(buffers.bytes_of(column.dictionary)[0])


def _row_lengths(frame: Frame, names: list[str]) -> Words:
    lengths = np.zeros(frame.height, np.int64)
    for column in (frame[name] for name in names):
        valid = buffers.valid_flags(column)
        lengths[valid] += _entry_lengths(column)[buffers.values_of(column.indices)[valid]]
    return lengths
