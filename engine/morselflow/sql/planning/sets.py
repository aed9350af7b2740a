"""UNION, INTERSECT and EXCEPT, in which null equals null."""

from collections.abc import Sequence

from morselflow import types
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.tree import Expression
from morselflow.logical import plan
from morselflow.logical.node import LogicalNode
from morselflow.sql.functions.windows import row_number
from morselflow.sql.planning import nodes
from morselflow.sql.planning.nodes import Names, Place, columns_of
from morselflow.sql.values.casts import widened
from morselflow.sql.values.conditions import as_key
from morselflow.sql.values.datatypes import common_type, sql_name

Operand = tuple[LogicalNode, Sequence[Expression]]
"""Rows, and the columns that they give to the operation."""


def combined(
    operation: str,
    operands: Sequence[Operand],
    titles: Sequence[str],
    names: Names,
    source: Place,
    *,
    distinct: bool,
) -> LogicalNode:
    """The result has a column for each title. Only a UNION takes more than two operands."""
    schema = {}
    for title, *values in zip(titles, *(columns for _, columns in operands), strict=True):
        dtype = common_type(values)
        if dtype is None and not any(types.is_text(each.dtype) for each in values):
            found = " and ".join(dict.fromkeys(sql_name(each.dtype) for each in values))
            raise InvalidOperationError(
                f'{operation} cannot mix {found} in the column "{title}". Convert one with CAST'
            )
        schema[names.fresh(title)] = types.STRING if dtype is None else dtype
    inputs = [
        nodes.select(
            node,
            {name: widened(each, schema[name]) for name, each in zip(schema, values, strict=True)},
            source,
        )
        for node, values in operands
    ]
    if operation == "UNION" and not distinct:
        return plan.Union(tuple(inputs), maintain_order=True, source=source)
    keys = [as_key(each, f"compared in {operation}") for each in columns_of(inputs[0]).values()]
    if operation == "UNION":
        return nodes.distinct(plan.Union(tuple(inputs), maintain_order=False, source=source), schema, source)
    if not distinct:  # The third copy of a row matches only a third copy.
        name, number = names.fresh("copy"), row_number(keys)
        inputs = [nodes.extended(node, {name: number}, source) for node in inputs]
    pairs = [(key, key) for key in columns_of(inputs[0]).values()]
    rows = nodes.join(
        "semi" if operation == "INTERSECT" else "anti", inputs[0], inputs[1], pairs, source, nulls_equal=True
    )
    return nodes.distinct(rows, schema, source) if distinct else plan.project(rows, list(schema))
