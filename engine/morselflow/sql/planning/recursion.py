"""WITH RECURSIVE. The parts of the step that do not change from round to round run once, outside it."""

from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.logical.recursion import Given, Recursion
from morselflow.optimizer.projection_pushdown import projection_pushdown
from morselflow.sql.planning.nodes import Place, with_guards
from morselflow.traversal import post_order


def recursion(
    label: str, first: LogicalNode, last_round: Given, step: LogicalNode, source: Place, *, distinct: bool
) -> LogicalNode:
    [step] = projection_pushdown([step])
    repeated: dict[LogicalNode, LogicalNode] = {last_round: last_round}
    given: dict[LogicalNode, Given] = {}

    def within_step(node: LogicalNode) -> LogicalNode:
        return repeated.get(node) or given.setdefault(
            node, Given((), len(given) + 1, node.schema, source=node.source)
        )

    for node in post_order([step], inputs_of):
        if any(child in repeated for child in node.inputs):
            repeated[node] = with_guards(node.with_inputs([*map(within_step, node.inputs)]))
    step = within_step(step)
    return Recursion((first, *given), label, step, distinct, source=source)
