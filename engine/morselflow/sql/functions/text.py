"""Functions of text. Positions count characters, from 1."""

import hashlib
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute.buffers import Array
from morselflow.compute.captures import replace_first, with_named_groups
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.ops.strings import by_python
from morselflow.expressions.ops.text_editing import ConcatStr
from morselflow.expressions.tree import Expression
from morselflow.sql.functions.registry import apply_function, expect, plain, scalar
from morselflow.sql.values.calls import by_row, call, with_options
from morselflow.sql.values.casts import folded, unified, widened
from morselflow.sql.values.conditions import all_of, choice, is_not_null, is_null
from morselflow.sql.values.datatypes import FALSE, python_value, value
from morselflow.types import Type

TEXT, WHOLE, BOOLEAN = types.STRING, types.INT64, types.BOOLEAN
TEXTS = pa.large_list(TEXT)
_LONGEST = 2**31 - 1
_SPACES = "".join(char for char in map(chr, range(0x3001)) if unicodedata.category(char) == "Zs")


def _by_arrow(
    names: str, options: Sequence[Type], result: Type, function: Callable[..., Array], **more: Any
) -> None:
    plain(names, [TEXT, *options], result, with_options(function, result), **more)


def _by_python(
    names: str, parameters: Sequence[Type], result: Type, function: Callable[..., Any], **more: Any
) -> None:
    plain(names, parameters, result, by_row(function, result), **more)


def _substring(texts: Array, start: int, length: int = _LONGEST) -> Array:
    """A negative start counts from the end, and a negative length reaches backwards."""
    first, last = sorted((start - (start >= 0), start - (start >= 0) + length))
    if start >= 0:
        return pc.utf8_slice_codeunits(texts, min(max(first, 0), _LONGEST), min(max(last, 0), _LONGEST))
    return by_python(texts, lambda text: text[max(len(text) + first, 0) : max(len(text) + last, 0)])


def _left(texts: Array, count: int) -> Array:
    return _substring(texts, 1, count) if count >= 0 else by_python(texts, lambda text: text[:count])


def _padding(text: str, length: int, fill: str) -> str:
    lacking = max(length - len(text), 0)
    if lacking and not fill:
        raise InvalidOperationError("lpad and rpad cannot pad with an empty text")
    return _repeated(fill, lacking)[:lacking]


def _repeated(text: str, count: int) -> str:
    if len(text) * count > _LONGEST:
        raise InvalidOperationError(f"a text would have more than {_LONGEST:,} characters")
    return text * count


def _split(text: str, separator: str) -> list[str]:
    return text.split(separator) if separator else list(text)


def _split_part(text: str, separator: str, position: int) -> str:
    parts = _split(text, separator)
    return parts[position - (position > 0)] if 0 < abs(position) <= len(parts) else ""


def _translate(text: str, old: str, new: str) -> str:
    return text.translate(
        {ord(char): new[index : index + 1] for index, char in reversed(list(enumerate(old)))}
    )


def _without_accents(text: str) -> str:
    letters = (char for char in unicodedata.normalize("NFD", text) if unicodedata.category(char)[0] != "M")
    return unicodedata.normalize("NFC", "".join(letters))


def _character(code: int) -> str:
    if not 0 <= code <= 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise InvalidOperationError(f"there is no character with the code {code}")
    return chr(code)


plain("upper ucase", [TEXT], TEXT, pc.utf8_upper)
plain("lower lcase", [TEXT], TEXT, pc.utf8_lower)
plain("reverse", [TEXT], TEXT, pc.utf8_reverse)
plain("strlen", [TEXT], WHOLE, pc.binary_length)
_by_arrow("trim", [TEXT], TEXT, lambda texts, cut=_SPACES: pc.utf8_trim(texts, cut), optional=1)
_by_arrow("ltrim", [TEXT], TEXT, lambda texts, cut=_SPACES: pc.utf8_ltrim(texts, cut), optional=1)
_by_arrow("rtrim", [TEXT], TEXT, lambda texts, cut=_SPACES: pc.utf8_rtrim(texts, cut), optional=1)
_by_arrow("substring substr", [WHOLE, WHOLE], TEXT, _substring, optional=1)
_by_arrow("starts_with prefix", [TEXT], BOOLEAN, pc.starts_with)
_by_arrow("ends_with suffix", [TEXT], BOOLEAN, pc.ends_with)
_by_arrow(
    "replace",
    [TEXT, TEXT],
    TEXT,
    lambda texts, old, new: pc.replace_substring(texts, old, new) if old else texts,
)
_by_arrow("left", [WHOLE], TEXT, _left)
_by_python("right", [TEXT, WHOLE], TEXT, lambda text, count: text[-count:] if count else "")
_by_python("strpos instr position", [TEXT, TEXT], WHOLE, lambda text, sought: text.find(sought) + 1)
_by_python("repeat", [TEXT, WHOLE], TEXT, _repeated)
_by_python(
    "lpad", [TEXT, WHOLE, TEXT], TEXT, lambda text, n, fill: _padding(text, n, fill) + text[: max(n, 0)]
)
_by_python(
    "rpad", [TEXT, WHOLE, TEXT], TEXT, lambda text, n, fill: text[: max(n, 0)] + _padding(text, n, fill)
)
_by_python("split_part", [TEXT, TEXT, WHOLE], TEXT, _split_part)
_by_python("translate", [TEXT, TEXT, TEXT], TEXT, _translate)
_by_python("ascii", [TEXT], types.INT32, lambda text: ord(text[:1] or "\0"))
_by_python("unicode ord", [TEXT], types.INT32, lambda text: ord(text[0]) if text else -1)
_by_python("chr", [WHOLE], TEXT, _character, fails=True)
_by_python("strip_accents", [TEXT], TEXT, _without_accents)
_by_python("md5", [TEXT], TEXT, lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest())
_by_python("sha256", [TEXT], TEXT, lambda text: hashlib.sha256(text.encode()).hexdigest())


