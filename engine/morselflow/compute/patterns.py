"""Polars' regular expressions for Arrow, whose RE2 reads nearly the same syntax."""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from morselflow.exceptions import ComputeError

# In RE2 these classes hold ASCII alone. In Polars they hold all of Unicode.
_CLASSES = {"d": r"\p{Nd}", "w": r"\p{L}\p{M}\p{Nd}\p{Pc}", "s": r"\t-\r\x{85}\p{Z}"}
_PIECES = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*\]", re.DOTALL)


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
