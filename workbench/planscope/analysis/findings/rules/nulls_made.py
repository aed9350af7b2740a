"""nulls-made: a lenient cast or parse turns values into nulls, which sums and joins then pass over.

So does an outer join whose keys are spelt in two ways.
"""

from collections.abc import Iterator

from planscope.analysis.findings.audited import about_step, audited_joins, how_to_clean_keys, is_sql, quoted
from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import names
from planscope.analysis.join_wording import near_miss_sentence, part_of
from planscope.analysis.units import plural
from planscope.recording.audits import Conversion
from planscope.recording.model import Step
from planscope.recording.operators import Join, Project


@rule(needs=("audit",), on_results=True)
def nulls_made(plan: Plan) -> Iterator[Diagnostic]:
    """Blank text is no value, and nulls that a later step looks for are expected."""
    for step in plan.recording.steps:
        if failed := [each for each in step.conversions if each.failed > each.blank and not each.is_handled]:
            is_a_parse = any("strptime" in each.function for each in failed)
            total = plural(sum(each.failed for each in failed), "value")
            title = f"a lenient {'parse' if is_a_parse else 'cast'} turns {total} into null"
            evidence = " ".join(map(_evidence, failed[:4]))
            yield about_step(plan, step, Project, title, evidence, _advice(step, failed[0], is_a_parse))
    for step, join in audited_joins(plan):
        for name, side in (("left", join.left), ("right", join.right)):
            if side.near_misses and join.how in (name, "full"):
                rows = plural(side.near_misses["any"], "row")
                title = f"the {join.how} join gives nulls to {rows} whose key almost matches"
                unmatched = f"{part_of(side.unmatched, side.rows, 'row')} on the {name} met no row."
                evidence = f"{unmatched} {near_miss_sentence(side)}"
                yield about_step(plan, step, Join, title, evidence, how_to_clean_keys(step, side))
                break  # One finding a join.


def _evidence(conversion: Conversion) -> str:
    blank = f", {conversion.blank:,} of them blank" if conversion.blank else ""
    counts = part_of(conversion.failed, conversion.values, "value")
    return f"{counts} of {names(conversion.reads)} could not be converted{blank}."


def _advice(step: Step, conversion: Conversion, is_a_parse: bool) -> str:
    if is_sql(step):
        mend = (
            "Give try_strptime a list of formats"
            if is_a_parse
            else "Clean them first, as with replace() or trim()"
        )
        return (
            f"To see them, select the rows where the value IS NOT NULL and its conversion IS NULL. {mend}, "
            "and then "
            f"use {'strptime' if is_a_parse else 'CAST'}, so that a new bad value is an error."
        )
    mend = (
        "If there are several formats, parse with each inside pl.coalesce(). Otherwise clean the values"
        if is_a_parse
        else "Clean them first, as with .str.replace_all() or .str.strip_chars(), or cast to a wider type"
    )
    return (
        f"To see them, filter on pl.col({quoted(conversion.reads[0])}).is_not_null() and the converted "
        "value's "
        f".is_null(). {mend}, and leave out strict=False, so that a new bad value is an error."
    )