@scalar("contains")
def _(whole: Expression, sought: Expression) -> Expression:
    if types.is_list(whole.dtype):
        return apply_function("list_contains", [whole, sought])
    args = [expect(whole, TEXT), expect(sought, TEXT)]
    return call("contains", with_options(pc.match_substring, BOOLEAN), args, BOOLEAN)


@scalar("string_split str_split split string_to_array")
def _(text: Expression, separator: Expression) -> Expression:
    """A null separator leaves the text in one piece."""
    text, separator = expect(text, TEXT), expect(separator, TEXT)
    pieces = call("string_split", by_row(_split, TEXTS), [text, separator], TEXTS)
    if (is_uncut := is_null(separator)) == FALSE:
        return pieces
    return choice(all_of([is_uncut, is_not_null(text)]), apply_function("list_value", [text]), pieces)


def _pattern(pattern: str, options: str, allowed: str = "cis") -> str:
    """DuckDB and Arrow both use RE2, so a pattern needs only its flags."""
    for option in sorted(set(options) - set(allowed)):
        raise InvalidOperationError(f"the option '{option}' of a regular expression is not supported")
    ignores_case = options.rfind("i") > options.rfind("c")
    return "(?i)" * ignores_case + "(?s)" * ("s" in options) + f"(?:{pattern})"


def _regexp_replace(texts: Array, pattern: str, replacement: str, options: str = "") -> Array:
    pattern = _pattern(pattern, options, "cisg")
    if "g" in options:
        return pc.replace_substring_regex(texts, pattern, replacement)
    return replace_first(texts, pattern, replacement)


def _regexp_extract(texts: Array, pattern: str, group: int = 0, options: str = "") -> Array:
    """No match gives an empty text."""
    groups = pc.extract_regex(texts, with_named_groups(f"({_pattern(pattern, options)})"))
    found = (
        pc.struct_field(groups, [group])
        if 0 <= group < groups.type.num_fields
        else pa.nulls(len(texts), TEXT)
    )
    return pc.if_else(texts.is_valid(), found.fill_null(""), None)


def _regexp_matches(texts: Array, pattern: str, options: str = "") -> Array:
    return pc.match_substring_regex(texts, _pattern(pattern, options))


def _regexp_full_match(texts: Array, pattern: str, options: str = "") -> Array:
    return _regexp_matches(texts, f"^(?:{pattern})$", options)


def _regexp_split(texts: Array, pattern: str) -> Array:
    if pc.match_substring_regex("", pattern).as_py():
        raise InvalidOperationError("a pattern to split by must not match an empty text")
    return pc.split_pattern_regex(texts, pattern)


_by_arrow("regexp_split_to_array string_split_regex str_split_regex", [TEXT], TEXTS, _regexp_split)
_by_arrow("regexp_matches", [TEXT, TEXT], BOOLEAN, _regexp_matches, optional=1)
_by_arrow("regexp_full_match", [TEXT, TEXT], BOOLEAN, _regexp_full_match, optional=1)
_by_arrow("regexp_replace", [TEXT, TEXT, TEXT], TEXT, _regexp_replace, optional=1)
_by_arrow("regexp_extract", [TEXT, WHOLE, TEXT], TEXT, _regexp_extract, optional=2)


def concatenated(left: Expression, right: Expression) -> Expression:
    """The operator ||, for which a null makes the result null."""
    if types.is_list(left.dtype) or types.is_list(right.dtype):
        both = apply_function("list_concat", unified([left, right], "||"))
        return choice(all_of([is_not_null(left), is_not_null(right)]), both)
    args, nothing = [widened(left, TEXT), widened(right, TEXT)], pa.scalar("", TEXT)
    return call("||", lambda *texts: pc.binary_join_element_wise(*texts, nothing), args, TEXT)


@scalar("concat_ws")
def _concat_ws(separator: Expression, first: Expression, *others: Expression) -> Expression:
    if (between := python_value(expect(separator, TEXT), "the separator of concat_ws")) is None:
        return value(None, TEXT)
    return folded(
        ConcatStr(between, ignore_nulls=True).bind([widened(arg, TEXT) for arg in (first, *others)])
    )


@scalar("concat")
def _(first: Expression, *others: Expression) -> Expression:
    return _concat_ws(value("", TEXT), first, *others)
