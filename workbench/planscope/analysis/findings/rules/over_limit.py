"""over-limit: a node that cannot spill held more than the memory limit all by itself."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.memory import TO_A_FILE
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import culprit_name
from planscope.analysis.operators import (
    is_fallback,
)
from planscope.analysis.units import size
from planscope.recording.model import Node
from planscope.recording.operators import Sink


@rule(needs=("node-memory",), varies=True)
def over_limit(plan: Plan) -> Iterator[Diagnostic]:
    """Each node that cannot spill and whose peak is above the limit."""
    limit = plan.recording.engine.memory_limit
    for node in plan.nodes.values():
        peak = node.metrics.peak_bytes
        if limit is None or peak is None or peak <= limit or node.traits.can_spill is not False:
            continue
        evidence = f"It held up to {size(peak)} under a limit of {size(limit)}, and it cannot spill."
        evidence += f" It {node.reason}." if node.reason else ""
        yield Diagnostic(node, f"{culprit_name(node)} passes the memory limit", evidence, _advice(plan, node))


def _advice(plan: Plan, node: Node) -> str:
    if isinstance(node.op, Sink) and node.op.format == "memory":
        return TO_A_FILE
    if is_fallback(node):
        return "Rewrite the step so that it streams, or give it fewer rows and columns."
    if isinstance(node.op, Sink) or not plan.inputs(node):
        return "It holds a few batches, however long the data is. Raise the limit, or lower morsel_rows."
    return "Filter before it, and select only the columns that it needs."
