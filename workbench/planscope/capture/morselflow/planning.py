"""Planning a query while writing down what each optimizer rule does to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

from morselflow.config import current_settings
from morselflow.exceptions import ConfigError
from morselflow.logical.explain import explain
from morselflow.logical.join import Join
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.physical.plan import EquiJoin
from morselflow.query import Query
from morselflow.traversal import fold, post_order
from planscope.capture.morselflow.generated_names import generated_names
from planscope.capture.morselflow.graph import planned_nodes
from planscope.capture.morselflow.steps import WrittenQuery, file_digests
from planscope.recording.garbage import without_collections
from planscope.recording.model import CodeLine, Node, Optimization, RuleStep, Side, Step
from plantext import printable

# A plan's text is indented by depth, so it grows with the square of a long chain.
MAX_LOGICAL_NODES = 600
_MAX_LINE_LENGTH = 400


class Planned(NamedTuple):
    """A query that is ready to run, and the parts of its recording that running will not change."""

    query: Query
    optimization: Optimization
    nodes: list[Node]
    steps: list[Step]
    code: list[CodeLine]
    generated_names: list[str]
    file_digests: dict[str, str]


@without_collections()
def planned(sinks: Sequence[LogicalNode], build_sides: Mapping[str, Side]) -> Planned:
    """`build_sides` forces joins, by the ids that they have with the same rules switched on."""
    is_small = sum(1 for _ in post_order(sinks, inputs_of)) <= MAX_LOGICAL_NODES
    written = latest = _lines(sinks) if is_small else None
    disabled = current_settings().disabled_rules
    steps, seen = [], list(sinks)

    def after_rule(rule: str, roots: Sequence[LogicalNode]) -> None:
        nonlocal latest, seen
        before = latest
        if is_small and list(roots) != seen:
            latest, seen = _lines(roots), list(roots)
        steps.append(
            RuleStep(rule=rule, enabled=rule not in disabled, plan=None if latest == before else latest)
        )

    query = Query(sinks, after_rule=after_rule)
    joins = {
        node.id: physical.logical
        for physical, node in query.graph_nodes.items()
        if isinstance(physical, EquiJoin) and physical.logical.options.ordered_side is None
    }
    if others := build_sides.keys() - joins.keys():
        raise ConfigError(f"{printable(min(others))} is not a join whose build side can be forced")
    if build_sides:
        sides: dict[LogicalNode, Side] = {joins[id]: side for id, side in build_sides.items()}
        query = Query(_forced(query.logical_plan, sides), optimized=False)
    optimization = Optimization(
        written=written, steps=steps, build_sides={id: build_sides.get(id) for id in joins}
    )
    as_written = WrittenQuery(sinks)
    if any(step.source and step.source.is_sql for step in as_written.steps):
        import_module("planscope.capture.morselflow.sql_calls")  # Only now, since SQL takes a while to load.
    nodes = planned_nodes(query, as_written)
    return Planned(
        query,
        optimization,
        nodes,
        as_written.steps,
        as_written.code_of(nodes),
        generated_names(sinks),
        file_digests(as_written.steps),
    )


def _lines(roots: Sequence[LogicalNode]) -> list[str]:
    return [
        printable(line, line.index(line.lstrip()) + _MAX_LINE_LENGTH) for line in explain(roots).split("\n")
    ]


def _forced(roots: Sequence[LogicalNode], sides: Mapping[LogicalNode, Side]) -> list[LogicalNode]:
    def rebuilt(node: LogicalNode, inputs: list[LogicalNode]) -> LogicalNode:
        if isinstance(node, Join) and node in sides:
            options = replace(
                node.options, build_side="force_left" if sides[node] == "left" else "force_right"
            )
            return replace(node, inputs=tuple(inputs), options=options)
        return node.with_inputs(inputs)

    return fold(roots, inputs_of, rebuilt)
