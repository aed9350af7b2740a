"""GROUP BY. Grouping sets are a union of group-bys, which share their input.

If one set has all the keys, as in ROLLUP and CUBE, the others are made from its groups if they can be.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from morselflow import types
from morselflow.exceptions import InvalidOperationError, located
from morselflow.expressions.tree import Expression, Operation, column, replace
from morselflow.logical import plan
from morselflow.logical.node import LogicalNode
from morselflow.source import merged
from morselflow.sql.functions.aggregates import Aggregate
from morselflow.sql.planning import nodes
from morselflow.sql.planning.nodes import Place
from morselflow.sql.planning.subqueries import Planner
from morselflow.sql.planning.subtotals import subtotals
from morselflow.sql.values.casts import widened
from morselflow.sql.values.datatypes import NULL, value


@dataclass(frozen=True)
class Grouping(Operation):
    """GROUPING(a, b): a bit for each argument, which is set where the row's grouping set leaves it out."""

    name = "grouping"
    variadic = True


def grouped(
    node: LogicalNode,
    sets: Sequence[Sequence[Expression]],
    expressions: Sequence[Expression],
    aliases: Mapping[Expression, str],
    planner: Planner,
    source: Place,
) -> tuple[LogicalNode, list[Expression]]:
    """A row for each group, and the expressions in terms of its columns."""
    keys = list(dict.fromkeys(key for each in sets for key in each))
    calls, groupings = nodes.parts_of(expressions, Aggregate), nodes.parts_of(expressions, Grouping)
    names = {
        part: part.column_name
        if part.column_name is not None and part.column_name in node.schema
        else planner.names.fresh(aliases[part])
        if part in aliases
        else planner.names.for_value(part)
        for part in [*keys, *calls, *groupings]
    }
    results = _over_groups(expressions, names, node, keeps_constants=len(sets) == 1)

    operands = [*keys, *(arg for call in calls for arg in call.args)]
    node, values = planner.computed(node, operands)
    node, constants = nodes.as_columns(
        node, [each for each in values[len(keys) :] if each.constant], planner.names, source
    )
    stand_ins = iter(constants)
    args = iter([next(stand_ins) if each.constant else each for each in values[len(keys) :]])
    aggregates = {}
    for call in calls:
        assert isinstance(call.op, Aggregate)
        with located(call.source):
            aggregates[names[call]] = call.op.of([next(args) for _ in call.args]).at(call.source)

    place = merged([source, *(call.source for call in calls)])
    key_values = {names[key]: each for key, each in zip(keys, values, strict=False)}
    has_finest = len(sets) > 1 and bool(keys) and any(set(each) == set(keys) for each in sets)
    steps = subtotals(aggregates, planner.names) if has_finest else None
    if steps is not None:
        node = plan.GroupBy((node,), key_values, steps.of_rows, maintain_order=False, source=place)
        key_values, aggregates = nodes.columns_of(node, key_values), steps.of_finest

    def of_set(chosen: Set[Expression]) -> LogicalNode:
        own = {names[key]: key_values[names[key]] for key in keys if key in chosen}
        if steps is not None and len(own) == len(keys):
            groups = nodes.select(node, own | steps.in_finest, place)
        else:
            groups = plan.GroupBy((node,), own, aggregates, maintain_order=False, source=place)
        columns = {names[key]: widened(NULL, key.dtype) for key in keys} | nodes.columns_of(groups)
        return nodes.select(
            groups, columns | {names[each]: _bits(each, keys, chosen) for each in groupings}, source
        )

    parts = tuple(of_set(set(each)) for each in sets)
    return parts[0] if len(parts) == 1 else plan.Union(parts, maintain_order=False, source=source), results


def _over_groups(
    expressions: Sequence[Expression],
    names: Mapping[Expression, str],
    rows: LogicalNode,
    *,
    keeps_constants: bool,
) -> list[Expression]:
    def as_column(part: Expression) -> Expression | None:
        if part in names and not part.constant:
            return column(names[part], part.dtype)
        if part.column_name in rows.schema:
            raise InvalidOperationError(
                f'the column "{part.column_name}" must be in GROUP BY, or inside an aggregate such as '
                "any_value() or max()",
                part.source,
            )
        return None

    return [
        column(names[each], each.dtype)
        if each in names and not keeps_constants
        else replace([each], as_column)[0]
        for each in expressions
    ]


def _bits(grouping: Expression, keys: Sequence[Expression], chosen: Set[Expression]) -> Expression:
    if any(arg not in keys for arg in grouping.args):
        raise InvalidOperationError("each argument of GROUPING must be in GROUP BY", grouping.source)
    return value(int("".join(str(int(arg not in chosen)) for arg in grouping.args), 2), types.INT64)
