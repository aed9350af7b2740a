"""The list after SELECT, and the clauses that can point into it: GROUP BY and ORDER BY."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

from sqlglot import exp

from morselflow.compute.sorting import Direction
from morselflow.exceptions import ColumnNotFoundError, InvalidOperationError, SQLSyntaxError, located
from morselflow.expressions.ops.window import Over
from morselflow.expressions.tree import Expression
from morselflow.sql.binding.calls import direction_of
from morselflow.sql.binding.expressions import bind, of_one_row
from morselflow.sql.binding.scope import Field, Scope, same
from morselflow.sql.functions.aggregates import Aggregate
from morselflow.sql.functions.registry import apply_function
from morselflow.sql.planning.grouping import Grouping
from morselflow.sql.planning.nodes import parts_of
from morselflow.sql.syntax.titles import title
from morselflow.sql.syntax.tree import Node, bare, listed, only, span, unsupported, written
from morselflow.sql.values.conditions import as_key, storable
from morselflow.sql.values.datatypes import TRUE, value as constant_of
from morselflow.text import printable
from morselflow.types import STRING

MAX_GROUPING_SETS = 256

Sets = list[list[Expression]]


def bind_items(select: Node, scope: Scope) -> tuple[list[Field], Scope]:
    """The result's columns, and the scope with their aliases. An item can use the aliases before it."""
    items: list[Field] = []
    aliases: dict[str, Expression] = {}
    scope = replace(scope, aliases=aliases)
    for node in select.expressions:
        items += fields_of_item(node, scope)
        if isinstance(node, exp.Alias):
            aliases[node.alias.casefold()] = items[-1].value
    if not items:
        raise SQLSyntaxError("SELECT needs at least one column", span(select))
    return items, scope


def fields_of_item(node: Node, scope: Scope) -> list[Field]:
    """One column, or several for `*`. An item with COLUMNS in it is bound once for each that it finds."""
    alias, inner = (node.alias, node.this) if isinstance(node, exp.Alias) else (None, node)
    own_parts = inner.walk(prune=lambda part: isinstance(part, exp.Query))
    calls = {part for part in own_parts if isinstance(part, exp.Anonymous) and same(part.name, "columns")}
    if len(calls) > 1:
        raise unsupported("more than one COLUMNS in an expression", node)
    with located(span(node)):
        if _is_star(node):
            return _star(node, scope)
        for call in calls:
            return [
                Field(alias or each.name, storable(bind(inner, replace(scope, each_column=each.value))))
                for each in _columns(call, scope)
            ]
    value = storable(bind(inner, scope))
    return [Field(_title(bare(node), value, scope) if alias is None else alias, value)]


def _is_star(node: Node) -> bool:
    return isinstance(node, exp.Star | exp.Column) and node.is_star


def _columns(call: Node, scope: Scope) -> list[Field]:
    if len(call.expressions) != 1 or not (_is_star(arg := call.expressions[0]) or arg.is_string):
        raise unsupported("COLUMNS of anything but * or a regular expression", call)
    if _is_star(arg):
        return _star(arg, scope)
    pattern, fields = bind(arg, scope), [each for each in scope.fields if not each.needs_table]
    tests = (apply_function("regexp_matches", [constant_of(each.name, STRING), pattern]) for each in fields)
    if found := [each for each, test in zip(fields, tests, strict=True) if test == TRUE]:
        return found
    raise ColumnNotFoundError(f"no column matches {printable(written(arg), 60)}", span(arg))


def _title(node: Node, value: Expression, scope: Scope) -> str:
    """A column keeps the spelling that its table has."""
    if not isinstance(node, exp.Column):
        return title(node)
    return next(
        (each.name for each in scope.fields if each.value == value and same(each.name, node.name)), node.name
    )


