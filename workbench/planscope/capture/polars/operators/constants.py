"""Telling a list that the user wrote from one that came from data, as by `to_list()`."""

import ast
from collections.abc import Collection
from functools import lru_cache

from planscope.capture import job_code
from planscope.recording.expressions import Literal


def is_spelt_in(files: Collection[str], literal: Literal) -> bool:
    """Whether one of these Python files has the value as a constant, or in a text, as SQL would have it."""
    value = literal.value
    if value is None or isinstance(value, bool):
        return True
    known = [_constants_of(job_code.text_of(file)) for file in files]
    if isinstance(value, str):
        return any(value in each or any(f"'{value}'" in str(text) for text in each) for each in known)
    return any(abs(value) in each for each in known)


@lru_cache(maxsize=32)
def _constants_of(code: str) -> frozenset[object]:
    try:
        return frozenset(node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant))
    except (SyntaxError, ValueError, RecursionError):  # The job's Python may be newer than this one.
        return frozenset()
