"""Calls on text."""

from itertools import pairwise

import polars as pl

import morselflow
from morselflow import Expr
from planscope.adapter.differences import is_spelt_alike_in_json
from planscope.adapter.operands import Operand, Translation, native, require
from planscope.capture.written import Tree

native.alike("len_chars len_bytes to_uppercase to_lowercase to_titlecase reverse escape_regex", prefix="str.")
native.alike("starts_with ends_with", prefix="str.")
native.alike("contains", "literal", "strict", prefix="str.")
native.alike("replace_many", "ascii_case_insensitive", "leftmost", prefix="str.")
native.alike("join", "delimiter", "ignore_nulls", prefix="str.")


def _with_constant(method: str, kinds: tuple[type, ...], *known: str) -> Translation:
    """For a method whose one argument morselflow takes only as a constant."""

    def translation(text: Operand, argument: Operand, **options: Tree) -> Expr:
        require(options.keys() == set(known))
        result: Expr = getattr(text.str, method)(argument.value(*kinds), **options)
        return result

    return translation


for _name in ("strip_chars", "strip_chars_start", "strip_chars_end"):
    native(f"str.{_name}")(_with_constant(_name, (str, type(None))))
for _name in ("strip_prefix", "strip_suffix", "extract_all"):
    native(f"str.{_name}")(_with_constant(_name, (str,)))
for _name in ("head", "tail", "zfill"):
    native(f"str.{_name}")(_with_constant(_name, (int,)))
for _name in ("pad_start", "pad_end"):
    native(f"str.{_name}")(_with_constant(_name, (int,), "fill_char"))
native("str.find")(_with_constant("find", (str,), "literal", "strict"))
native("str.split_exact")(_with_constant("split_exact", (str,), "n", "inclusive"))


@native("str.slice")
def _(text: Operand, offset: Operand, length: Operand) -> Expr:
    if offset._node.constant and length._node.constant:
        return text.str.slice(offset.value(int), length.value(int, type(None)))
    return text.str.slice(offset, length)


@native("str.contains_any")
def _(text: Operand, patterns: Operand, *, ascii_case_insensitive: bool) -> Expr:
    listed = patterns.items().to_pylist()
    return text.str.contains_any(listed, ascii_case_insensitive=ascii_case_insensitive)


@native("str.count_matches")
def _(text: Operand, pattern: Operand, *, option: bool) -> Expr:
    return text.str.count_matches(pattern.value(str), literal=option)


@native("str.extract")
def _(text: Operand, pattern: Operand, *, option: int) -> Expr:
    return text.str.extract(pattern.value(str), option)


@native("str.extract_groups")
def _(text: Operand, *, dtype: Tree, pat: str) -> Expr:
    return text.str.extract_groups(pat)


@native("str.replace")
def _(text: Operand, pattern: Operand, value: Operand, *, n: int, literal: bool) -> Expr:
    return text.str.replace(pattern.value(str), value.value(str), literal=literal, n=n)


@native("str.json_decode")
def _(text: Operand, *, option: Tree) -> Expr:
    dtype = text.as_type(option)
    require(is_spelt_alike_in_json(text.scope.type_named(option)))
    return text.str.json_decode(dtype)


@native("str.json_path_match")
def _(text: Operand, path: Operand) -> Expr:
    return text.str.json_path_match(path.value(str))


@native("str.split")
def _(text: Operand, by: Operand, *, option: bool) -> Expr:
    return text.str.split(by.value(str), inclusive=option)


@native("str.split_regex")
def _(text: Operand, by: Operand, *, inclusive: bool, strict: bool) -> Expr:
    return text.str.split(by.value(str), inclusive=inclusive, literal=False, strict=strict)


@native("str.splitn")
def _(text: Operand, by: Operand, *, option: int) -> Expr:
    return text.str.splitn(by.value(str), option)


@native("str.to_integer")
def _(text: Operand, base: Operand, *, dtype: Tree, strict: bool) -> Expr:
    require(base.value(int) == 10)
    return text.str.to_integer(dtype=text.as_type({"Literal": dtype}), strict=strict)


@native("str.strptime")
def _(text: Operand, ambiguous: Operand, *, option: Tree) -> Expr:
    dtype, options = option
    given = {name: each for name, each in options.items() if name != "cache"}
    return text.str.strptime(text.as_type(dtype), ambiguous=ambiguous.value(str), **given)


@native("concat_str")
def _(*parts: Operand, delimiter: str, ignore_nulls: bool) -> Expr:
    return morselflow.concat_str(*parts, separator=delimiter, ignore_nulls=ignore_nulls)


@native("format")
def _(*values: Operand, format: str, insertions: list[int], specs: list[Tree]) -> Expr:
    require(not specs and not any(isinstance(each.dtype, pl.List | pl.Struct) for each in values))
    encoded = format.encode()
    texts = (encoded[start:end].decode() for start, end in pairwise([0, *insertions, len(encoded)]))
    return morselflow.format("{}".join(text.replace("{", "{{").replace("}", "}}") for text in texts), *values)
