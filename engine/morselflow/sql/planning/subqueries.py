"""Subqueries and windows in expressions. Each becomes columns beside the rows, or a semi or an anti join."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from morselflow.compute import buffers
from morselflow.compute.aggregation import accumulators
from morselflow.compute.calling import Kernel
from morselflow.exceptions import located
from morselflow.expressions.ops.logic import Not
from morselflow.expressions.ops.window import Over
from morselflow.expressions.tree import Expression, Extent, Operation, column, replace, substitute
from morselflow.logical import plan
from morselflow.logical.node import LogicalNode
from morselflow.sql.functions.aggregates import AGGREGATES
from morselflow.sql.planning import nodes
from morselflow.sql.planning.domain import linked, or_if_empty
from morselflow.sql.planning.estimates import Estimates
from morselflow.sql.planning.nodes import Names, Place
from morselflow.sql.planning.recursion import stopped_early
from morselflow.sql.values.calls import call
from morselflow.sql.values.conditions import all_of, any_of, choice, comparable, compare, is_null, negation
from morselflow.sql.values.datatypes import FALSE, NULL, TRUE, integer

Beside = tuple[LogicalNode, Expression]
"""The outer query's rows with more columns, and the subquery's value in terms of them."""

_WORTH_NARROWING = 20


@dataclass(frozen=True)
class Subquery(Operation):
    """The arguments are what ANY compares with the `values`, and then the outer columns that are used."""

    name = "subquery"
    kind: Literal["exists", "scalar", "any"]
    label: str
    node: LogicalNode = field(repr=False)
    values: tuple[Expression, ...] = field(repr=False)
    symbol: str = "="

    def extent(self, args: Sequence[Expression]) -> Extent:
        return Extent.ROWS

    def show(self, args: Sequence[str]) -> str:
        return f"({self.label})"

    def holds(self, args: Sequence[Expression]) -> Expression:
        """What a row of an EXISTS or an ANY must fulfil."""
        return all_of(
            [compare(self.symbol, *pair) for pair in zip(args, self.values, strict=False)] or [TRUE]
        )


class Planner:
    """What the planning of one statement shares."""

    def __init__(self) -> None:
        self.names, self.estimates = Names(), Estimates()
        self.keeps_written_order = False
        """Whether each JOIN is to come after the one before it, and WHERE after them all."""

    def filtered(self, node: LogicalNode, conditions: Sequence[Expression], source: Place) -> LogicalNode:
        node = nodes.where(node, [each for each in conditions if each.elementwise], source)
        for condition in (each for each in conditions if not each.elementwise):
            is_negated = isinstance(condition.op, Not)
            test = condition.args[0] if is_negated else condition
            if isinstance(test.op, Subquery) and test.op.kind != "scalar":
                with located(test.source):
                    node, args = self.computed(node, test.args)
                    node = self._semi_join(node, test.op, args, is_negated, test.source)
            else:
                node, [value] = self.computed(node, [condition])
                node = nodes.where(node, [value.at(condition.source)], source)
        return node

    def computed(
        self,
        node: LogicalNode,
        expressions: Sequence[Expression],
        aliases: Mapping[Expression, str] | None = None,
    ) -> tuple[LogicalNode, list[Expression]]:
        """The same rows with more columns, over which the expressions are element-wise."""
        while waiting := nodes.parts_of(expressions, Subquery, Over):
            ready = [part for part in waiting if not nodes.parts_of(part.args, Subquery, Over)]
            swaps, windows = {}, {}
            for part in ready:
                if isinstance(part.op, Subquery):
                    with located(part.source):
                        node, swaps[part] = self._beside(node, part.op, part.args, part.source)
                else:
                    name = self.names.fresh((aliases or {}).get(part) or part.args[0].op.name)
                    windows[name], swaps[part] = part, column(name, part.dtype)
            node = nodes.extended(node, windows, next((each.source for each in windows.values()), None))
            expressions = replace(expressions, swaps.get)
        return node, list(expressions)

    def _semi_join(
        self, outer: LogicalNode, op: Subquery, args: Sequence[Expression], is_negated: bool, source: Place
    ) -> LogicalNode:
        link = linked(outer, nodes.where(op.node, [op.holds(args)], source), self.names, source)
        rows = link.node if link.keys else plan.Slice((stopped_early(link.node, 1),), 0, 1, source=source)
        outer = nodes.join(
            "anti" if is_negated else "semi", outer, rows, link.keys, source, nulls_equal=link.nulls_equal
        )
        if not is_negated or op.kind == "exists":
            return outer
        outer, unknown = self._is_unknown(outer, op, args, source)
        return nodes.where(outer, [negation(unknown)], source)

    def _beside(self, outer: LogicalNode, op: Subquery, args: Sequence[Expression], source: Place) -> Beside:
        if op.kind == "scalar":
            return self._scalar(outer, op.node, op.values[0], source)
        if op.kind == "exists":
            return self._has_rows(outer, op.node, source)
        if op.symbol == "=":
            outer, found = self._has_rows(outer, nodes.where(op.node, [op.holds(args)], source), source)
        else:  # To be greater than any value is to be greater than the least.
            own, value = comparable([args[0], op.values[0]])
            ends = {">": ["min"], "<": ["max"], "!": ["min", "max"]}[op.symbol[0]]
            outer, extremes = self._aggregated(
                outer, op.node, [AGGREGATES[end](value) for end in ends], source
            )
            found = any_of([compare(op.symbol, own, extreme) for extreme in extremes])
        outer, unknown = self._is_unknown(outer, op, args, source)
        return outer, choice(found, TRUE, choice(unknown, NULL, FALSE))

    def _is_unknown(
        self, outer: LogicalNode, op: Subquery, args: Sequence[Expression], source: Place
    ) -> Beside:
        """Whether one of ANY's comparisons is null. That is what keeps NOT IN from being true."""
        if len(op.values) > 1:
            return self._has_rows(outer, nodes.where(op.node, [is_null(op.holds(args))], source), source)
        count = AGGREGATES["count"]
        outer, (rows, known) = self._aggregated(outer, op.node, [count(), count(op.values[0])], source)
        return outer, any_of(
            [compare("<", known, rows), all_of([is_null(args[0]), compare(">", rows, integer(0))])]
        )

    def _has_rows(self, outer: LogicalNode, rows: LogicalNode, source: Place) -> Beside:
        outer, [count] = self._aggregated(outer, stopped_early(rows, 1), [AGGREGATES["count"]()], source)
        return outer, compare(">", count, integer(0))

    def _scalar(self, outer: LogicalNode, rows: LogicalNode, value: Expression, source: Place) -> Beside:
        if (found := _over_one_group(rows, value)) is None:
            outer, args = self._aggregated(
                outer, rows, [AGGREGATES["count"](), AGGREGATES["first"](value)], source
            )
            return outer, call(
                "only_row", Kernel(accumulators.only_row), args, buffers.storage_type(value.dtype), fails=True
            ).at(source)
        group, value = found
        outer, results = self._aggregated(outer, group.input, list(group.aggregates.values()), source)
        return outer, substitute(value, dict(zip(group.aggregates, results, strict=True)).get)

    def _aggregated(
        self, outer: LogicalNode, rows: LogicalNode, aggregates: Sequence[Expression], source: Place
    ) -> tuple[LogicalNode, list[Expression]]:
        """Beside each outer row, the aggregates of the subquery's rows for it."""
        parts = (part for each in aggregates for part in each.walk())
        lacking = [
            part for part in parts if part.column_name is not None and part.column_name not in rows.schema
        ]
        rows, copies = nodes.as_columns(rows, lacking, self.names, source)
        named = {
            self.names.for_value(each): each
            for each in replace(aggregates, dict(zip(lacking, copies, strict=True)).get)
        }

        link = linked(outer, rows, self.names, source)
        rows = link.node
        if (
            link.keys
            and not link.nulls_equal
            and self.estimates.rows(outer) * _WORTH_NARROWING < self.estimates.rows(rows)
        ):
            rows = nodes.join("semi", rows, outer, [(inner, own) for own, inner in link.keys], source)
        keys = {str(inner.column_name): inner for _, inner in link.keys}
        groups = plan.GroupBy((rows,), keys, named, maintain_order=False, source=source)
        outputs = {name: name for name in named}
        outer = nodes.join(
            "left" if keys else "inner",
            outer,
            groups,
            link.keys,
            source,
            nulls_equal=link.nulls_equal,
            right_columns=outputs,
        )
        values = nodes.columns_of(outer, named).items()
        return outer, [or_if_empty(value, named[name], rows) if keys else value for name, value in values]


def _over_one_group(node: LogicalNode, value: Expression) -> tuple[plan.GroupBy, Expression] | None:
    """If the subquery aggregates with no GROUP BY: that node, and the value in terms of its columns."""
    while isinstance(node, plan.Select | plan.Filter):
        if isinstance(node, plan.Select):
            value = substitute(value, node.columns.get)
        else:
            value = choice(node.predicate, value)
        node = node.input
    return (node, value) if isinstance(node, plan.GroupBy) and not node.keys else None
