"""Binding an expression. Its aggregates, windows and subqueries stay in it, for planning to take out."""

from collections.abc import Callable
from typing import Any, TypeVar

from morselflow.exceptions import InvalidOperationError, located
from morselflow.expressions.ops.window import Over
from morselflow.expressions.tree import Expression
from morselflow.sql.binding.scope import Scope
from morselflow.sql.functions.aggregates import Aggregate
from morselflow.sql.functions.lists import Unnest
from morselflow.sql.planning.grouping import Grouping
from morselflow.sql.planning.nodes import parts_of
from morselflow.sql.syntax.tree import Node, only, span, unknown

Rule = TypeVar("Rule", bound=Callable[[Any, Scope], Expression])

_RULES: dict[type[Node], tuple[Callable[[Any, Scope], Expression], list[str]]] = {}


def rule(*kinds: type[Node], parts: str = "this expression") -> Callable[[Rule], Rule]:
    """Register how to bind these kinds of node. One with any other `parts` than those named is refused."""

    def register(function: Rule) -> Rule:
        _RULES.update(dict.fromkeys(kinds, (function, parts.split())))
        return function

    return register


def bind(node: Node, scope: Scope) -> Expression:
    if type(node) not in _RULES:
        raise unknown(node)
    function, parts = _RULES[type(node)]
    only(node, *parts)
    with located(span(node)):
        return function(node, scope).at(span(node))


def without_unnest(value: Expression, where: str) -> Expression:
    for part in parts_of([value], Unnest):
        raise InvalidOperationError(f"UNNEST cannot be used in {where}", part.source)
    return value


def without_windows(value: Expression, where: str) -> Expression:
    for part in parts_of([value], Over):
        hint = ". Use QUALIFY" if where in ("WHERE", "HAVING") else ""
        raise InvalidOperationError(f"a window function cannot be used in {where}{hint}", part.source)
    return without_unnest(value, where)


def of_one_row(value: Expression, where: str) -> Expression:
    for part in parts_of([value], Aggregate, Grouping):
        hint = ". Use HAVING" if where == "WHERE" else ""
        raise InvalidOperationError(f"an aggregate cannot be used in {where}{hint}", part.source)
    return without_windows(value, where)
