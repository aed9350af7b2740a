"""in-memory-fallback: a red node, which holds its whole input and works on it between two phases."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.validation import validation_advice
from planscope.analysis.findings.wording import operation, workload
from planscope.analysis.operators import (
    computed_by,
    is_fallback,
    is_operation,
)
from planscope.recording.model import Node
from planscope.recording.operators import Join
from planscope.recording.spelling import spelt
from plantext import printable

_LESS_INPUT = "Filter the rows and select the columns before it, so that it has less to hold."


@rule()
def in_memory_fallback(plan: Plan) -> Iterator[Diagnostic]:
    """Each red node."""
    for node in filter(is_fallback, plan.nodes.values()):
        if is_operation(node, "count"):  # Polars colours it red, but it is given no rows.
            continue
        title = f"{operation(node)} falls back to memory"
        multiplexers = plan.multiplexers_waiting_for(node)
        yield Diagnostic(
            node, title, _evidence(node) + workload(plan, node), _advice(plan, node), multiplexers
        )


def _evidence(node: Node) -> str:
    if node.reason:
        return f"It {printable(node.reason, 500)}."
    computed = "; ".join(map(spelt, computed_by(node.op).values()))
    return (
        f"It holds its whole input, to compute {printable(computed, 300)}."
        if computed
        else "It holds its whole input."
    )


def _advice(plan: Plan, node: Node) -> str:
    causes = node.fallback_causes
    if causes and all(cause.polars_streams for cause in causes):
        return "Polars streams this, so for Polars leave it as it is. Only morselflow holds the input."
    if causes and all(cause.type == "delegated" for cause in causes):
        return "This may be a gap of morselflow's alone. Record the query on Polars before you rewrite it."
    if any(cause.type == "unknown-schema" for cause in causes):
        return "Give map_batches its schema=, and leave validate_output_schema on."
    if isinstance(node.op, Join) and node.op.validation:
        return validation_advice(plan, node.op)
    return _LESS_INPUT
