"""Telling the values that a user wrote from those that came from data.

A plan shows the first kind, and only counts the second. A list that `to_list()` returned is a list like any
other, so the test is not its type: it is whether the user's code has each of its values as a constant.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from types import CodeType, FrameType

from morselflow.source import users_frame


def is_written(values: object) -> bool:
    """Whether the code that is calling the API spells out all these values."""
    if isinstance(values, Mapping):
        return is_written([*values.keys(), *values.values()])
    if not isinstance(values, list | tuple | set | frozenset):
        return isinstance(values, str | bytes) or not isinstance(values, Iterable)
    known = [_constants_of(code) for code in _users_code(users_frame())]
    return all(_is_plain(value) and any(value in each for each in known) for value in values)


def are_constants_of(code: CodeType, values: Iterable[object]) -> bool:
    """Whether this piece of code spells out all these values."""
    return all(_is_plain(value) and value in _constants_of(code) for value in values)


def _is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | bytes | int | float)


def _users_code(frame: FrameType | None) -> Iterator[CodeType]:
    """The calling function, and those in the same file that called it, since they may have passed a list."""
    file = frame.f_code.co_filename if frame else None
    while frame is not None and frame.f_code.co_filename == file:
        yield frame.f_code
        frame = frame.f_back


@lru_cache(maxsize=64)
def _constants_of(code: CodeType) -> frozenset[object]:
    """Python keeps the items of a longer list of constants as one tuple."""
    found, waiting = set[object](), list(code.co_consts)
    while waiting:
        constant = waiting.pop()
        if isinstance(constant, tuple | frozenset):
            waiting.extend(constant)
        elif _is_plain(constant):
            found.add(constant)
    return frozenset(found)
