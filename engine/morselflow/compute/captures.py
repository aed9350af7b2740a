"""What Arrow's regular expressions cannot do with groups and matches by themselves."""

import re

import pyarrow.compute as pc

from morselflow.compute.buffers import Array

_GROUP_OR_LITERAL = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\(\?P?<\w+>|\((?!\?)")


def with_named_groups(pattern: str) -> str:
    """Arrow extracts only the groups that have names, so each gets one."""
    return _GROUP_OR_LITERAL.sub(
        lambda piece: f"(?P<g{piece.start()}>" if piece[0][0] == "(" else piece[0], pattern
    )


def replace_first(texts: Array, pattern: str, replacement: str) -> Array:
    """Arrow's own limit searches the match again out of context, which breaks anchors such as \\b."""
    shifted = re.sub(r"\\(\d)|\\\\", lambda ref: rf"\{int(ref[1]) + 2}" if ref[1] else ref[0], replacement)
    return pc.replace_substring_regex(texts, f"^((?s:.*?))({pattern})", rf"\1{shifted}")


def count_matches(texts: Array, pattern: str) -> Array:
    """Arrow's own count loses the context too. So make each match a byte longer, and measure."""
    marked = pc.replace_substring_regex(texts, pattern, r"\0.")
    return pc.subtract(pc.binary_length(marked), pc.binary_length(texts))
