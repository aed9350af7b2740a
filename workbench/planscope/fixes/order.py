"""Whether another order of a step's rows could change the values that later steps compute."""

from planscope.analysis.findings.plan import Plan
from planscope.analysis.operators import computed_by, is_operation, is_row_by_row
from planscope.recording.expressions import Call, Choice, Column, Expression, Literal, Over, Values, walk
from planscope.recording.model import Node, Step
from planscope.recording.operators import Aggregate, Join, Project, Scan, Sink, Sort, Window

_REDUCTIONS = {
    *(
        "sum",
        "min",
        "max",
        "mean",
        "count",
        "len",
        "n_unique",
        "std",
        "var",
        "median",
        "quantile",
        "any",
        "all",
    ),
    "null_count",
}
_OTHERS = {
    *("abs", "cast", "fill_nan", "is_null", "is_not_null", "when", "then", "otherwise", "round", "filter"),
    *("is_in", "is_between", "is_unique", "is_duplicated", "drop_nulls", "log", "sqrt"),
}
_SLICES = ("head", "limit", "slice", "tail", "first", "last")
_REORDERING = ("sort", "group_by")


def readers_of_order(plan: Plan, node: Node, *, past_sorts: bool) -> list[Node]:
    """The later nodes whose values may depend on the order in which this one sends its rows.

    A sort passes that order on only among rows that tie, which matters if it had been promised.
    """

    def is_own(each: Node) -> bool:
        return each.id == node.id or (bool(each.steps) and set(each.steps) <= set(node.steps))

    def passes_order_on(each: Node) -> bool:
        if isinstance(each.op, Aggregate):
            return bool(each.op.maintain_order)
        return past_sorts or not isinstance(each.op, Sort)

    def follows(sender: Node) -> bool:
        return is_own(sender) or passes_order_on(sender)

    later = plan.downstream(node, lambda pipe: follows(plan.nodes[pipe.sender]))
    return [each for each in later if not is_own(each) and not _ignores_order(each, past_sorts)]


def hidden_slice(plan: Plan, node: Node) -> Step | None:
    """A later `head` or the like that has no node. Polars moves one into a red node, and does not show it."""
    shown = {id for each in plan.nodes.values() for id in each.steps}
    reached = set(node.steps)
    for step in plan.recording.steps:  # Each comes after its inputs.
        if reached.isdisjoint(step.inputs) or (step.method in _REORDERING and step.id not in node.steps):
            continue
        if step.method in _SLICES and step.id not in shown:
            return step
        reached.add(step.id)
    return None


def is_repeatable(node: Node) -> bool:
    """Whether it makes the same rows each time that it is given the same rows, in whatever order."""
    return not node.traits.python and (isinstance(node.op, Scan) or _ignores_order(node, ties_count=True))


def _ignores_order(node: Node, ties_count: bool) -> bool:
    match op := node.op:
        case Sort():
            return not (ties_count and op.slice)
        case Aggregate():
            return op.time_windows is None and all(map(_reduces_in_any_order, op.aggregates.values()))
        case Window() | Project(is_elementwise=False):
            computed = computed_by(op).values()
            return bool(computed) and all(map(_takes_any_order, computed))
        case Join():
            return op.how != "asof"
        case Sink():
            return True
    only_moves_rows = is_operation(node, "multiplexer", "zip", "union", "explode", "unpivot", "count")
    return only_moves_rows or is_row_by_row(node) or node.kind == "map"


def _reduces_in_any_order(expression: Expression) -> bool:
    reduces = any(isinstance(part, Call) and part.function in _REDUCTIONS for part in walk([expression]))
    return reduces and _takes_any_order(expression)


def _takes_any_order(expression: Expression) -> bool:
    return all(map(_is_free_of_order, walk([expression])))


def _is_free_of_order(part: Expression) -> bool:
    match part:
        case Call(function="rank", options=options):
            return options is not None and options.get("method") != Choice(value="ordinal")
        case Call():
            is_known = part.function in _REDUCTIONS | _OTHERS or part.function.startswith("dt.")
            return is_known or part.form in ("operator", "list")
    return isinstance(part, Column | Literal | Choice | Values | Over)
