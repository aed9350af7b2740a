"""The spans of the user's Python calls. The engine notes only an instruction, which costs it little."""

import ast
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from morselflow import source as engine
from planscope.capture import job_code
from planscope.recording.model import Source

Position = tuple[int, int]
"""A line, and the bytes of UTF-8 that come before the place on that line, which is how Python counts."""
Span = tuple[Position, Position]


class _Call(NamedTuple):
    start: Position
    """Of the whole expression, which in a chain is that of the chain."""
    name_end: Position
    name_length: int | None
    """In characters. None if what is called is not a method."""


class Places:
    """Looks up the sources of one query, and reads each piece of code once."""

    def __init__(self) -> None:
        self._positions: dict[int, list[tuple[int | None, ...]]] = {}
        self._calls: dict[str, Mapping[Position, _Call]] = {}

    def source(self, place: engine.Source) -> Source:
        """The span of a SQL source or of a Python expression. A method's call starts at the method's name."""
        file = place.file
        if (span := self._span(place)) is None:
            own = ("file", "line", "column", "end_line", "end_column", "is_sql")
            return Source(**{name: getattr(place, name) for name in own})
        return self.source_at(file, span)

    def source_at(self, file: str, span: Span) -> Source:
        """For the span that Python gives an instruction."""
        start, end = span
        line, column = start[0], _column(file, start)
        if (call := self._call_ending(file, end)) and call.name_length is not None and start < call.name_end:
            line, column = call.name_end[0], _column(file, call.name_end) - call.name_length
        return Source(file=file, line=line, column=column, end_line=end[0], end_column=_column(file, end))

    def lines(self, place: engine.Source) -> range:
        """The lines of a call, with those of the chain that leads up to it."""
        if (span := self._span(place)) is None:
            return range(place.line, (place.end_line or place.line) + 1)
        return self.lines_at(place.file, span)

    def lines_at(self, file: str, span: Span) -> range:
        """For the span that Python gives an instruction."""
        start, end = span
        call = self._call_ending(file, end)
        return range((call.start if call else start)[0], end[0] + 1)

    def _span(self, place: engine.Source) -> Span | None:
        if place.instruction is None:
            return None
        code, offset = place.instruction
        if id(code) not in self._positions:
            self._positions[id(code)] = list(code.co_positions())
        line, end_line, column, end_column = self._positions[id(code)][offset // 2]
        if line is None or end_line is None or column is None or end_column is None:
            return None  # Python can be told to keep no columns.
        return (line, column), (end_line, end_column)

    def _call_ending(self, file: str, end: Position) -> _Call | None:
        if file not in self._calls:
            self._calls[file] = _calls_by_end(job_code.text_of(file))
        return self._calls[file].get(end)


def _column(file: str, position: Position) -> int:
    """In characters, from 1. Code whose text is gone has only Python's count of bytes."""
    line, offset = position
    text = job_code.line_of(file, line).encode(errors="surrogatepass")
    return 1 + (len(text[:offset].decode(errors="replace")) if text else offset)


@lru_cache(maxsize=16)
def _calls_by_end(text: str) -> Mapping[Position, _Call]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python has given them already.
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return {}
    return {
        _end_of(node): _Call(
            (node.lineno, node.col_offset),
            _end_of(node.func),
            len(node.func.attr) if isinstance(node.func, ast.Attribute) else None,
        )
        for node in ast.walk(module)
        if isinstance(node, ast.Call)
    }


def _end_of(node: ast.expr) -> Position:
    return node.end_lineno or node.lineno, node.end_col_offset or 0
