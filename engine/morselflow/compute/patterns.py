"""Polars' regular expressions for Arrow, whose RE2 reads nearly the same syntax."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, text_search
from morselflow.compute.buffers import Array
from morselflow.exceptions import ComputeError

# In RE2 these classes hold ASCII alone. In Polars they hold all of Unicode.
_CLASSES = {"d": r"\p{Nd}", "w": r"\p{L}\p{M}\p{Nd}\p{Pc}", "s": r"\t-\r\x{85}\p{Z}"}
_PIECES = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]", re.DOTALL)
_PLAIN = re.compile(r"[^\\.*+?^$|(){}\[\]]+")
_WILDCARDS = re.compile(r"^\^|\.[*+]?\??|\$\Z")


def is_plain(pattern: str) -> bool:
    """Whether it matches only itself."""
    return _PLAIN.fullmatch(pattern) is not None


def contains(texts: Array, pattern: str) -> Array:
    if is_plain(pattern):
        return text_search.contains(texts, pattern)
    pieces = [piece for piece in _WILDCARDS.split(pattern) if piece]
    return matching(texts, arrow_pattern(pattern), pieces if all(map(is_plain, pieces)) else ())


def matching(texts: Array, pattern: str, pieces: Iterable[str]) -> Array:
    """Search with a pattern of RE2's, every match of which has all these pieces of text.

    Looking for a piece is many times quicker, so only the rows that have the longest meet the pattern.
    """
    longest = max(pieces, key=len, default="")
    rows = buffers.rows_where(text_search.containing(texts, longest))
    if 2 * len(rows) > len(texts):
        return pc.match_substring_regex(texts, pattern)
    found = np.zeros(len(texts), np.bool_)
    candidates = buffers.take_rows(texts, rows)
    found[rows] = buffers.values_of(pc.match_substring_regex(candidates, pattern))
    return buffers.column_of(found, types.BOOLEAN, buffers.validity_of(texts))


@lru_cache(maxsize=256)
def arrow_pattern(pattern: str) -> str:
    def widen(piece: re.Match[str]) -> str:
        text = piece[0]
        if text.startswith("["):
            return re.sub(r"\\(.)", lambda escape: _CLASSES.get(escape[1], escape[0]), text)
        members = _CLASSES.get(text[1].lower())
        return text if members is None else f"[{'^' * text[1].isupper()}{members}]"

    widened = _PIECES.sub(widen, pattern)
    try:
        pc.match_substring_regex(pa.array([""]), widened)
    except pa.ArrowInvalid as error:
        raise ComputeError(
            f"{pattern!r} is not a valid pattern ({error}). For plain text, pass literal=True"
        ) from None
    return widened
