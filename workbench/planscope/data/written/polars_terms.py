"""Polars' serialized expressions as terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import polars as pl

from planscope.capture.written import Tree, expression_of
from planscope.data.written.terms import Term, walk

_OPERATORS = {
    "Eq": "==",
    "NotEq": "!=",
    "EqValidity": "eq_missing",
    "NotEqValidity": "ne_missing",
    "Lt": "<",
    "LtEq": "<=",
    "Gt": ">",
    "GtEq": ">=",
    "Plus": "+",
    "Minus": "-",
    "Multiply": "*",
    "TrueDivide": "/",
    "And": "&",
    "LogicalAnd": "&",
    "Or": "|",
    "LogicalOr": "|",
}
_KINDS = {"Column": "col", "Literal": "lit", "Ternary": "when", "AnonymousFunction": "python"}
_NAMESPACES = {
    "StringExpr": "str.",
    "TemporalExpr": "dt.",
    "ListExpr": "list.",
    "ArrayExpr": "arr.",
    "StructExpr": "struct.",
    "BinaryExpr": "bin.",
    "Categorical": "cat.",
    **dict.fromkeys(("Boolean", "Range"), ""),
}
_ARGUMENT_FIELDS = {
    "Ternary": ("truthy", "falsy", "predicate"),
    "BinaryExpr": ("left", "right"),
    "Over": ("function", "partition_by"),
    "Rolling": ("function", "index_column"),
}
_USUAL_ARGUMENT_FIELDS = ("input", "inputs", "expr", "by", "idx", "offset", "length")

_BY_ROW_KINDS = ("Column", "BinaryExpr", "Cast", "Ternary", "Eval", "StructEval", "Selector")
_BY_ROW_NAMESPACES = ("str.", "dt.", "list.", "arr.", "struct.", "bin.")
_BY_ROW = """
    ~ abs all_horizontal any_horizontal as_struct atan2 bitwise business ceil clip coalesce concat_list
    date_ranges datetime_ranges exp fill_null floor hash int_ranges is_between is_close is_finite is_in
    is_infinite is_nan is_not_nan is_not_null is_null log log1p max_horizontal mean_horizontal min_horizontal
    negate pow repeat_by replace replace_strict round round_sf sign sum_horizontal to_physical trigonometry
    fold_horizontal reduce_horizontal reinterpret truncate
"""
_BY_ROW_FUNCTIONS = frozenset(_BY_ROW.split())
_REDUCING = """
    all any approx_n_unique arg_max arg_min correlation count entropy first first_non_null has_nulls implode
    item kurtosis last last_non_null len max max_by mean median min min_by n_unique null_count product
    quantile skew std str.concat_vertical sum var
"""
_REDUCTIONS = frozenset(_REDUCING.split())
_VARIADIC = ("_horizontal", "as_struct", "coalesce", "concat", "concat_list", "over", "python", "sort_by")
_IN_PLACE = (
    "over",
    "rolling",
    "shift",
    "cum_",
    "rank",
    "diff",
    "pct_change",
    "fill_null",
    "interpolate",
    "cut",
)
"""How the names begin of the functions that look at other rows, and give a value for each row."""
_ROW_SEPARABLE_AND_LENGTH_PRESERVING = 0b1100_0000
"""Two of the flags that Polars gives a function of the user's."""


