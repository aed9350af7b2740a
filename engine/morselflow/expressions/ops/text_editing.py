"""Functions of one text column and some constant options, such as `str.replace`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.captures import (
    all_matches,
    count_groups,
    count_matches,
    replace_first,
    with_named_groups,
)
from morselflow.compute.grouping import Groups
from morselflow.compute.patterns import arrow_pattern, is_plain
from morselflow.compute.segments import Segments
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.ops.cast import converted
from morselflow.expressions.ops.strings import by_python
from morselflow.expressions.tree import Elementwise, Expression, Reduction
from morselflow.types import Type


def _strip(where: str) -> Callable[[Array, str | None], Array]:
    def strip(texts: Array, characters: str | None) -> Array:
        if characters is None:
            return getattr(pc, f"utf8_{where}trim_whitespace")(texts)
        return getattr(pc, f"utf8_{where}trim")(texts, characters)

    return strip


def _replace(texts: Array, pattern: str, value: str, literal: bool, n: int) -> Array:
    if literal and pattern:
        return pc.replace_substring(texts, pattern, value, max_replacements=n)
    if not pattern:
        return by_python(texts, lambda text: text.replace("", value, n))
    if n > 1 and not is_plain(pattern):  # Arrow would match anchors out of context. Polars refuses it too.
        raise InvalidOperationError(
            "a regular expression is replaced once or everywhere, so n cannot be over 1"
        )
    rewrite = re.sub(r"\$\$|\$(\w+)|\$\{(\w+)\}|\\", lambda found: _group_reference(found, pattern), value)
    if n == 1:
        return replace_first(texts, arrow_pattern(pattern), rewrite)
    return pc.replace_substring_regex(texts, arrow_pattern(pattern), rewrite, max_replacements=n)


def _group_reference(reference: re.Match[str], pattern: str) -> str:
    """Polars writes a group as `$1` or `${1}`, and Arrow as `\\1`. One that the pattern lacks is empty."""
    group = reference[1] or reference[2]
    if group is None:
        return "$" if reference[0] == "$$" else r"\\"
    if group not in set("01234567"):
        raise InvalidOperationError(
            f'a replacement can refer only to the groups $0 to $7, not to "{reference[0]}"'
        )
    return "\\" + group if int(group) <= count_groups(arrow_pattern(pattern)) else ""


def _extract(texts: Array, pattern: str, group_index: int) -> Array:
    """The whole match is group 0."""
    named = with_named_groups(f"({arrow_pattern(pattern)})")
    groups = pc.extract_regex_span(texts, named)
    if group_index >= groups.type.num_fields:
        return buffers.nulls(len(texts), types.STRING)
    took_part = pc.struct_field(groups, [group_index]).is_valid()
    return pc.if_else(took_part, pc.struct_field(pc.extract_regex(texts, named), [group_index]), None)


def _extract_all(texts: Array, pattern: str) -> Array:
    return all_matches(texts, arrow_pattern(pattern))


def _find(texts: Array, pattern: str, literal: bool) -> Array:
    """Arrow's own search counts bytes, so measure the text before the match."""
    sought = re.escape(pattern) if literal else arrow_pattern(pattern)
    before = pc.replace_substring_regex(texts, f"^((?s:.*?))(?:{sought})(?s:.*)", r"\1")
    return pc.if_else(pc.match_substring_regex(texts, sought), pc.utf8_length(before), None)


def _count_matches(texts: Array, pattern: str, literal: bool) -> Array:
    if literal and pattern:
        return pc.count_substring(texts, pattern)
    return count_matches(texts, arrow_pattern(pattern))


def _split(texts: Array, by: str, most: int | None = None) -> Array:
    def characters(text: str) -> list[str]:
        return list(text) if most is None or len(text) <= most else [*text[:most], text[most:]]

    if by:
        return pc.split_pattern(texts, by, max_splits=most)
    return by_python(texts, characters, pa.large_list(types.STRING))


_FUNCTIONS: dict[str, tuple[Type, Callable[..., Array]]] = {
    "strip_chars": (types.STRING, _strip("")),
    "strip_chars_start": (types.STRING, _strip("l")),
    "strip_chars_end": (types.STRING, _strip("r")),
    "strip_prefix": (
        types.STRING,
        lambda texts, prefix: by_python(texts, lambda text: text.removeprefix(prefix)),
    ),
    "strip_suffix": (
        types.STRING,
        lambda texts, suffix: by_python(texts, lambda text: text.removesuffix(suffix)),
    ),
    "pad_start": (types.STRING, pc.utf8_lpad),
    "pad_end": (types.STRING, pc.utf8_rpad),
    "zfill": (types.STRING, lambda texts, length: by_python(texts, lambda text: text.zfill(length))),
    "to_titlecase": (types.STRING, lambda texts: by_python(texts, str.title)),
    "reverse": (types.STRING, pc.utf8_reverse),
    "replace": (types.STRING, _replace),
    "extract": (types.STRING, _extract),
    "extract_all": (pa.large_list(types.STRING), _extract_all),
    "find": (types.INDEX, _find),
    "count_matches": (types.INDEX, _count_matches),
    "split": (pa.large_list(types.STRING), _split),
}


@dataclass(frozen=True)
class TextCall(Elementwise):
    method: str
    options: tuple[Any, ...] = ()

    @property
    def name(self) -> str:
        return f"str.{self.method}"

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.STRING.equals, types.NULL.equals)
        dtype, _ = _FUNCTIONS[self.method]
        self.evaluate([pa.array([""], types.STRING)], dtype)  # Refuses a bad option now.
        return Expression(self, [converted(args[0], types.STRING)], dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        _, function = _FUNCTIONS[self.method]
        return function(args[0], *self.options).cast(dtype)

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}({', '.join(map(repr, self.options))})"


@dataclass(frozen=True)
class ConcatStr(Elementwise):
    name = "concat_str"
    variadic = True
    separator: str = ""
    ignore_nulls: bool = False

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, [converted(arg, types.STRING) for arg in args], types.STRING)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        separator, nothing = pa.scalar(self.separator, dtype), pa.scalar("", dtype)
        if not self.ignore_nulls:
            return pc.binary_join_element_wise(*args, separator)
        # Arrow's own way to skip nulls loses the rows in which all are null.
        result, *others = buffers.aligned(*args)
        for other in others:
            result = pc.coalesce(pc.binary_join_element_wise(result, other, separator), result, other)
        return pc.coalesce(result, nothing)


@dataclass(frozen=True)
class Format(ConcatStr):
    """The first argument is the text before the first placeholder, and does not name the result."""

    name = "format"

    def output_name(self, args: Sequence[str]) -> str:
        return args[min(1, len(args) - 1)]


@dataclass(frozen=True)
class JoinTexts(Reduction):
    name = "str.join"
    delimiter: str = ""

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, [converted(args[0], types.STRING)], types.STRING)

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        texts = Segments.of_groups(args[0], groups)
        lists = texts.with_values(buffers.plain(texts.values)).as_lists()
        return pc.binary_join(lists, pa.scalar(self.delimiter, dtype))
