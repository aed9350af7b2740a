"""in-memory-fallback: a red node, which holds its whole input and works on it between two phases."""

from collections.abc import Iterator

from morselflow.text import printable
from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import Plan, is_fallback
from planscope.analysis.findings.rewrites import rewrite_of
from planscope.analysis.findings.wording import operation, workload
from planscope.recording.fallbacks import polars_streams
from planscope.recording.model import Node

_LESS_INPUT = "Filter the rows and select the columns before it, so that it has less to hold."


def in_memory_fallback(plan: Plan) -> Iterator[Fault]:
    for node in filter(is_fallback, plan.nodes.values()):
        if node.detail[:1] == ["count"]:  # Polars colours it red, but it is given no rows.
            continue
        advice, code = _advice(plan, node)
        title = f"{operation(node)} falls back to memory"
        multiplexers = plan.multiplexers_waiting_for(node)
        yield Fault(node, title, _cause(node) + workload(node), advice, code, multiplexers)


def _cause(node: Node) -> str:
    if node.reason:
        return f"It {printable(node.reason, 500)}."
    computed = f", to compute {printable('; '.join(node.detail), 300)}" if node.detail else ""
    return f"It holds its whole input{computed}."


def _advice(plan: Plan, node: Node) -> tuple[str, str | None]:
    if polars_streams(node):
        return "Polars streams this, so for Polars leave it as it is. Only morselflow holds the input.", None
    if "validate_output_schema=False" in (node.reason or ""):
        return "Give map_batches its schema=, and leave validate_output_schema on.", None
    inputs = [earlier for earlier in plan.inputs(node) if earlier.kind != "input-independent-select"]
    rewrite = rewrite_of(node, [earlier.columns or {} for earlier in inputs or plan.inputs(node)])
    if rewrite is None:
        return f"No streaming form of it is known. {_LESS_INPUT}", None
    engine = plan.recording.engine
    for method in engine.falls_back_on:
        if f".{method}(" in (rewrite.code or ""):
            lack = f"Its streaming form needs {method}(), which version {engine.version} does not stream."
            return f"{lack} {_LESS_INPUT}", None
    return f"{rewrite.idea} {rewrite.difference}", rewrite.code