class PolarsTerm(Term):
    """Its selectors must have been replaced by the names that they stand for."""

    def __init__(self, tree: Tree) -> None:
        self.native = tree
        kind, contents = variant(tree)
        while kind in ("Alias", "KeepName", "RenameAlias"):
            inner = (
                contents[0] if kind == "Alias" else contents["expr"] if kind == "RenameAlias" else contents
            )
            kind, contents = variant(inner)
        self._kind, self._contents = kind, contents

    @cached_property
    def expr(self) -> pl.Expr:
        return expression_of({self._kind: self._contents} if self._contents is not None else self._kind)

    @property
    def text(self) -> str:
        return re.sub(r"\bdyn (int|float): ", "", str(self.expr))

    @cached_property
    def function(self) -> str:
        if self._kind == "BinaryExpr":
            return _OPERATORS.get(self._contents["op"]) or _snake_case(self._contents["op"])
        if self._kind == "Agg":
            name, contents = variant(self._contents)
            return "len" if name == "Count" and contents["include_nulls"] else _snake_case(name)
        if self._kind == "Function":
            name, inner = variant(self._contents["function"])
            name = (
                _NAMESPACES[name] + _snake_case(variant(inner)[0])
                if name in _NAMESPACES
                else _snake_case(name)
            )
            return "~" if name == "not" else name
        return _KINDS.get(self._kind) or _snake_case(self._kind)

    @cached_property
    def args(self) -> Sequence[Term]:
        spread = _for_each_column if self.function.endswith("_horizontal") else _spread
        return [PolarsTerm(each) for tree in self._argument_trees() for each in spread(tree)]

    def _argument_trees(self) -> Iterator[Tree]:
        contents = variant(self._contents)[1] if self._kind == "Agg" else self._contents
        if self._kind in ("Column", "Literal", "Selector") or contents is None:
            return
        fields = _ARGUMENT_FIELDS.get(self._kind, _USUAL_ARGUMENT_FIELDS)
        if isinstance(contents, dict) and contents.keys() & fields:
            for value in (contents[name] for name in fields if name in contents):
                yield from value if isinstance(value, list) else [value]
        elif self._kind == "Agg":
            yield contents[0] if isinstance(contents, list) else contents

    @property
    def column(self) -> str | None:
        return str(self._contents) if self._kind == "Column" else None

    @cached_property
    def is_elementwise(self) -> bool:
        return all(part.works_by_row for part in walk([self]))

    @property
    def spans_the_rows(self) -> bool:
        """Whether it is known to give a value for each row, in that row's place."""
        waiting: list[Term] = [self]
        while waiting:
            part = waiting.pop()
            if part.column is not None or part.function in ("over", "rolling"):
                return True
            if part.function.startswith(_IN_PLACE) or (part.works_by_row):
                waiting += part.args
        return False

    @property
    def is_scalar(self) -> bool:
        waiting: list[Term] = [self]
        while waiting:
            part = waiting.pop()
            if part.column is not None or not (part.works_by_row or part.function in _REDUCTIONS):
                return False
            waiting += part.args if part.works_by_row else ()
        return True

    @property
    def works_by_row(self) -> bool:
        if self._kind == "AnonymousFunction":
            flags = self._contents["options"]["flags"]
            return bool(flags & _ROW_SEPARABLE_AND_LENGTH_PRESERVING == _ROW_SEPARABLE_AND_LENGTH_PRESERVING)
        if self._kind == "Literal":
            return variant(self._contents)[0] in ("Dyn", "Scalar")
        if self.function == "str.concat_vertical":
            return False
        is_by_row = self.function in _BY_ROW_FUNCTIONS or self.function.startswith(_BY_ROW_NAMESPACES)
        return is_by_row or self._kind in _BY_ROW_KINDS

    @property
    def is_lenient(self) -> bool:
        if self._kind == "Cast":
            return bool(self._contents["options"] == "NonStrict")
        if self.function in ("str.strptime", "str.to_integer"):
            options = variant(variant(self._contents["function"])[1])[1]
            return not (options[-1] if isinstance(options, list) else options)["strict"]
        return self.function == "str.to_decimal"

    @property
    def has_own_order(self) -> bool:
        return self._kind in ("Sort", "SortBy") or (self._kind == "Over" and bool(self._contents["order_by"]))


def variant(tree: Tree) -> tuple[str, Any]:
    """The name and the contents of one of Rust's enums. One with no contents is only its name."""
    return (tree, None) if isinstance(tree, str) else next(iter(tree.items()))


def by_name(names: Sequence[str]) -> Tree:
    """A selector of just these columns."""
    return {"ByName": {"names": list(names), "strict": True}}


def with_selectors(tree: Tree, replacement: Callable[[Tree], Tree]) -> Tree:
    """The expression with what `replacement` makes of each selector. It is the same object if it has none."""
    if isinstance(tree, list):
        items = [with_selectors(each, replacement) for each in tree]
        return tree if all(new is old for new, old in zip(items, tree, strict=True)) else items
    if not isinstance(tree, dict) or "Literal" in tree:
        return tree
    if tree.keys() == {"Selector"}:
        return replacement(tree["Selector"])
    fields = {name: with_selectors(value, replacement) for name, value in tree.items()}
    return tree if all(fields[name] is tree[name] for name in tree) else fields


def _spread(tree: Tree) -> list[Tree]:
    """A selector among the arguments of a function such as `sum_horizontal` is several arguments."""
    kind, contents = variant(tree)
    return [{"Column": name} for name in contents["ByName"]["names"]] if kind == "Selector" else [tree]


def _for_each_column(tree: Tree) -> list[Tree]:
    """`drop_nulls` is `all_horizontal(pl.all().is_not_null())`, which has an argument for each column."""
    selected: list[list[str]] = []

    def note(selector: Tree) -> Tree:
        selected.append(selector["ByName"]["names"])
        return {"Selector": selector}

    with_selectors(tree, note)
    # A function further in may take all the columns as its own arguments.
    takes_all = any(part.function.endswith(_VARIADIC) for part in walk([PolarsTerm(tree)]))
    if len(selected) != 1 or takes_all:
        return _spread(tree)
    return [with_selectors(tree, partial(_column, name)) for name in selected[0]]


def _column(name: str, _selector: Tree) -> Tree:
    return {"Column": name}


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", name).lower()
