"""The FROM clause: its tables, the joins between them, and the columns that it offers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlglot import exp

from morselflow.exceptions import InvalidOperationError, SQLInterfaceError, located
from morselflow.expressions.tree import Expression
from morselflow.logical.join import How
from morselflow.logical.node import LogicalNode
from morselflow.sql.binding.expressions import bind, of_one_row
from morselflow.sql.binding.pivots import pivoted
from morselflow.sql.binding.samples import sampled
from morselflow.sql.binding.scope import Context, Field, Relation, Scope, named, same
from morselflow.sql.binding.tables import (
    bind_lateral_series,
    bind_table,
    bind_unnest,
    bind_values,
    is_lateral_series,
    titled,
    titled_values,
)
from morselflow.sql.planning.asof import asof_joined
from morselflow.sql.planning.correlation import outer_columns
from morselflow.sql.planning.joins import FixedJoin, InnerJoin, Tables, column_names, conjuncts, planned
from morselflow.sql.syntax.tree import Node, only, span, span_over, unknown, unsupported, written
from morselflow.sql.values.conditions import coalesce, compare, truth
from plantext import without_repeats


class From(NamedTuple):
    tables: Tables
    fields: Sequence[Field]


def bind_from(first: Node, joins: Sequence[Node], context: Context, earlier: Sequence[Field] = ()) -> From:
    """A comma binds more loosely than JOIN, so each starts a new chain of joins."""
    chains, place = [_item(first, context, earlier)], span_over(first, joins[-1] if joins else first)
    for join in joins:
        only(join, "this", "on", "using", "side", "kind", "method")
        before = [each for chain in chains for each in chain.fields]
        right = _item(join.this, context, [*earlier, *before])
        used = set(outer_columns(right.tables)) if isinstance(right.tables, LogicalNode) else set()
        is_lateral = any(used & column_names(chain.tables) for chain in chains)
        if written(join).startswith(",") and not is_lateral:
            chains.append(right)
            continue
        with located(span(join)):
            how, on, fields = _join(join, chains[-1], right, before[: -len(chains[-1].fields)], context)
        used = used.union(*(each.columns for each in on))
        if any(used & column_names(chain.tables) for chain in chains[:-1]):
            fields = [*(each for chain in chains[:-1] for each in chain.fields), *fields]
            chains = [From(InnerJoin([chain.tables for chain in chains], [], place), [])]
        chains[-1] = From(
            _joined(how, chains[-1].tables, right.tables, on, is_lateral, join, context), fields
        )
    tables = (
        chains[0].tables if len(chains) == 1 else InnerJoin([chain.tables for chain in chains], [], place)
    )
    return From(tables, [each for chain in chains for each in chain.fields])


def bind_source(node: Node, context: Context, earlier: Sequence[Field] = ()) -> Relation:
    """One item of FROM, with its joins planned."""
    tables, fields = _item(node, context, earlier)
    return Relation(planned(tables, [], context.planner), fields)


def _item(node: Node, context: Context, earlier: Sequence[Field]) -> From:
    """sqlglot hangs on a table the clauses that follow it. They are taken off, from the outermost in."""
    if joins := node.args.get("joins"):
        with _without(node, "joins"):
            return bind_from(node, joins, context, earlier)
    if sample := node.args.get("sample"):
        with _without(node, "sample"):
            rows, fields = bind_source(node, context, earlier)
        return From(sampled(rows, sample, context), fields)
    if pivots := node.args.get("pivots"):
        with _without(node, "pivots"):
            relation = bind_source(node, context, earlier)
        for pivot in pivots:
            relation = pivoted(pivot, relation, context)
        return From(*relation)
    return _bare_item(node, context, earlier)


@contextmanager
def _without(node: Node, clause: str) -> Iterator[None]:
    value = node.args.pop(clause)
    try:
        yield
    finally:
        node.args[clause] = value


def _bare_item(node: Node, context: Context, earlier: Sequence[Field]) -> From:
    """A subquery can use the tables before it, with or without the word LATERAL."""
    alias = node.args.get("alias")
    if isinstance(node, exp.Lateral):
        only(node, "this", "alias")
        node = node.this
    if is_lateral_series(node):
        return From(*bind_lateral_series(node, alias, Scope(context, earlier)))
    if isinstance(node, exp.Table):
        return From(*bind_table(node, context))
    if isinstance(node, exp.Unnest):
        return From(
            *titled_values(bind_unnest(node, Scope(context, earlier)), alias or node.args.get("alias"))
        )
    if isinstance(node, exp.Values):
        return From(*titled(bind_values(node, context), alias))
    if not isinstance(node, exp.Subquery):
        raise unknown(node)
    if not isinstance(node.unnest(), exp.Table) and not node.this.args.get("alias"):
        relation = Scope(context, earlier).subquery(node)
        titles = without_repeats([each.name for each in relation.fields])
        fields = [each._replace(name=title) for title, each in zip(titles, relation.fields, strict=True)]
        return From(*titled(relation._replace(fields=fields), alias))
    if alias:
        raise unsupported("an alias for a join in brackets", alias)
    only(node, "this")
    return _item(node.this, context, earlier)


def _join(
    join: Node, left: From, right: From, earlier: Sequence[Field], context: Context
) -> tuple[How, list[Expression], list[Field]]:
    """The join's kind, its conditions, and the columns that it offers."""
    kind, method = join.text("kind").lower(), join.text("method").upper()
    kinds: dict[str, How] = {"left": "left", "right": "right", "full": "full", "semi": "semi", "anti": "anti"}
    how = kinds.get(kind) or kinds.get(join.text("side").lower(), "inner")
    if method not in ("", "NATURAL", "ASOF") or kind not in ("", "inner", "outer", "cross", *kinds):
        raise unsupported(f"{method or kind.upper()} JOIN", join)
    if kind == "outer" and how == "inner":
        raise unsupported("OUTER JOIN without LEFT, RIGHT or FULL", join)
    if how in ("semi", "anti") and join.text("side").lower() not in ("", "left"):
        raise unsupported(f"{join.text('side')} {how.upper()} JOIN", join)
    names = [each.name for each in join.args.get("using") or []]
    if method == "NATURAL":
        names = [each.name for each in left.fields if not each.needs_table and named(right.fields, each.name)]
        if not names:
            raise InvalidOperationError("the two sides of the NATURAL JOIN have no column name in common")
    condition = join.args.get("on")
    if not (names or condition or written(join).upper().startswith((",", "CROSS"))):
        raise SQLInterfaceError("a JOIN needs ON or USING. For every pair of rows, write CROSS JOIN")
    on, fields = _using(names, how, left.fields, right.fields, context)
    if method == "ASOF" and names:  # The last column of USING is that of the inequality.
        on[-1] = compare(">=", *on[-1].args)
    if condition:
        scope = Scope(
            context, [*left.fields, *right.fields] if not earlier else [*_shadowed(earlier, fields), *fields]
        )
        on += conjuncts(truth(of_one_row(bind(condition, scope), "ON")))
    return how, on, list(left.fields) if how in ("semi", "anti") else fields


