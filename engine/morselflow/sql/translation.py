"""A parsed statement to its logical plan."""

from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.sql.binding import calls, operands, operators, windows  # noqa: F401 (they register their rules)
from morselflow.sql.binding.queries import bind_query
from morselflow.sql.binding.scope import Context, without_repeats
from morselflow.sql.catalog import Catalog
from morselflow.sql.planning import nodes
from morselflow.sql.syntax.depth import deep_stack
from morselflow.sql.syntax.tree import Node, span
from morselflow.sql.values.guards import guarded
from morselflow.traversal import fold


def translate(statement: Node, catalog: Catalog) -> LogicalNode:
    with deep_stack(span(statement)):
        node, fields = bind_query(statement, Context(catalog, bind_query))
    titles = without_repeats([each.name for each in fields], str)
    node = nodes.select(
        node, {title: each.value for title, each in zip(titles, fields, strict=True)}, span(statement)
    )

    def guard(node: LogicalNode, inputs: list[LogicalNode]) -> LogicalNode:
        """A table that was made with the lazy API keeps Polars' rules."""
        is_own = node.source is not None and node.source.column is not None and node.inputs
        node = node.with_inputs(inputs)
        return node.with_expressions(guarded(node.expressions())) if is_own else node

    return fold([node], inputs_of, guard)[0]
