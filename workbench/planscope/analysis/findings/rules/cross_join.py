"""cross-join: every row is paired with every other. Attaching a single row, such as a total, is fine."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import pairing
from planscope.recording.operators import Filter


@rule()
def cross_join(plan: Plan) -> Iterator[Diagnostic]:
    """Each cross join of which neither input is known to be a single row."""
    for node in plan.of_kind("cross-join"):
        inputs, sent = plan.rows_into(node), node.metrics.rows_out
        sizes = [*inputs] if inputs else [*map(plan.most_rows_from, plan.inputs(node))]
        if len(sizes) != 2 or any(rows in (0, 1) for rows in sizes):
            continue
        evidence = "It has no keys, and neither input is known to be a single row."
        if inputs and sent is not None:
            evidence = pairing(plan, sent, inputs)
        after = next(plan.chain_after(node), None)
        if after and isinstance(after.op, Filter):
            kept = after.metrics.rows_out
            evidence += "" if kept is None else f" The filter after it kept {plan.at_least}{kept:,}."
            advice = (
                "Write the filter's condition as the join's keys, if it can be put as one expression of "
                "each side being equal. The rows are then the same, though their order may not be."
            )
        else:
            advice = (
                "If the two tables are related, join them on the columns that relate them, which gives fewer "
                "rows. If every pair is wanted, filter or aggregate each side first."
            )
        affected = plan.given_more_than(max(inputs), node) if inputs else []
        yield Diagnostic(node, "the cross join pairs every row with every other", evidence, advice, affected)
