"""filter-drops-nulls: `!=`, NOT IN or another negation drops rows only because a value is null.

A comparison with null is null, and a filter keeps only the rows for which its condition is true.
"""

from collections.abc import Iterator

from planscope.analysis.findings.audited import about_step, is_sql, quoted
from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import names
from planscope.analysis.units import plural
from planscope.recording.audits import NullDrop
from planscope.recording.model import Step
from planscope.recording.operators import Filter

_TESTS = {"!=": ("!=", "!="), "not": ("negated condition", "NOT"), "not-in": ("~is_in()", "NOT IN")}
_TO_KEEP = {
    "!=": (".ne_missing(...)", "IS DISTINCT FROM"),
    "not": ("~(...).fill_null(False)", "(...) IS NOT TRUE"),
    "not-in": ("is_in(..., nulls_equal=True)", "OR {} IS NULL, with no NULL in the list"),
}
"""Each in the lazy API, and in SQL."""


@rule(needs=("audit",), on_results=True)
def filter_drops_nulls(plan: Plan) -> Iterator[Diagnostic]:
    """Each such condition. A row counts only if every other condition would have kept it."""
    for step in plan.recording.steps:
        for drop in step.null_drops:
            title = f"the filter drops {plural(drop.rows, 'row')} only because of a null"
            yield about_step(plan, step, Filter, title, _evidence(step, drop), _advice(step, drop))


def _evidence(step: Step, drop: NullDrop) -> str:
    rows, columns = plural(drop.rows, "row"), names(drop.columns)
    if drop.test == "not-in-subquery":
        return (
            f"For {rows}, {columns} is not among the subquery's values, but it or one of those is null. "
            "NOT IN is then null, and not true."
        )
    test = _TESTS[drop.test][is_sql(step)]
    return f"For {rows} that meet every other condition, the {test} on {columns} is null, and not true."


def _advice(step: Step, drop: NullDrop) -> str:
    column = drop.columns[0] if drop.columns else "x"
    if drop.test == "not-in-subquery":
        return "Write NOT EXISTS, which passes over nulls."
    keep = _TO_KEEP[drop.test][is_sql(step)].format(names([column]))
    drop_openly = (
        f"AND {names([column])} IS NOT NULL" if is_sql(step) else f"pl.col({quoted(column)}).is_not_null()"
    )
    return f"To keep these rows, write {keep}. If they are meant to go, say so with {drop_openly}."