def _shadowed(earlier: Sequence[Field], own: Sequence[Field]) -> list[Field]:
    """In ON, a bare name means a column of the join's own tables if they have it."""
    return [each._replace(needs_table=any(same(other.name, each.name) for other in own)) for each in earlier]


def _using(
    names: Sequence[str], how: How, left: Sequence[Field], right: Sequence[Field], context: Context
) -> tuple[list[Expression], list[Field]]:
    on, merged = [], {}
    for name in names:
        one, other = (named(side, name) for side in (left, right))
        if one is None or other is None:
            raise Scope(context, right if one else left).not_found(name, None)
        on.append(compare("=", one.value, other.value))
        value = (
            coalesce([one.value, other.value])
            if how == "full"
            else other.value
            if how == "right"
            else one.value
        )
        merged[one], merged[other] = [Field(one.name, value)], []
    fields = []
    for each in (*left, *right):
        fields += [*merged[each], each._replace(needs_table=True)] if each in merged else [each]
    return on, fields


def _joined(
    how: How,
    left: Tables,
    right: Tables,
    on: list[Expression],
    is_lateral: bool,
    join: Node,
    context: Context,
) -> Tables:
    if is_lateral and how in ("right", "full"):
        raise InvalidOperationError(f"a {how.upper()} JOIN cannot be LATERAL", span(join))
    on = [each.at(span(join)) for each in on]
    if join.text("method").upper() == "ASOF":
        left, right = (planned(side, [], context.planner) for side in (left, right))
        return asof_joined(how, left, right, on, context.planner, span(join))
    if how == "inner" and not is_lateral:
        return InnerJoin([left, right], on, span(join))
    if how == "right":
        return FixedJoin("left", right, left, on, span(join), is_turned=True)
    return FixedJoin(how, left, right, on, span(join), is_lateral)
