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
_SPILLERS = ("sort", "group-by", "equi-join")
_NARROWER = "Select only the columns that are needed before it, and filter first."
_IN_PIECES = (
    "Split the rows by their keys, run the rest of the query on one piece at a time, and sink each to a file "
    "of its own. Every group is whole in one piece, and the input is read once for each."
)


def out_of_memory(plan: Plan) -> Iterator[Fault]:
    recording = plan.recording
    if recording.outcome.status not in ("killed", "incomplete") or not (blamed := _blamed(plan)):
        return
    node, evidence = blamed
    peak = max((sample.rss or 0 for sample in recording.memory), default=0)
    evidence += workload(node) + (f" The process reached {size(peak)}." if peak else "")
    if any(node in plan.fallbacks_behind(fork) for fork in plan.of_kind("multiplexer")):
        evidence += " Until it has its result, the multiplexer before it keeps all the other columns."
    ending = "the process was killed" if recording.outcome.status == "killed" else "the recording broke off"
    name = operation(node) if is_fallback(node) else name_of(node)
    advice, code = _advice(plan, node)
    yield Fault(node, f"{name} was filling memory when {ending}", evidence, advice, code, costs_time=False)


def _blamed(plan: Plan) -> tuple[Node, str] | None:
    """The node, and the grounds."""
    outcome, memory = plan.recording.outcome, plan.recording.memory
    node = plan.nodes.get(outcome.node or outcome.last_seen or "")
    if node and GROWTH in node.facts:
        return node, (
            f"The process grew by {node.facts[GROWTH]} while this node took in rows or changed its state. "
            "The engine does not say which node holds what, so the blame is inferred."
        )
    held = (memory[-1].by_node if memory and outcome.status == "killed" else None) or {}
    if max(held.values(), default=0) < _NOTABLE_BYTES:
        return None
    fullest = plan.nodes[max(held, key=held.__getitem__)]
    if causes := fullest.kind == "multiplexer" and plan.fallbacks_behind(fullest):
        return causes[0], f"At the last report, {size(held[fullest.id])} were waiting for it."
    return fullest, f"At the last report it held the most, {size(held[fullest.id])}."


def _advice(plan: Plan, node: Node) -> tuple[str, str | None]:
    spilling = plan.recording.engine.how_to_spill
    pieces = _pieces(plan, node)
    if is_fallback(node):
        advice = "It holds its whole input: see the finding in-memory-fallback."
        advice += f" A fallback cannot spill, but a rewrite's steps may. {spilling}" if spilling else ""
        return advice + (f" There is another way. {_IN_PIECES}" if pieces else ""), pieces
    if node.kind == "in-memory-sink":
        return (
            "The result itself is too large. Write it to a file as it is made, in place of collect(), and "
            "scan that. If it should not be this large, look for a join that multiplies rows.",
            'lf.sink_parquet("result.parquet")',
        )
    if node.kind == "multiplexer":
        advice = (
            "It keeps rows for a reader that comes later. Compute what is needed first, such as a mean, in a "
            "query of its own, so that the input is read twice and never held."
        )
    elif node.kind == "sort":
        advice = f"If only the first rows are wanted, top_k() holds no more than those. {_NARROWER}"
    elif is_join(node):
        advice = f"Aggregate the input that it builds on, or join wide columns later. {_NARROWER}"
    else:
        advice = _IN_PIECES if pieces else _NARROWER
    return f"{spilling} {advice}" if spilling and node.kind in _SPILLERS else advice, pieces


def _pieces(plan: Plan, node: Node) -> str | None:
    """For a node that works group by group: its input, split so that no group is."""
    inputs = plan.inputs(node)
    if len(inputs) != 1 or plan.recording.engine.name == "morselflow":  # It has no `hash`.
        return None
    text = node.subject if node.family in ("group-by", "window") else None
    if node.detail[:1] in (["group-by"], ["unique"]) and len(node.detail) > 1:
        text = node.detail[1].partition(": ")[2]
    keys = text and listed(text, inputs[0].columns or {})
    return f"[lf.filter(pl.struct({keys}).hash() % 8 == piece) for piece in range(8)]" if keys else None
