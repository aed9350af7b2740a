"""Fixes for `rank`, `median` and `quantile`, which a sort can do the work of."""

import ast
from typing import NamedTuple

from planscope.fixes.fixers.expressions import calls_computed_by
from planscope.fixes.python.chains import Call
from planscope.fixes.python.properties import (
    across_rows,
    column_names,
    is_elementwise,
    is_one_column,
    only_name,
    output_name,
)
from planscope.fixes.python.terms import Term, term_of
from planscope.fixes.site import Remedy, Site
from planscope.recording.spelling import quoted


class _Only(NamedTuple):
    """The one part of a step that looks at other rows."""

    call: Call
    operand: Term
    written: ast.expr
    """The code in the step that stands for it: the call itself, or a variable."""
    name: str | None
    """Of its column, if it is a whole argument of the step."""
    is_named: bool
    """Whether the step gives it that name, so that its own does not matter."""


def _only_call(site: Site, *methods: str) -> _Only | None:
    step = site.call
    parts = list(across_rows(step.terms()))
    if step.hides_options or len(parts) != 1 or parts[0].function not in methods:
        return None
    if any(each.function.startswith("name.") for term in step.terms() for each in term.walk()):
        return None
    [term] = parts
    if not any(each.node is term.node for each in calls_computed_by(site)) or not is_one_column(term.args[0]):
        return None
    assert isinstance(term.node, ast.Call)
    if not isinstance(term.node.func, ast.Attribute) or term.args[0].node is term.node:
        return None
    call = Call(step.project, term.node)
    arguments = [(None, each) for each in step.node.args] + [
        (each.arg, each.value) for each in step.node.keywords
    ]
    for keyword, argument in arguments:
        whole = term_of(step.project, argument)
        is_aliased = whole.function == "alias" and whole.args[0].node is term.node
        if whole.node is term.node or is_aliased:
            name = keyword or output_name(whole)
            written = term.node if term.node in ast.walk(argument) else argument
            is_named = keyword is not None or (is_aliased and written is term.node)
            return _Only(call, term.args[0], written, name, is_named) if name else None
    is_in_the_step = term.node in ast.walk(step.node) and step.file.scope_of(term.node) is step.file.scope_of(
        step.node
    )
    return _Only(call, term.args[0], term.node, None, False) if is_in_the_step else None


def _operand_code(site: Site, only: _Only) -> str | None:
    """Code for the operand that is valid where the step stands."""
    if only.written is only.call.node:
        return site.editor.operand(only.call.attribute.value)
    names = column_names([only.operand])
    return f"{site.editor.pl}.col({quoted(names[0])})" if names else None


def rank_by_sorting(site: Site) -> Remedy | None:
    """Sort by the operand and number the rows. If only the best few are then kept, sort only those."""
    step = site.call
    only = _only_call(site, "rank") if step.method in ("with_columns", "select") else None
    if only is None or not (x := _operand_code(site, only)):
        return None
    method, descending = only.call.option("method", "average"), only.call.option("descending", False)
    own_name = only.name or output_name(only.operand)
    if not isinstance(descending, bool) or own_name is None:
        return None
    editor, pl = site.editor, site.editor.pl
    place = site.new_column("_place")
    ranks = {"ordinal": f"{pl}.col({place})", "dense": f"{x}.rle_id() + 1"}
    if site.streams("over"):
        for name, function in (("average", "mean"), ("min", "min"), ("max", "max")):
            ranks[name] = f"{pl}.col({place}).{function}().over({x})"
    columns = [each for term in step.terms() for each in term.walk() if each.function in ("col", "selector")]
    if method not in ranks or any(
        each.function == "selector" or "*" in str(each.args[0].value) for each in columns
    ):
        return None

    direction = "descending=True, " if descending else ""
    before = [f"sort({x}, {direction}nulls_last=True, maintain_order=True)"]
    best = _ranks_kept(step, only.name) if method == "ordinal" else None
    before += [f"head({best})"] if best else []
    before += [f"with_row_index({place}, offset=1)"] if method != "dense" else []
    editor.insert_before(step, *before)
    alias = "" if only.is_named else f".alias({quoted(own_name)})"
    editor.replace(only.written, f"{pl}.when({x}.is_not_null()).then({ranks[str(method)]}){alias}")
    if method != "dense" and step.method == "with_columns":
        editor.insert_after(step, f"drop({place})")

    idea = f"Sort, keep the best {best:,} rows, and number those." if best else "Sort, and number the rows."
    if best and _is_sorted_by(step, only.name):
        return Remedy(idea)
    return site.reordering(idea, broken_promise="The rows come out sorted by rank.")


def _ranks_kept(step: Call, name: str | None) -> int | None:
    """N, if the next step is a filter that keeps no rank above N."""
    following = step.following()
    if following is None or following.method != "filter" or following.node.keywords:
        return None
    conditions = following.positional()
    if not all(map(is_elementwise, conditions)):
        return None
    for condition in conditions:
        if condition.function in ("<", "<=", "==") and condition.args[0].function == "col":
            limit = condition.args[1].value
            if column_names(condition.args[:1]) == [name] and type(limit) is int and limit > 1:
                return limit - 1 if condition.function == "<" else limit
    return None


def _is_sorted_by(step: Call, name: str | None) -> bool:
    """No two rows have the same ordinal rank, so a sort by it leaves nothing of the earlier order."""
    sort = next((each for each in step.later() if each.method != "filter"), None)
    filters = [each for each in step.later() if each.method == "filter"]
    if (
        sort is None
        or sort.method != "sort"
        or not all(is_elementwise(t) for each in filters for t in each.terms())
    ):
        return False
    return name in (column_names(sort.positional()) or [])


def quantile_by_sorting(site: Site) -> Remedy | None:
    """For a `select` of nothing else: sort the column, and pick by position."""
    step = site.call
    only = _only_call(site, "median", "quantile") if step.method == "select" else None
    if only is None or only.name is None or len(step.terms()) != 1 or not site.is_only_use:
        return None
    if not site.has_type(only_name([only.operand]), "Float64", "Int", "UInt") or not (
        x := _operand_code(site, only)
    ):
        return None
    pl, name = site.editor.pl, quoted(only.name)
    below, above = site.new_column("_below"), site.new_column("_above")
    place, last = f"{pl}.col({below})", f"({pl}.col({below}) + {pl}.col({above}))"
    match only.call.method, only.call.option("quantile"), only.call.option("interpolation"):
        case "median", _, _:
            wanted = f"(2 * {place}.cast({pl}.Int64) - {last}).abs() <= 1"
        case _, int() | float() as share, "lower" | "higher" as way:
            wanted = f"{place} == ({last} * {share}).{'floor' if way == 'lower' else 'ceil'}()"
        case _:
            return None
    site.editor.replace_call(
        step,
        f"select({x}.alias({name}))",
        "drop_nulls()",
        f"sort({name})",
        f"with_row_index({below})",
        f"sort({below}, descending=True)",
        f"with_row_index({above})",
        f"filter({wanted})",
        f"select({pl}.col({name}).mean())",
    )
    return Remedy("Sort the column and pick by position.").noting("A median may change in its last digit.")
