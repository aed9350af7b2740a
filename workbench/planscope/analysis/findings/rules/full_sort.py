"""full-sort: every row is held and sorted, where few are used, the order is lost, or there are very many."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import MANY_ROWS, Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import workload
from planscope.analysis.naming import name_of
from planscope.analysis.operators import (
    is_operation,
    is_projection,
    slice_of,
)
from planscope.recording.expressions import Call, Expression
from planscope.recording.model import Node
from planscope.recording.operators import Aggregate, Join, Scan

_LARGE_RESULT = 10 * MANY_ROWS
_ROWS_SORTED_PER_ROW_USED = 10
_ANY_ORDER = frozenset({"sum", "min", "max", "mean", "count", "len", "n_unique", "std", "var"})


@rule()
def full_sort(plan: Plan) -> Iterator[Diagnostic]:
    """Each sort of many rows for a slice or `unique`, whose order is lost, or that holds a large result."""
    for node in plan.of_kind("sort"):
        if any(map(plan.is_small, plan.pipes_into[node.id])):
            continue
        following, rows = plan.next_operation(node), node.metrics.rows_in
        if cut := _slice_after(plan, node):
            used = cut.metrics.rows_out
            yield Diagnostic(
                node,
                f"{name_of(node)} orders every row for a slice",
                (
                    "A slice follows it."
                    if used is None
                    else f"The slice after it keeps {plan.at_least}{used:,}."
                )
                + workload(plan, node),
                "Put head() straight after the sort, or use top_k(), so that only the best rows are held. "
                "In place of tail(), sort the other way, with nulls_last flipped, take head() and reverse(): "
                "among rows that tie, others may then be chosen.",
            )
        elif following and ignores_order(following):
            yield Diagnostic(
                node,
                f"{name_of(node)} makes an order that is then lost",
                f"Its rows go to {name_of(following)}, which neither needs nor keeps their order."
                + workload(plan, node),
                "Leave this sort out. If the result must be in order, sort at the end. "
                "A sum of floats may change in its last digits.",
            )
        elif _is_for_unique(plan, node):
            yield Diagnostic(
                node,
                f"{name_of(node)} orders every row to keep one for each key",
                "Its rows go to unique(), which drops all but one of each key." + workload(plan, node),
                "Group by the keys and take max_by() or min_by(), so that only each key's best row is held.",
            )
        elif following and not plan.consumers(following) and _rows_to_sort(plan, node) >= _LARGE_RESULT:
            yield Diagnostic(
                node,
                f"{name_of(node)} holds the whole result",
                "Nothing can leave it until every row has arrived."
                + (workload(plan, node) if rows else f" Its source has {_rows_to_sort(plan, node):,} rows."),
                "If only the first rows are looked at, add head(), and only those are held. If the order "
                "does not matter, leave the sort out. If all rows are needed in order, this is its price.",
            )


def _slice_after(plan: Plan, sort: Node) -> Node | None:
    cut = next((node for node in plan.chain_after(sort) if not _keeps_every_row(node)), None)
    if cut is None or not is_operation(cut, "slice"):
        return None
    rows, used = sort.metrics.rows_in, cut.metrics.rows_out
    if rows is None or used is None:
        kept = slice_of(cut.op)
        return cut if kept and kept.length is not None else None
    return cut if rows >= _ROWS_SORTED_PER_ROW_USED * used else None


def _is_for_unique(plan: Plan, sort: Node) -> bool:
    steps = plan.recording.steps
    own = {step.id for step in steps if step.id in sort.steps and step.method == "sort"}
    return [step.method for step in steps if not own.isdisjoint(step.inputs)] == ["unique"]


def _keeps_every_row(node: Node) -> bool:
    return is_projection(node) or node.kind in ("with-row-index", "reverse")


def ignores_order(node: Node) -> bool:
    """Whether it is a group-by or a join that neither needs nor keeps the order of its rows."""
    match node.op:
        case Aggregate(keys=keys, aggregates=aggregates) if node.kind in ("group-by", "reduce"):
            is_known = bool(keys or aggregates)
            return is_known and not node.op.maintain_order and all(map(_takes_any_order, aggregates.values()))
        case Join(keys=pairs) if node.kind == "equi-join":
            return bool(pairs) and not node.op.maintain_order
    return False


def _takes_any_order(aggregate: Expression) -> bool:
    return isinstance(aggregate, Call) and aggregate.function in _ANY_ORDER


def _rows_to_sort(plan: Plan, sort: Node) -> int:
    """As counted, or else as the source has them if nothing on the way can drop any."""
    if plan.has_run:
        return sort.metrics.rows_in or 0
    _, *earlier = plan.chain_before(sort)
    if not earlier or not all(map(is_projection, earlier[:-1])):
        return 0
    source = earlier[-1].op
    if isinstance(source, Scan) and (source.filters or source.slice):
        return 0
    return plan.most_rows_from(sort) or 0
