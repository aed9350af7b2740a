"""UNNEST: a row for each item of a list."""

from collections.abc import Sequence

from morselflow.exceptions import SQLInterfaceError
from morselflow.expressions.tree import Expression, column, replace
from morselflow.logical.framewise import explode
from morselflow.logical.node import LogicalNode
from morselflow.sql.functions.lists import Unnest
from morselflow.sql.planning import nodes
from morselflow.sql.planning.nodes import Names


def unnested(
    node: LogicalNode, expressions: Sequence[Expression], names: Names
) -> tuple[LogicalNode, Sequence[Expression]]:
    calls = nodes.parts_of(expressions, Unnest)
    if not calls:
        return node, expressions
    if len(calls) > 1:
        raise SQLInterfaceError("more than one UNNEST in a SELECT is not supported", calls[1].source)
    [call], name = calls, names.fresh("unnest")
    lists = nodes.extended(node, {name: call.args[0]}, call.source)
    rows = explode(lists, [name], empty_as_null=False, keep_nulls=False, source=call.source)
    return rows, replace(expressions, {call: column(name, call.dtype)}.get)
