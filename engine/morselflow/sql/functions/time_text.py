"""strftime and strptime, with DuckDB's format codes."""

import re

import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import time_text
from morselflow.compute.buffers import Array
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.tree import Expression
from morselflow.sql.functions.registry import expect, plain, scalar
from morselflow.sql.values.calls import call, with_options
from morselflow.sql.values.datatypes import TIMESTAMP, is_moment
from morselflow.text import printable

TEXT = types.STRING
_SHARED_CODES = frozenset("aAbBhdGHIjmMpSTuUVwWyY%") | {f"-{code}" for code in "dHIjmMSy"}
_OWN_CODES = {"f": "%6f", "g": "%3f", "n": "%9f", "c": "%Y-%m-%d %T", "x": "%Y-%m-%d", "X": "%T"}


def _for_engine(pattern: str) -> str:
    def translate(code: re.Match[str]) -> str:
        if code[1] not in _SHARED_CODES and code[1] not in _OWN_CODES:
            raise InvalidOperationError(f'the format code "{printable(code[0])}" is not supported')
        return _OWN_CODES.get(code[1], code[0])

    return re.sub(r"%(-?.?)", translate, pattern)


def _formatted(moments: Array, pattern: str) -> Array:
    return time_text.formatted(moments, _for_engine(pattern))


def _parsed_or_null(texts: Array, pattern: str) -> Array:
    return time_text.parsed(pc.ascii_trim_whitespace(texts), [_for_engine(pattern.strip())], aware=False)


def _parsed(texts: Array, pattern: str) -> Array:
    moments = _parsed_or_null(texts, pattern)
    if moments.null_count > texts.null_count:
        failed = printable(texts.filter(moments.is_null()).drop_null()[0].as_py(), 60)
        raise InvalidOperationError(
            f"'{failed}' does not have the format '{printable(pattern, 60)}'. try_strptime gives NULL for it"
        )
    return moments


@scalar("strftime")
def _(moment: Expression, pattern: Expression) -> Expression:
    if is_moment(pattern.dtype):  # DuckDB takes the two in either order.
        moment, pattern = pattern, moment
    return call(
        "strftime", with_options(_formatted, TEXT), [expect(moment, TIMESTAMP), expect(pattern, TEXT)], TEXT
    )


plain("strptime", [TEXT, TEXT], TIMESTAMP, with_options(_parsed, TIMESTAMP), fails=True)
plain("try_strptime", [TEXT, TEXT], TIMESTAMP, with_options(_parsed_or_null, TIMESTAMP))
plain("dayname", [TIMESTAMP], TEXT, lambda moments: _formatted(moments, "%A"))
plain("monthname", [TIMESTAMP], TEXT, lambda moments: _formatted(moments, "%B"))
