"""out-of-memory: the process was killed, or its recording breaks off, while one node was filling memory."""

from collections.abc import Iterator

from planscope.analysis.figures import size
from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import Plan, is_fallback, is_join
from planscope.analysis.findings.rewrites.writing import listed
from planscope.analysis.findings.wording import operation, workload
from planscope.analysis.naming import name_of
from planscope.recording.model import GROWTH, Node

_NOTABLE_BYTES = 20 * 10**6
_NARROWER = "Select only the columns that are needed before it, and filter first."
_SPILLERS = ("sort", "group-by", "equi-join")


def out_of_memory(plan: Plan) -> Iterator[Fault]:
    recording, outcome = plan.recording, plan.recording.outcome
    node = plan.nodes.get(outcome.node or outcome.last_seen or "")
    if node is None or outcome.status not in ("killed", "incomplete"):
        return
    if GROWTH in node.facts:
        evidence = (
            f"The process grew by {node.facts[GROWTH]} while this node took in rows or changed its state. "
            "The engine does not say which node holds what, so the blame is inferred."
        )
    elif (node.metrics.peak_bytes or 0) >= _NOTABLE_BYTES and outcome.status == "killed":
        evidence = "Of the nodes at work in the last report, it held the most."
    else:
        return
    peak = max((sample.rss or 0 for sample in recording.memory), default=0)
    evidence += workload(node) + (f" The process reached {size(peak)}." if peak else "")
    if any(node in plan.fallbacks_behind(fork) for fork in plan.of_kind("multiplexer")):
        evidence += " Until it has its result, the multiplexer before it keeps all the other columns."
    ending = "the process was killed" if outcome.status == "killed" else "the recording broke off"
    name = operation(node) if is_fallback(node) else name_of(node)
    advice, code = _advice(plan, node)
    if spilling := recording.engine.how_to_spill:
        if node.kind in _SPILLERS:
            advice = f"{spilling} {advice}"
        elif is_fallback(node):
            advice += f" A fallback cannot spill, but a rewrite's steps may. {spilling}"
    yield Fault(node, f"{name} was filling memory when {ending}", evidence, advice, code, costs_time=False)


def _advice(plan: Plan, node: Node) -> tuple[str, str | None]:
    if is_fallback(node):
        return "It holds its whole input: see the finding in-memory-fallback.", None
    if node.kind == "in-memory-sink":
        return (
            "The result itself is too large. Write it to a file as it is made, in place of collect(), and "
            "scan that. If it should not be this large, look for a join that multiplies rows.",
            'lf.sink_parquet("result.parquet")',
        )
    if node.kind == "multiplexer":
        return (
            "It keeps rows for a reader that comes later. Compute what is needed first, such as a mean, in a "
            "query of its own, so that the input is read twice and never held.",
            None,
        )
    if node.kind == "sort":
        return f"If only the first rows are wanted, top_k() holds no more than those. {_NARROWER}", None
    if is_join(node):
        return (
            f"Aggregate the input that it builds on, or join wide columns later. {_NARROWER}",
            None,
        )
    inputs = plan.inputs(node)
    if node.family in ("group-by", "window") and len(inputs) == 1 and node.subject:
        keys = listed(node.subject, inputs[0].columns or {})
        return (
            "Split the rows by their keys, run the rest of the query on one piece at a time, and sink each "
            "to a file of its own. Every group is whole in one piece, and the input is read once for each.",
            keys and f"[lf.filter(pl.struct({keys}).hash() % 8 == piece) for piece in range(8)]",
        )
    return _NARROWER, None
