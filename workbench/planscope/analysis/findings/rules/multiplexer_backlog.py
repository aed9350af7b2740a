"""multiplexer-backlog: one consumer of a stream reads it in a later phase, so its rows are kept till then."""

from collections import Counter
from collections.abc import Iterator

from planscope.analysis.figures import size
from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import MANY_BYTES, MANY_ROWS, Plan
from planscope.analysis.naming import name_of
from planscope.recording.model import Node

# Keeping what is left after a selective join or an aggregate is the very point of sharing it.
_SHARE_OF_LARGEST_SOURCE = 0.25


def multiplexer_backlog(plan: Plan) -> Iterator[Fault]:
    sources = [node for node in plan.nodes.values() if not plan.inputs(node)]
    largest = max((node.metrics.rows_out or 0 for node in sources), default=0)
    for node in plan.of_kind("multiplexer"):
        rows, late = _largest_backlog(plan, node)
        peak = node.metrics.peak_bytes or 0
        is_large = rows >= max(MANY_ROWS, _SHARE_OF_LARGEST_SOURCE * largest) or peak >= MANY_BYTES
        if not is_large or plan.fallbacks_behind(node):  # There the red node is the cause, and is reported.
            continue
        evidence = [f"{rows:,} rows waited from one phase to another for {name_of(late)}."] if late else []
        evidence += [f"It held up to {size(peak)}."] if peak else []
        yield Fault(
            node,
            f"the multiplexer keeps {f'{rows:,} rows' if rows else size(peak)} for a later reader",
            " ".join(evidence),
            "Compute the part that is needed first, such as a mean, in a query of its own, and join it on or "
            "pass it in as a value. The input is then read twice and never held, which pays if it is cheap "
            "to read. The result is the same as long as the input does not change in between.",
        )


def _largest_backlog(plan: Plan, node: Node) -> tuple[int, Node | None]:
    """The most rows that had arrived at a phase's end and that one consumer was yet to take, and which."""
    moved: Counter[str] = Counter()
    most, late = 0, None
    for phase in plan.recording.phases:
        moved.update({id: flow.rows or 0 for id, flow in phase.flows.items()})
        arrived = sum(moved[pipe.id] for pipe in plan.pipes_into[node.id])
        for pipe in plan.pipes_from[node.id]:
            if phase.ports[pipe.id].recv != "done" and arrived - moved[pipe.id] > most:
                most, late = arrived - moved[pipe.id], pipe
    if late is None:
        return 0, None
    reader = plan.nodes[late.receiver]
    return most, (plan.next_step(reader) or reader) if reader.kind == "select" else reader
