"""full-sort: every row is held and sorted, where few are used, the order is lost, or there are very many."""

import re
from collections.abc import Iterator

from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import MANY_ROWS, PROJECTIONS, Plan, has_line
from planscope.analysis.findings.wording import workload
from planscope.analysis.naming import name_of
from planscope.recording.model import Node

_LARGE_RESULT = 10 * MANY_ROWS
_ROWS_SORTED_PER_ROW_USED = 10
_ANY_ORDER = re.compile(r"keys: .*|.+ = (len\(\)|.+\.(sum|min|max|mean|count|len|n_unique|std|var)\(\))")


def full_sort(plan: Plan) -> Iterator[Fault]:
    for node in plan.of_kind("sort"):
        if any(map(plan.is_small, plan.pipes_into[node.id])):
            continue
        step, rows = plan.next_step(node), node.metrics.rows_in
        if cut := _slice_after(plan, node):
            used = cut.metrics.rows_out
            yield Fault(
                node,
                f"{name_of(node)} orders every row for a slice",
                ("A slice follows it." if used is None else f"The slice after it keeps {used:,}.")
                + workload(node),
                "Put head() straight after the sort, or use top_k(), so that only the best rows are held. "
                "In place of tail(), sort the other way, with nulls_last flipped, take head() and reverse(): "
                "among rows that tie, others may then be chosen.",
            )
        elif step and _ignores_order(step):
            yield Fault(
                node,
                f"{name_of(node)} makes an order that is then lost",
                f"Its rows go to {name_of(step)}, which neither needs nor keeps their order."
                + workload(node),
                "Leave this sort out. If the result must be in order, sort at the end. "
                "A sum of floats may change in its last digits.",
            )
        elif step and not plan.consumers(step) and _rows_to_sort(plan, node) >= _LARGE_RESULT:
            yield Fault(
                node,
                f"{name_of(node)} holds the whole result",
                "Nothing can leave it until every row has arrived."
                + (workload(node) if rows else f" Its source has {_rows_to_sort(plan, node):,} rows."),
                "If only the first rows are looked at, add head(), and only those are held. If the order "
                "does not matter, leave the sort out. If all rows are needed in order, this is its price.",
            )


def _slice_after(plan: Plan, sort: Node) -> Node | None:
    between = PROJECTIONS | {"with-row-index", "reverse"}
    cut = next((node for node in plan.chain_after(sort) if node.kind not in between), None)
    if cut is None or cut.kind != "slice":
        return None
    rows, used = sort.metrics.rows_in, cut.metrics.rows_out
    if rows is None or used is None:
        return cut if has_line(cut, "length") else None
    return cut if rows >= _ROWS_SORTED_PER_ROW_USED * used else None


def _ignores_order(node: Node) -> bool:
    if node.kind in ("group-by", "reduce"):
        return bool(node.detail) and all(map(_ANY_ORDER.fullmatch, node.detail))
    return node.kind == "equi-join" and bool(node.detail) and not has_line(node, "maintain_order")


def _rows_to_sort(plan: Plan, sort: Node) -> int:
    """As counted, or else as the source has them if nothing on the way can drop any."""
    if plan.has_run:
        return sort.metrics.rows_in or 0
    _, *earlier = plan.chain_before(sort)
    if not earlier or any(node.kind not in PROJECTIONS for node in earlier[:-1]):
        return 0
    return 0 if has_line(earlier[-1], "filter", "slice") else plan.most_rows_from(sort) or 0
