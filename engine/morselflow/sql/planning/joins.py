"""The joins of a FROM clause. Inner joins are free to be ordered, and the others stay where they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from morselflow.expressions.ops.logic import AND, terms
from morselflow.expressions.ops.positions import RowNumber
from morselflow.expressions.tree import Expression
from morselflow.logical import plan
from morselflow.logical.join import How, Join
from morselflow.logical.node import LogicalNode
from morselflow.optimizer.factor_or import factored
from morselflow.sql.planning import nodes
from morselflow.sql.planning.domain import linked
from morselflow.sql.planning.join_order import joined_in_order
from morselflow.sql.planning.nodes import Place, columns_of
from morselflow.sql.planning.subqueries import Planner, Subquery
from morselflow.sql.values.casts import widened
from morselflow.sql.values.conditions import compare
from morselflow.sql.values.datatypes import NULL, TRUE
from morselflow.types import Schema


@dataclass(frozen=True)
class InnerJoin:
    parts: Sequence["Tables"]
    conditions: Sequence[Expression]
    source: Place


@dataclass(frozen=True)
class FixedJoin:
    """A right join is a left one, turned round. A lateral one's right side uses columns of the left."""

    how: How
    left: "Tables"
    right: "Tables"
    conditions: Sequence[Expression]
    source: Place
    is_lateral: bool = False
    is_turned: bool = False


Tables: TypeAlias = LogicalNode | InnerJoin | FixedJoin


def conjuncts(condition: Expression) -> list[Expression]:
    """What must all hold. A key that every branch of an OR repeats becomes a condition of its own."""
    return [part for term in terms(AND, condition) for part in factored(term)]


def column_names(tables: Tables) -> set[str]:
    if isinstance(tables, LogicalNode):
        return set(tables.schema)
    parts = tables.parts if isinstance(tables, InnerJoin) else [tables.left, tables.right]
    return set().union(*map(column_names, parts))


def planned(tables: Tables, conditions: Sequence[Expression], planner: Planner) -> LogicalNode:
    """The rows that pass the conditions of a WHERE clause."""
    if isinstance(tables, LogicalNode):
        return planner.filtered(tables, conditions, tables.source)
    if planner.keeps_written_order and (written := _as_written(tables, conditions, planner)):
        return written
    if isinstance(tables, InnerJoin):
        return _inner(tables, conditions, planner)
    # The left side's own conditions may be what connects its tables.
    kept = column_names(tables.left) if tables.how != "full" else set()
    early = [each for each in conditions if each.columns and each.columns <= kept and _is_early(each)]
    left, right = planned(tables.left, early, planner), planned(tables.right, [], planner)
    on = list(tables.conditions)
    if tables.is_lateral:
        link = linked(left, right, planner.names, tables.source)
        right = link.node
        on += [compare("IS NOT DISTINCT FROM" if link.nulls_equal else "=", *pair) for pair in link.keys]
    node = joined(tables.how, left, right, on, planner, tables.source)
    return planner.filtered(node, [each for each in conditions if each not in early], tables.source)


def _as_written(
    tables: InnerJoin | FixedJoin, conditions: Sequence[Expression], planner: Planner
) -> LogicalNode | None:
    """None if it depends on a comma or a CROSS JOIN, whose keys are in WHERE and have no written order."""
    if not _has_written_order(tables):
        return None
    if isinstance(tables, InnerJoin):
        left, right = (planned(part, [], planner) for part in tables.parts)
        node = joined("inner", left, right, tables.conditions, planner, tables.source)
    else:
        left, right = planned(tables.left, [], planner), planned(tables.right, [], planner)
        node = joined(tables.how, left, right, tables.conditions, planner, tables.source)
        if tables.is_turned and isinstance(node, Join):
            node = replace(
                node,
                inputs=node.inputs[::-1],
                left_keys=node.right_keys,
                right_keys=node.left_keys,
                left_columns=node.right_columns,
                right_columns=node.left_columns,
                options=replace(node.options, how="right"),
            )
    return planner.filtered(node, conditions, tables.source)


def _has_written_order(tables: Tables) -> bool:
    waiting = [tables]
    while waiting:
        if isinstance(part := waiting.pop(), LogicalNode):
            continue
        if not part.conditions or (isinstance(part, FixedJoin) and part.is_lateral):
            return False
        waiting += part.parts if isinstance(part, InnerJoin) else [part.left, part.right]
    return True


