"""A parsed statement to its logical plan."""

from dataclasses import replace

from sqlglot import exp

from morselflow.exceptions import InvalidOperationError
from morselflow.logical.node import LogicalNode, rewrite
from morselflow.sql.binding import calls, operands, operators, windows  # noqa: F401 (they register their rules)
from morselflow.sql.binding.queries import bind_query
from morselflow.sql.binding.scope import Context
from morselflow.sql.catalog import Catalog
from morselflow.sql.planning import nodes
from morselflow.sql.syntax.depth import deep_stack
from morselflow.sql.syntax.tree import Node, span
from morselflow.sql.values.intervals import as_result
from plantext import without_repeats


def translate(statement: Node, catalog: Catalog, *, keeps_written_order: bool = False) -> LogicalNode:
    context = Context(catalog, bind_query)
    context.planner.keeps_written_order = keeps_written_order
    try:
        with deep_stack(span(statement)):
            node, fields = bind_query(statement, context)
    except InvalidOperationError as error:
        raise _with_doubts(error, statement, context) from None
    titles = without_repeats([each.name for each in fields], str)
    node = nodes.select(
        node,
        {title: as_result(each.value) for title, each in zip(titles, fields, strict=True)},
        span(statement),
    )
    [node] = rewrite([node], nodes.with_guards)
    names = context.planner.names
    for title, each in zip(titles, fields, strict=True):
        names.derive(title, each.name)
    return replace(node, generated_names=node.generated_names | names.generated) if names.generated else node


def _with_doubts(error: InvalidOperationError, statement: Node, context: Context) -> InvalidOperationError:
    """A scan warns of a column that it left as text, but a query that wanted numbers there never runs."""
    named = {each.name.casefold() for each in statement.find_all(exp.Column)}
    doubts = dict.fromkeys(text for name, text in context.doubts if name.casefold() in named)
    if doubts and "VARCHAR" in error.args[0]:
        return InvalidOperationError(". ".join([error.args[0], *doubts]), error.source)
    return error
