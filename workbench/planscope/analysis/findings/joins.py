"""Which input a join should hold."""

from planscope.analysis.findings.plan import Plan
from planscope.analysis.operators import is_row_by_row
from planscope.recording.model import Node
from planscope.recording.operators import Scan, Side

_SIDES: tuple[Side, Side] = ("left", "right")
_LOPSIDED = 3


def side_to_build_on(plan: Plan, join: Node) -> Side | None:
    """The input that has given far fewer rows than the other, unless it is known to have many to come."""
    rows = plan.rows_into(join) or join.quantities.rows_sampled
    if join.kind != "equi-join" or not rows or max(rows) < _LOPSIDED * max(1, min(rows)):
        return None
    port = rows.index(min(rows))
    if plan.is_cut_short and (known := most_rows_to_come(plan, plan.inputs(join)[port])):
        is_finished = join.quantities.build_side == _SIDES[port]
        return _SIDES[port] if is_finished or _LOPSIDED * known <= max(rows) else None
    return _SIDES[port]


def most_rows_to_come(plan: Plan, node: Node) -> int | None:
    """A bound on all that the node will send, if it only passes on rows of one table."""
    source = next((each for each in plan.chain_before(node) if not _adds_no_rows(each)), node)
    if not isinstance(source.op, Scan):
        return None
    stored = source.quantities.file_rows or (source.traits.table.rows if source.traits.table else None)
    kept = source.op.slice.length if source.op.slice else None
    return stored if stored is None or kept is None else min(stored, kept)


def _adds_no_rows(node: Node) -> bool:
    return is_row_by_row(node) or node.kind in ("sort", "multiplexer", "with-row-index")


def share_an_input(plan: Plan, join: Node) -> bool:
    """Whether both of its inputs come from the same rows."""
    left, right = ({node.id for node in (each, *plan.upstream(each))} for each in plan.inputs(join))
    return not left.isdisjoint(right)
