"""What Arrow's regular expressions cannot do with groups and matches by themselves."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.segments import Segments

_GROUP_OR_LITERAL = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\(\?P?<\w+>|\((?!\?)")
_MARK = b"\xff"
"""No text in UTF-8 has this byte."""


def with_named_groups(pattern: str) -> str:
    """Arrow extracts only the groups that have names, so each gets one."""
    return _GROUP_OR_LITERAL.sub(
        lambda piece: f"(?P<g{piece.start()}>" if piece[0][0] == "(" else piece[0], pattern
    )


def count_groups(pattern: str) -> int:
    return sum(piece[0][0] == "(" for piece in _GROUP_OR_LITERAL.finditer(pattern))


def replace_first(texts: Array, pattern: str, replacement: str) -> Array:
    """Arrow's own limit searches the match again out of context, which breaks anchors such as \\b."""
    shifted = re.sub(r"\\(\d)|\\\\", lambda ref: rf"\{int(ref[1]) + 2}" if ref[1] else ref[0], replacement)
    return pc.replace_substring_regex(texts, f"^((?s:.*?))({pattern})", rf"\1{shifted}")


def count_matches(texts: Array, pattern: str) -> Array:
    """Arrow's own count loses the context too. So make each match a byte longer, and measure."""
    marked = pc.replace_substring_regex(texts, pattern, r"\0.")
    return pc.subtract(pc.binary_length(marked), pc.binary_length(texts))


def all_matches(texts: Array, pattern: str) -> Array:
    """A list for each text. Put a mark at both ends of each match, cut there, and keep every second piece."""
    marked = pc.replace_substring_regex(texts.fill_null(""), pattern, _MARK + rb"\0" + _MARK)
    cut = pc.split_pattern(marked.view(types.BINARY), _MARK)
    pieces = Segments(cut.values.view(types.STRING), buffers.values_of(cut.offsets).astype(np.int64))
    matches = pieces.keep(buffers.rows_where(pieces.places % 2 == 1))
    return pa.LargeListArray.from_arrays(matches.offsets, matches.values, mask=texts.is_null())
