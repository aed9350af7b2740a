"""The text of a job's source files: those on this machine, or the copies that came from another."""

import linecache
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_copies: ContextVar[Mapping[str, list[str]] | None] = ContextVar("copies", default=None)


@contextmanager
def read_from(copies: Mapping[str, list[str]]) -> Iterator[None]:
    """In this block and on this thread, files have these lines, and no file is opened."""
    token = _copies.set(copies)
    try:
        yield
    finally:
        _copies.reset(token)


def text_of(file: str) -> str:
    """Empty if it cannot be read."""
    return "".join(_lines_of(file))


def line_of(file: str, number: int) -> str:
    """Counted from 1. Empty if there is no such line."""
    lines = _lines_of(file)
    return lines[number - 1] if 1 <= number <= len(lines) else ""


def refresh(file: str) -> None:
    """Forget its text if it has changed since it was read."""
    if _copies.get() is None:
        linecache.checkcache(file)


def _lines_of(file: str) -> list[str]:
    copies = _copies.get()
    if copies is not None:
        return copies.get(file, [])
    # For code that has no file, linecache would search all of `sys.path`, again for every line.
    return linecache.getlines(file) if file in linecache.cache or os.access(file, os.R_OK) else []