def _star(node: Node, scope: Scope) -> list[Field]:
    table, star = (node.table, node.this) if isinstance(node, exp.Column) else (None, node)
    only(star, "except_", "replace", "rename")
    fields = [each for each in scope.fields if (same(each.table, table) if table else not each.needs_table)]
    if not fields:
        raise scope.not_found("*", table) if table else InvalidOperationError("* needs a FROM clause")

    def meant(name: str, qualifier: str | None = None) -> list[Field]:
        found = [
            each
            for each in fields
            if same(each.name, name) and (not qualifier or same(each.table, qualifier))
        ]
        if not found:
            raise Scope(scope.context, fields).not_found(name, qualifier)
        return found

    dropped = [
        field for each in star.args.get("except_") or [] for field in meant(each.name, each.text("table"))
    ]
    values = {
        field: storable(bind(each.this, scope))
        for each in star.args.get("replace") or []
        for field in meant(each.alias)
    }
    titles = {
        field: each.alias
        for each in star.args.get("rename") or []
        for field in meant(each.this.name, each.this.text("table"))
    }
    return [
        Field(titles.get(each, each.name), values.get(each, each.value.at(span(node))))
        for each in fields
        if each not in dropped
    ]


def _by_position(node: Node, items: Sequence[Field], clause: str) -> Expression | None:
    if not (isinstance(node, exp.Literal) and node.is_int):
        return None
    if not 1 <= int(node.name) <= len(items):
        raise InvalidOperationError(f"a position in {clause} must be from 1 to {len(items)}", span(node))
    return items[int(node.name) - 1].value


def sort_key(node: Node, items: Sequence[Field], scope: Scope) -> Expression:
    """A number is a position among the result's columns, and a bare name is one of them before all else."""
    node = bare(node)
    if isinstance(node, exp.Literal) and node.is_string:
        raise InvalidOperationError("a text sorts nothing. A column's name goes in double quotes", span(node))
    is_name = isinstance(node, exp.Column) and not node.table
    found = [each.value for each in items if is_name and same(each.name, node.name)]
    alias = scope.aliases.get(node.name.casefold()) if is_name else None
    own = alias or (found[0] if len(set(found)) == 1 or (found and not scope.fields) else None)
    return as_key(own or _by_position(node, items, "ORDER BY") or bind(node, scope), "sorted by")


def bind_order(
    order: Node | None, items: Sequence[Field], scope: Scope
) -> list[tuple[Expression, Direction]]:
    if order is None:
        return []
    only(order, "expressions")
    [first, *others] = order.expressions
    if isinstance(first.this, exp.Var) and first.this.name.upper() == "ALL" and not others:
        return [(as_key(each.value, "sorted by"), direction_of(first)) for each in items]
    return [(sort_key(each.this, items, scope), direction_of(each)) for each in order.expressions]


def bind_group(group: Node, items: Sequence[Field], scope: Scope) -> Sets:
    """The keys of each grouping set. A plain GROUP BY has one."""
    only(group, "expressions", "all")
    if group.args.get("all"):
        keys = [
            each.value
            for each in items
            if each.value.columns and not parts_of([each.value], Aggregate, Grouping, Over)
        ]
        return [[as_key(key, "grouped by") for key in keys]]

    def keys_of(node: Node) -> list[Expression]:
        values = (_by_position(each, items, "GROUP BY") or bind(each, scope) for each in listed(node))
        return [as_key(of_one_row(value, "GROUP BY"), "grouped by") for value in values]

    def within_limit(count: int) -> None:
        if count > MAX_GROUPING_SETS:
            raise InvalidOperationError(
                f"GROUP BY can have at most {MAX_GROUPING_SETS} grouping sets", span(group)
            )

    def sets_of(node: Node) -> Sets:
        if isinstance(node, exp.GroupingSets):
            return [keys for each in node.expressions for keys in sets_of(each)]
        if not isinstance(node, exp.Rollup | exp.Cube):
            return [keys_of(node)]
        parts = [keys_of(each) for each in node.expressions]
        sizes = range(len(parts), -1, -1)
        if isinstance(node, exp.Rollup):
            return [_chained(parts[:size]) for size in sizes]
        within_limit(2 ** len(parts))
        return [_chained(chosen) for size in sizes for chosen in combinations(parts, size)]

    choices = [sets_of(each) for each in group.expressions]
    within_limit(math.prod(map(len, choices)))
    return [_chained(chosen) for chosen in product(*choices)]


def _chained(parts: Sequence[list[Expression]]) -> list[Expression]:
    return [key for part in parts for key in part]
