"""Any query: set operations and brackets around the SELECTs."""

from collections.abc import Sequence

from sqlglot import exp

from morselflow.exceptions import InvalidOperationError, located
from morselflow.sql.binding.expressions import of_one_row
from morselflow.sql.binding.keys import bind_order
from morselflow.sql.binding.pivots import pivoted
from morselflow.sql.binding.scope import Context, Field, Relation, Scope, named
from morselflow.sql.binding.selects import MODIFIERS, bind_select, limited, sorted_by
from morselflow.sql.binding.sources import bind_source
from morselflow.sql.binding.tables import bind_values
from morselflow.sql.binding.with_queries import bind_with
from morselflow.sql.planning import nodes
from morselflow.sql.planning.sets import combined
from morselflow.sql.syntax.tree import Node, only, span, unknown
from morselflow.sql.values.datatypes import NULL


def bind_query(query: Node, context: Context) -> Relation:
    if clause := query.args.get("with_"):
        context = bind_with(clause, context)
    if isinstance(query, exp.Select):
        return bind_select(query, context)
    if isinstance(query, exp.SetOperation):
        relation = _set_operation(query, context)
    elif isinstance(query, exp.Subquery):
        only(query, "this", "alias", *MODIFIERS)
        relation = bind_query(query.this, context)
    elif isinstance(query, exp.Values):
        relation = bind_values(query, context)
    elif isinstance(query, exp.Pivot):
        relation = pivoted(query, bind_source(query.this, context), context)
    else:
        raise unknown(query)
    scope = Scope(context, [*relation.fields, *_as_first_written(query, relation.fields)])
    order = bind_order(query.args.get("order"), relation.fields, scope)
    node, keys = context.planner.computed(
        relation.node, [of_one_row(key, "this ORDER BY") for key, _ in order]
    )
    node = sorted_by(node, keys, [direction for _, direction in order], query)
    return Relation(limited(node, query, context), relation.fields)


def _as_first_written(query: Node, fields: Sequence[Field]) -> list[Field]:
    """After a set operation, ORDER BY can still say `t.a` if the first SELECT does."""
    while isinstance(query, exp.SetOperation | exp.Subquery):
        query = query.this
    if not isinstance(query, exp.Select) or query.is_star:
        return []
    pairs = zip((each.unalias() for each in query.expressions), fields, strict=False)
    return [
        Field(node.name, each.value, node.table, True) for node, each in pairs if isinstance(node, exp.Column)
    ]


def _set_operation(query: Node, context: Context) -> Relation:
    only(query, "this", "expression", "distinct", "by_name", *MODIFIERS)
    operation, distinct, by_name = (
        query.key.upper(),
        bool(query.args.get("distinct")),
        query.args.get("by_name"),
    )
    first, others = query.this, [query.expression]
    while _continues_union(first, query):
        first, others = first.this, [first.expression, *others]
    operands = [bind_query(each, context) for each in (first, *others)]
    titles = [each.name for each in operands[0].fields]
    with located(span(query)):
        if by_name:
            titles = _all_titles(operands)
            columns = [
                [getattr(named(part.fields, name), "value", NULL) for name in titles] for part in operands
            ]
        else:
            columns = [[each.value for each in part.fields] for part in operands]
        for own, node in zip(columns[1:], others, strict=True):
            if len(own) != len(titles):
                raise InvalidOperationError(
                    f"the queries of {operation} have {len(titles)} and {len(own)} columns, and must agree",
                    span(node),
                )
        inputs = [(part.node, own) for part, own in zip(operands, columns, strict=True)]
        rows = combined(operation, inputs, titles, context.planner.names, span(query), distinct=distinct)
    return Relation(rows, [*map(Field, titles, nodes.columns_of(rows).values())])


def _continues_union(inner: Node, outer: Node) -> bool:
    """`a UNION b UNION c` is one operation of three queries."""

    def options(node: Node) -> dict[str, object]:
        return {key: value for key, value in node.args.items() if value and key not in ("this", "expression")}

    own = {key: value for key, value in options(outer).items() if key not in MODIFIERS}
    return type(inner) is type(outer) is exp.Union and options(inner) == own


def _all_titles(operands: Sequence[Relation]) -> list[str]:
    titles: dict[str, str] = {}
    for each in (field for part in operands for field in part.fields):
        titles.setdefault(each.name.casefold(), each.name)
    return list(titles.values())
