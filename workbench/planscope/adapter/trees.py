"""Polars' expression trees, each seen as a call with a name, arguments and options."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from planscope.capture.written import Tree

Path = tuple[str | int, ...]

_ARGUMENTS = {
    "AnonymousFunction": ("input",),
    "BinaryExpr": ("left", "right"),
    "Cast": ("expr",),
    "Eval": ("expr",),
    "Explode": ("input",),
    "Filter": ("input", "by"),
    "Gather": ("expr", "idx"),
    "Over": ("function", "partition_by"),
    "RenameAlias": ("expr",),
    "Rolling": ("function", "index_column"),
    "Slice": ("input", "offset", "length"),
    "Sort": ("expr",),
    "SortBy": ("expr", "by"),
    "StructEval": ("expr",),
    "Ternary": ("predicate", "truthy", "falsy"),
}
"""The fields that hold each kind's arguments. The others are its options."""
_NAMESPACES = {
    "ArrayExpr": "arr.",
    "BinaryExpr": "bin.",
    "Bitwise": "bitwise_",
    "Categorical": "cat.",
    "Extension": "ext.",
    "ListExpr": "list.",
    "MapExpr": "map.",
    "StringExpr": "str.",
    "StructExpr": "struct.",
    "TemporalExpr": "dt.",
    **dict.fromkeys(("Boolean", "Business", "Pow", "Range", "Trigonometry"), ""),
}
_API_NAMES = {
    **{f"arc_{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "add_business_day": "dt.add_business_days",
    "anonymous_function": "map_batches",
    "as_struct": "struct",
    "atan2": "arctan2",
    "binary_expr": "operator",
    "dt.datetime_function": "datetime",
    "dt.duration": "duration",
    "dt.time_stamp": "dt.timestamp",
    "dt.week_day": "dt.weekday",
    "eval": "list.eval",
    "fold_horizontal": "fold",
    "generic": "pow",
    "is_business_day": "dt.is_business_day",
    "list.length": "list.len",
    "literal": "lit",
    "not": "not_",
    "q_cut": "qcut",
    "random": "sample",
    "reduce_horizontal": "reduce",
    "rleid": "rle_id",
    "round_sf": "round_sig_figs",
    "str.concat_horizontal": "concat_str",
    "str.concat_vertical": "str.join",
    "str.format": "format",
    "str.lowercase": "str.to_lowercase",
    "str.split_n": "str.splitn",
    "str.titlecase": "str.to_titlecase",
    "str.uppercase": "str.to_uppercase",
    "str.z_fill": "str.zfill",
    "struct.field_by_name": "struct.field",
    "struct_eval": "struct.with_fields",
    "ternary": "when",
}
"""Where Polars' Python API has another name than its plans have."""
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Call:
    """One level of a tree."""

    tree: Tree
    name: str
    """As Polars' Python API has it, such as `str.contains`."""
    options: dict[str, Tree]
    """An option that Polars does not name is called `option`."""
    paths: Sequence[Path] = ()
    """Where its arguments lie in the tree."""

    @property
    def args(self) -> list[Tree]:
        """The trees directly below it."""
        return [_at(self.tree, path) for path in self.paths]

    def with_args(self, args: Sequence[Tree]) -> Tree:
        """The tree with other arguments."""
        return self.with_groups([[arg] for arg in args])

    def with_groups(self, groups: Sequence[Sequence[Tree]]) -> Tree:
        """The tree with several arguments in the place of each. Those must lie in a list."""
        tree = self.tree
        for path, group in reversed(list(zip(self.paths, groups, strict=True))):
            tree = _replaced(tree, path, group)
        return tree


def call_of(tree: Tree) -> Call:
    """A kind that is not known here has no arguments, so it can only be left to Polars as a whole."""
    kind, contents = variant(tree)
    match kind:
        case "Function":
            return _function(tree, contents)
        case "Agg":
            return _aggregate(tree, *variant(contents))
        case "Alias":
            return Call(tree, "alias", {"option": contents[1]}, [(kind, 0)])
        case "KeepName":
            return Call(tree, "keep_name", {}, [(kind,)])
    if kind not in _ARGUMENTS:
        return Call(tree, api_name(kind), _as_options(contents))
    paths = [path for field in _ARGUMENTS[kind] for path in _paths((kind, field), contents[field])]
    if kind == "Over" and contents["order_by"]:
        key, path = contents["order_by"][0], (kind, "order_by", 0)
        is_several = call_of(key).name == "row_encode"  # Polars packs several keys into one.
        paths += [(*path, *inner) for inner in call_of(key).paths] if is_several else [path]
    options = {name: value for name, value in contents.items() if name not in _ARGUMENTS[kind]}
    return Call(tree, api_name(kind), options, paths)


def variant(tree: Tree) -> tuple[str, Tree]:
    """The name of the case that a tree is, and what it holds."""
    if isinstance(tree, str):
        return tree, None
    [(name, contents)] = tree.items()
    return name, contents


def api_name(tag: str, prefix: str = "") -> str:
    """`FillNull` as `fill_null`."""
    name = prefix + _WORD_START.sub("_", tag).lower()
    return _API_NAMES.get(name, name)


def column_tree(name: str) -> Tree:
    """The tree of `pl.col(name)`, for a name that is no pattern."""
    return {"Column": name}


def field_tree(struct: Tree, name: str) -> Tree:
    """The tree of `struct.struct.field(name)`, for a name that is no pattern."""
    return {"Function": {"input": [struct], "function": {"StructExpr": {"FieldByName": name}}}}


def parts_of(tree: Tree) -> Iterator[tuple[str, Tree]]:
    """Every name in the tree with what it holds, in options too. Literals are not entered."""
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        if isinstance(part, str):
            yield part, None
        elif isinstance(part, list):
            waiting += reversed(part)
        elif isinstance(part, dict):
            yield from part.items()
            waiting += (value for name, value in reversed(part.items()) if name not in ("Literal", "Column"))


def columns_in(tree: Tree) -> list[str]:
    """The columns that the tree names."""
    names = (value for name, value in parts_of(tree) if name == "Column" and isinstance(value, str))
    return list(dict.fromkeys(names))


def mentions(tree: Tree, *names: str) -> bool:
    """Whether any part of the tree is one of these."""
    return any(name in names for name, _ in parts_of(tree))


def draws(tree: Tree) -> bool:
    """Whether any part of the tree draws at random."""
    return mentions(tree, "Random", "Sample")


def _function(tree: Tree, contents: Tree) -> Call:
    tag, options = variant(contents["function"])
    prefix = _NAMESPACES.get(tag)
    if prefix is not None and options is not None:
        tag, options = variant(options)
    paths = _paths(("Function", "input"), contents["input"])
    if tag in ("RollingExpr", "RollingExprBy"):
        function = variant(options.get("function") or options["function_by"])[0]
        return Call(tree, api_name(function, "rolling_"), options["options"], paths)
    return Call(tree, api_name(tag, prefix or ""), _as_options(options), paths)


def _aggregate(tree: Tree, tag: str, contents: Tree) -> Call:
    if isinstance(contents, list):
        return Call(tree, api_name(tag), {"option": contents[1]}, [("Agg", tag, 0)])
    if isinstance(contents, dict) and "input" in contents:
        options = {name: value for name, value in contents.items() if name != "input"}
        return Call(tree, api_name(tag), options, [("Agg", tag, "input")])
    return Call(tree, api_name(tag), {}, [("Agg", tag)])


def _as_options(contents: Tree) -> dict[str, Tree]:
    if contents is None:
        return {}
    is_named = isinstance(contents, dict) and all(name.islower() for name in contents)
    return dict(contents) if is_named else {"option": contents}


def _paths(path: Path, value: Tree) -> list[Path]:
    return [(*path, index) for index in range(len(value))] if isinstance(value, list) else [path]


def _at(tree: Tree, path: Path) -> Tree:
    for key in path:
        tree = tree[key]
    return tree


def _replaced(tree: Any, path: Path, group: Sequence[Tree]) -> Tree:
    key, *rest = path
    if rest:
        group = [_replaced(tree[key], tuple(rest), group)]
    if isinstance(key, int):
        return [*tree[:key], *group, *tree[key + 1 :]]
    [only] = group
    return {**tree, key: only}