def _is_early(condition: Expression) -> bool:
    """Whether to apply it before the joins. A correlated subquery is cheaper on the fewer rows after."""
    subqueries = nodes.parts_of([condition], Subquery)
    is_plain = all(
        isinstance(each.op, Subquery) and len(each.args) == len(each.op.values) * (each.op.kind == "any")
        for each in subqueries
    )
    return is_plain and (not condition.can_fail or getattr(condition.op, "symbol", None) == "==")


def _inner(tables: InnerJoin, conditions: Sequence[Expression], planner: Planner) -> LogicalNode:
    parts: list[Tables] = []
    waiting: list[Tables] = [tables]
    while waiting:
        part = waiting.pop()
        if isinstance(part, InnerJoin) and not (planner.keeps_written_order and _has_written_order(part)):
            waiting += reversed(part.parts)
            conditions = [*part.conditions, *conditions]
        else:
            parts.append(part)
    inputs = []
    for part in parts:
        names, is_table = column_names(part), isinstance(part, LogicalNode)
        own = [each for each in conditions if each.columns and each.columns <= names and _is_early(each)]
        if is_table:  # The optimizer moves the others down.
            own = [each for each in own if not each.can_fail]
            own = [each for each in own if planner.keeps_written_order or not each.elementwise]
        inputs.append(planned(part, own, planner))
        conditions = [each for each in conditions if each not in own]
    plain = [each for each in conditions if each.elementwise]
    node = joined_in_order(inputs, plain, planner.estimates, tables.source)
    return planner.filtered(node, [each for each in conditions if not each.elementwise], tables.source)


def joined(
    how: How, left: LogicalNode, right: LogicalNode, on: Sequence[Expression], planner: Planner, source: Place
) -> LogicalNode:
    if how != "full":
        own = [each for each in on if each.columns.isdisjoint(left.schema) and not each.can_fail]
        right, on = planner.filtered(right, own, source), [each for each in on if each not in own]
    if how == "inner":
        return _matches(left, right, on, planner, source)
    keys, nulls_equal, rest = nodes.split_keys(left, right, on)
    # A condition on one side alone is one more key, which must equal true.
    flags = [each for each in rest if each.elementwise and not each.can_fail]
    keys += [(each, TRUE) for each in flags if each.columns.isdisjoint(right.schema)]
    keys += [
        (TRUE, each)
        for each in flags
        if each.columns.isdisjoint(left.schema) and each.columns & right.schema.keys()
    ]
    if len(keys) == len(set(on)):
        return nodes.join(how, left, right, keys, source, nulls_equal=nulls_equal)
    return _by_row_numbers(how, left, right, on, planner, source)


def _matches(
    left: LogicalNode, right: LogicalNode, on: Sequence[Expression], planner: Planner, source: Place
) -> LogicalNode:
    pairs = nodes.inner_join(left, right, [each for each in on if each.elementwise], source)
    return planner.filtered(pairs, [each for each in on if not each.elementwise], source)


def _by_row_numbers(
    how: How, left: LogicalNode, right: LogicalNode, on: Sequence[Expression], planner: Planner, source: Place
) -> LogicalNode:
    """For any condition: make the inner join, and find by their numbers the rows that are not in it."""
    schema, sides, numbers = {**left.schema, **right.schema}, [left, right], []
    for side in range(2 if how == "full" else 1):
        sides[side], number = numbered(sides[side], planner, source)
        numbers.append((number, number))
    matches = _matches(sides[0], sides[1], on, planner, source)
    if how in ("semi", "anti"):
        return nodes.join(how, sides[0], matches, numbers, source)
    unmatched = (
        nodes.join("anti", side, matches, [key], source) for side, key in zip(sides, numbers, strict=False)
    )
    return padded_union([matches, *unmatched], schema, source)


def numbered(node: LogicalNode, planner: Planner, source: Place) -> tuple[LogicalNode, Expression]:
    """The node with a column of row numbers, and that column."""
    node, [number] = nodes.as_columns(node, [RowNumber().bind([])], planner.names, source)
    return node, number


def padded_union(parts: Sequence[LogicalNode], schema: Schema, source: Place) -> LogicalNode:
    """The rows of all the parts, with null in the columns that a part lacks."""
    nulls = {name: widened(NULL, dtype) for name, dtype in schema.items()}
    padded = (
        nodes.select(part, nulls | columns_of(part, schema.keys() & part.schema.keys()), source)
        for part in parts
    )
    return plan.Union(tuple(padded), maintain_order=False, source=source)
