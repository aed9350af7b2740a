"""spill: a node's data did not fit the memory limit, so it went to disk and came back."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.naming import name_of
from planscope.analysis.operators import (
    is_operation,
)
from planscope.analysis.units import plural, size
from planscope.recording.model import Node
from planscope.recording.operators import Join, Sort


@rule(needs=("spilling",), varies=True)
def spill(plan: Plan) -> Iterator[Diagnostic]:
    """Each node that wrote to disk."""
    limit = plan.recording.engine.memory_limit
    for node in plan.nodes.values():
        if not (written := node.metrics.spilled_bytes):
            continue
        read = node.metrics.read_back_bytes
        evidence = f"It wrote {plan.at_least}{size(written)} to disk"
        evidence += "" if read is None else f" and read {size(read)} back"
        evidence += "." if limit is None else f", under a memory limit of {size(limit)}."
        if runs := node.quantities.sorted_runs:
            evidence += f" It worked on {plural(runs, 'sorted run')}."
        if partitions := node.quantities.partitions:
            evidence += f" It worked on {plural(partitions, 'partition')}."
        if limit is not None and (stuck := _largest_that_cannot_spill(plan, limit)):
            evidence += (
                f" Up to {size(stuck.metrics.peak_bytes)} was in {name_of(stuck)}, which cannot spill."
            )
        advice = (
            f"Spilling costs only time. If there is memory to spare, raise memory_limit. {_otherwise(node)}"
        )
        yield Diagnostic(node, f"{name_of(node)} spills {plan.at_least}{size(written)}", evidence, advice)


def _largest_that_cannot_spill(plan: Plan, limit: int) -> Node | None:
    stuck = [node for node in plan.nodes.values() if node.traits.can_spill is False]
    fullest = max(stuck, key=lambda node: node.metrics.peak_bytes or 0, default=None)
    return fullest if fullest and (fullest.metrics.peak_bytes or 0) > limit / 2 else None


def _otherwise(node: Node) -> str:
    if isinstance(node.op, Sort):
        return "Otherwise sort fewer rows or columns, or use top_k() if only the first rows are wanted."
    if is_operation(node, "multiplexer"):
        return "Otherwise compute the part that is needed first in a query of its own, so that no rows wait."
    if isinstance(node.op, Join):
        return "Otherwise filter or aggregate its smaller input first, or join wide columns on later."
    return "Otherwise filter before it, or use shorter keys, such as an id in place of a text."
