"""A parsed statement to its logical plan."""

from morselflow.logical.node import LogicalNode, rewrite
from morselflow.sql.binding import calls, operands, operators, windows  # noqa: F401 (they register their rules)
from morselflow.sql.binding.queries import bind_query
from morselflow.sql.binding.scope import Context, without_repeats
from morselflow.sql.catalog import Catalog
from morselflow.sql.planning import nodes
from morselflow.sql.syntax.depth import deep_stack
from morselflow.sql.syntax.tree import Node, span


def translate(statement: Node, catalog: Catalog) -> LogicalNode:
    with deep_stack(span(statement)):
        node, fields = bind_query(statement, Context(catalog, bind_query))
    titles = without_repeats([each.name for each in fields], str)
    node = nodes.select(
        node, {title: each.value for title, each in zip(titles, fields, strict=True)}, span(statement)
    )
    return rewrite([node], nodes.with_guards)[0]
