"""Functions of one text column and some constant options, such as `str.replace`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing.grouping import Groups
from morselflow.compute.segments import Segments
from morselflow.compute.text import editing, patterns, substrings, unicode_text
from morselflow.compute.text.many_patterns import Trie
from morselflow.exceptions import ComputeError, InvalidOperationError, ShapeError
from morselflow.expressions.ops.cast import converted
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.tree import Elementwise, Expression, Reduction
from morselflow.types import Type


def _replace(texts: Array, pattern: str, value: str, literal: bool, n: int) -> Array:
    if n == 0:
        return texts
    return (patterns.replace_text if literal else patterns.replace)(texts, pattern, value, max(n, -1))


def _find(texts: Array, pattern: str, literal: bool, strict: bool) -> Array:
    try:
        return patterns.find(texts, patterns.escaped(pattern) if literal else pattern)
    except ComputeError:
        if strict:
            raise
        return pa.nulls(len(texts))


def _count_matches(texts: Array, pattern: str, literal: bool) -> Array:
    return patterns.count(texts, patterns.escaped(pattern) if literal else pattern)


def _split_regex(texts: Array, by: str, inclusive: bool, strict: bool) -> Array:
    try:
        return patterns.split(texts, by, inclusive=inclusive) if by else substrings.split_by(texts, by)
    except ComputeError:
        if strict:
            raise
        return pa.nulls(len(texts))


_FUNCTIONS: dict[str, tuple[Type, Callable[..., Array]]] = {
    "strip_chars": (types.STRING, partial(editing.trimmed, side="both")),
    "strip_chars_start": (types.STRING, partial(editing.trimmed, side="start")),
    "strip_chars_end": (types.STRING, partial(editing.trimmed, side="end")),
    "strip_prefix": (types.STRING, substrings.without_prefix),
    "strip_suffix": (types.STRING, substrings.without_suffix),
    "pad_start": (types.STRING, partial(editing.padded, side="start")),
    "pad_end": (types.STRING, partial(editing.padded, side="end")),
    "zfill": (types.STRING, editing.zero_filled),
    "to_titlecase": (types.STRING, unicode_text.titlecase),
    "reverse": (types.STRING, unicode_text.reversed_graphemes),
    "replace": (types.STRING, _replace),
    "extract": (types.STRING, lambda texts, pattern, group: patterns.extract(texts, pattern, [group])[0]),
    "escape_regex": (types.STRING, lambda texts: patterns.replace(texts, patterns.SPECIAL, r"\$0", -1)),
    "extract_all": (pa.large_list(types.STRING), patterns.extract_all),
    "find": (types.INDEX, _find),
    "count_matches": (types.INDEX, _count_matches),
    "split": (pa.large_list(types.STRING), substrings.split_by),
    "split_inclusive": (pa.large_list(types.STRING), substrings.split_inclusive),
    "split_regex": (pa.large_list(types.STRING), _split_regex),
}


@dataclass(frozen=True)
class TextCall(Elementwise):
    """One of the methods in `_FUNCTIONS`, with the constants that it was given."""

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
class ExtractGroups(Elementwise):
    """A struct with a field for each group of the first match."""

    name = "str.extract_groups"
    pattern: str

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.STRING.equals, types.NULL.equals)
        dtype = pa.struct([(name, types.STRING) for name in patterns.group_names(self.pattern)])
        return Expression(self, [converted(args[0], types.STRING)], dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        if not dtype.num_fields:
            return pa.repeat(pa.scalar({}, dtype), len(args[0]))
        groups = patterns.extract(args[0], self.pattern, range(1, dtype.num_fields + 1))
        return pa.StructArray.from_arrays(groups, fields=list(dtype), mask=args[0].is_null())


@dataclass(frozen=True)
class ReplaceMany(Elementwise):
    """The arguments are the texts, a constant list of patterns, and one of their replacements."""

    name = "str.replace_many"
    ascii_case_insensitive: bool = False
    leftmost: bool = False
    trie: Trie | None = field(default=None, repr=False, compare=False)
    """Binding makes it, so that it is not made again for each morsel."""

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.STRING.equals, types.NULL.equals)
        lists = [self._list_of_texts(arg) for arg in args[1:]]
        values: list[Any] = [value_of(each) for each in lists]
        sought, replacements = (value.as_py() for value in values)
        if sought is None or replacements is None or None in sought or None in replacements or "" in sought:
            raise InvalidOperationError(f"`{self.name}` takes no null, and no empty pattern")
        if len(replacements) not in (1, len(sought)):
            raise ShapeError(f"`{self.name}` got {len(replacements)} replacements for {len(sought)} patterns")
        trie = Trie(sought, ascii_case_insensitive=self.ascii_case_insensitive, leftmost=self.leftmost)
        return Expression(replace(self, trie=trie), [converted(args[0], types.STRING), *lists], types.STRING)

    def _list_of_texts(self, arg: Expression) -> Expression:
        if value_of(arg) is None or arg.dtype not in map(pa.large_list, (types.STRING, types.NULL)):
            raise InvalidOperationError(f"`{self.name}` takes lists of plain texts here, not {arg}")
        return converted(arg, pa.large_list(types.STRING))

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        assert self.trie is not None
        texts, sought, replacements = args[0], args[1].values, args[2].values
        is_one_for_all = len(replacements) == 1
        return self.trie.replaced(
            texts, pa.repeat(replacements[0], len(sought)) if is_one_for_all else replacements
        )


@dataclass(frozen=True)
class ConcatStr(Elementwise):
    """Each row's values as one text. A null makes it null, unless `ignore_nulls`."""

    name = "concat_str"
    variadic = True
    separator: str = ""
    ignore_nulls: bool = False

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, [converted(arg, types.STRING) for arg in args], types.STRING)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        if self.ignore_nulls:
            return editing.join_present(buffers.aligned(*args), pa.scalar(self.separator, dtype))
        return editing.concatenated(*args, separator=self.separator)


@dataclass(frozen=True)
class Format(ConcatStr):
    """The first argument is the text before the first placeholder, and does not name the result."""

    name = "format"

    def output_name(self, args: Sequence[str]) -> str:
        return args[min(1, len(args) - 1)]


@dataclass(frozen=True)
class JoinTexts(Reduction):
    """A group's values as one text."""

    name = "str.join"
    delimiter: str = ""

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, [converted(args[0], types.STRING)], types.STRING)

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        texts = Segments.of_groups(args[0], groups)
        lists = texts.with_values(buffers.plain(texts.values)).as_lists()
        return pc.binary_join(lists, pa.scalar(self.delimiter, dtype))
