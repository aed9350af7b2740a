"""filter-not-pushed: a filter drops most rows late, though the columns that it reads were there earlier."""

from collections.abc import Iterator
from itertools import takewhile

from morselflow.text import printable
from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import AGGREGATES, ROW_BY_ROW, Plan, has_line, is_join
from planscope.analysis.findings.wording import names
from planscope.analysis.naming import is_scan, name_of
from planscope.recording.model import Node

_MOST_KEPT = 0.5
_ONLY_MOVE_ROWS = ("equi-join", "semi-join", "anti-join", "cross-join", "range-join", "sort", "ordered-union")
_OTHERWISE = "Otherwise moving it changes the answer, and it must stay."


def filter_not_pushed(plan: Plan) -> Iterator[Fault]:
    for node in plan.of_kind("filter"):
        taken, kept, columns = node.metrics.rows_in, node.metrics.rows_out, node.traits.reads
        if not columns or any(map(plan.is_small, plan.pipes_into[node.id])):
            continue
        if any("dynamic_predicate(" in line for line in node.detail):  # The engine's own, to help a top-k.
            continue
        if taken and kept is not None and kept > _MOST_KEPT * taken:
            continue
        passed = _could_pass(plan, node, set(columns))
        steps = [step for step in passed if step.kind not in ROW_BY_ROW and not _is_plumbing(step)]
        # A Python function is no cheaper inside a scan.
        if not steps or (is_scan(steps[0]) and node.traits.python):
            continue
        obstacle = steps[0]
        drops = "" if kept is None or not taken else f"It keeps {kept:,} of {taken:,} rows. "
        why = "could not have tested" if is_scan(obstacle) else "computes"
        yield Fault(
            node,
            f"the filter on {names(columns)} runs after {name_of(obstacle)}",
            f"{drops}Its condition, {printable(' & '.join(node.detail), 160)}, "
            f"reads nothing that {name_of(obstacle)} {why}.",
            _advice(plan, obstacle, set(columns)),
            burdens=passed,
        )


def _is_plumbing(node: Node) -> bool:
    return node.kind == "multiplexer" or node.kind.startswith("zip")


def _is_not_a_fork(node: Node) -> bool:
    return node.kind != "multiplexer"


def _could_pass(plan: Plan, node: Node, columns: set[str]) -> list[Node]:
    """The nodes before the filter that hand its columns on as they are, the nearest first."""

    def origin(of: Node) -> Node | None:
        return next((each for each in plan.inputs(of) if columns <= (each.columns or {}).keys()), None)

    passed: list[Node] = []
    step = origin(node)
    while step and step.kind not in ("slice", "top-k", "bottom-k") and not _computes(step, columns):
        before = origin(step)
        is_shared = step.kind == "multiplexer" and not any(map(_is_plumbing, passed))
        if is_shared or has_line(step, "slice") or not (before or is_scan(step)):
            break
        passed.append(step)
        if step.kind.startswith("zip"):  # Its other inputs are columns computed from the same rows.
            branches = (plan.chain_before(other) for other in plan.inputs(step) if other is not before)
            passed += [each for branch in branches for each in takewhile(_is_not_a_fork, branch)]
        step = before
    return passed


def _computes(node: Node, columns: set[str]) -> bool:
    assignments = tuple(f"{name} = " for name in columns)
    if node.kind in AGGREGATES or node.detail[:1] == ["group-by"]:
        keys = next((line.removeprefix("keys: ") for line in node.detail if line.startswith("keys: ")), "")
        return not columns <= set(keys.split(", "))
    exploded = {name for line in node.detail for name in line.removeprefix("explode: ").split(", ")}
    return any(line.startswith(assignments) for line in node.detail) or (
        node.kind == "map" and bool(columns & exploded)
    )


def _is_padded(plan: Plan, join: Node, columns: set[str]) -> bool:
    """Whether the columns come from a side that an outer join fills with nulls."""
    is_left = columns <= (plan.inputs(join)[0].columns or {}).keys()
    return any(f"how: {how}" in join.detail for how in ("full", "right" if is_left else "left"))


def _advice(plan: Plan, obstacle: Node, columns: set[str]) -> str:
    move = f"Move the filter before {name_of(obstacle)}"
    if plan.is_switched_off("predicate_pushdown"):
        return "The optimizer's rule predicate_pushdown is switched off. Switch it on."
    if is_scan(obstacle):
        return (
            "A condition that can fail, such as a strict cast, is kept out of the scan. Compare the column "
            "as it is stored, or pass strict=False, which drops a bad value's row where it would have raised."
        )
    if is_join(obstacle) and _is_padded(plan, obstacle, columns):
        return (
            "If the filter drops the rows that found no match, an inner join gives the same rows and lets it "
            'through. If it keeps only those, use how="anti". Just moving it changes which rows are padded.'
        )
    if obstacle.kind in _ONLY_MOVE_ROWS and columns <= (obstacle.columns or {}).keys():
        return (
            f"{move}. The rows are the same, but a condition that can fail, such as a strict cast, "
            "then also meets any rows that the step would have dropped."
        )
    if obstacle.traits.python:
        return f"{move} if the function works row by row and leaves those columns alone. {_OTHERWISE}"
    if obstacle.family in ("window", "group-by", "sorted-group-by"):
        return f"{move} if it keeps or drops that step's groups whole. {_OTHERWISE}"
    return f"{move} if that step is meant to see only the rows that are kept. {_OTHERWISE}"
