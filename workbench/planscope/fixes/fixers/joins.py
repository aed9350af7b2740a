"""Fixes for joins: the side that is held, and a range that is tested after the keys."""

from planscope.analysis.findings.joins import most_rows_to_come, share_an_input, side_to_build_on
from planscope.fixes.fixers.filters import conditions_of, own_columns
from planscope.fixes.python.chains import Call
from planscope.fixes.python.properties import are_names, column_names
from planscope.fixes.python.terms import Term
from planscope.fixes.site import Remedy, Site
from planscope.recording.spelling import quoted

_LOPSIDED = 3


def join_keys(join: Call) -> list[Term] | None:
    """The left side's keys and the right's, each as one term."""
    keys = [join.term(name) or join.term("on") for name in ("left_on", "right_on")]
    return None if join.hides_options or None in keys else [each for each in keys if each]


def smaller_build_side(site: Site) -> Remedy | None:
    """Tell the join to hold its smaller input."""
    join, side = site.call, side_to_build_on(site.plan, site.node)
    if join.method != "join" or side is None or join.option("build_side") == f"force_{side}":
        return None
    if any(_is_larger(side, plan.rows_into(node)) for plan, node in site.elsewhere):
        return None
    editor, promise = site.editor, None
    streamed = "left" if side == "right" else "right"
    if (order := join.option("maintain_order")) not in (None, "none", streamed):
        if "maintain_order" not in join.option_names:
            return None
        editor.drop_option(join, "maintain_order")
        promise = "They no longer come in the order that maintain_order asked for."
    idea = f"Build on the {side} input, which is the smaller. The other then streams."
    if share_an_input(site.plan, site.node):
        other = join.argument("other")
        if side == "left" or other is None:
            editor.insert_before(join, "lazy()", "collect()", "lazy()")
        else:
            editor.replace(other, f"{editor.operand(other)}.lazy().collect().lazy()")
        if not site.is_only_use or not site.is_repeatable:
            return None
        idea += " It is collected first, since both inputs come from the same rows, which would have to wait."
    if promise is None or join.argument("build_side"):
        editor.set_option(join, "build_side", f'"force_{side}"')
    return Remedy(idea) if order == streamed else site.reordering(idea, broken_promise=promise)


def known_small_side(site: Site) -> Remedy | None:
    """For a join that a killed run had yet to make: if one input is bound to be small, build on it."""
    plan, join = site.plan, site.call
    inputs = plan.inputs(site.node)
    if join.method != "join" or join.option_names & {"build_side", "maintain_order"} or len(inputs) != 2:
        return None
    if share_an_input(plan, site.node) or site.elsewhere:
        return None
    for side, small, large in (("right", inputs[1], inputs[0]), ("left", inputs[0], inputs[1])):
        bound = most_rows_to_come(plan, small) or plan.most_rows_from(small)
        seen = max(each.metrics.rows_out or 0 for each in (large, *plan.upstream(large)))
        if bound is not None and _LOPSIDED * bound <= seen:
            site.editor.set_option(join, "build_side", f'"force_{side}"')
            return site.reordering(f"Build on the {side} input, which is the smaller.")
    return None


def _is_larger(side: str, rows: list[int] | None) -> bool:
    return rows is not None and len(rows) == 2 and rows[side == "right"] > rows[side == "left"]


def range_as_key(site: Site) -> Remedy | None:
    """For a join whose pairs are then filtered on a range: join only those that are near each other."""
    join = site.call
    if join.method != "join" or join.option("how", "inner") not in ("inner", "left") or not site.is_only_use:
        return None
    keys, conditions = join_keys(join), conditions_of(join.following())
    if not keys or not conditions or not all(map(are_names, keys)):
        return None
    if join.option_names - {
        "other",
        "on",
        "how",
        "left_on",
        "right_on",
        "suffix",
        "nulls_equal",
        "build_side",
    }:
        return None
    bounds = [bound for each in conditions for bound in _bounds(each)]
    for port, side in enumerate(("left", "right")):
        points, ends = own_columns(site, site.node, port), own_columns(site, site.node, 1 - port)
        for start, point in bounds:
            end = next((high for low, high in bounds if low == point and high in ends), None)
            if point in points and start in ends and end:
                editor = site.editor
                editor.rename(join, "pipe", editor.helper("join_within"))
                editor.set_option(join, "point", quoted(point))
                editor.set_option(join, "between", f"({quoted(start)}, {quoted(end)})")
                if side == "right":
                    editor.set_option(join, "points_on", '"right"')
                idea = "Cut the values into buckets, and join on the bucket too, to make fewer pairs."
                return site.reordering(idea)
    return None


def _bounds(condition: Term) -> list[tuple[str, str]]:
    """Pairs of columns of which the condition says that the first is no larger than the second."""
    is_between = condition.function == "is_between"
    operands = (
        condition.args[:3] if is_between else [each for each in condition.args if each.function == "col"]
    )
    match condition.function, column_names(operands):
        case "is_between", [point, start, end]:
            return [(start, point), (point, end)]
        case "<" | "<=" | "lt" | "le", [low, high] if len(operands) == 2:
            return [(low, high)]
        case ">" | ">=" | "gt" | "ge", [high, low] if len(operands) == 2:
            return [(low, high)]
    return []
