"""join-drops-rows: an inner join drops rows whose key is null, or is not in an unfiltered lookup table."""

from collections.abc import Iterator

from planscope.analysis.findings.audited import about_step, audited_joins, how_to_clean_keys, is_sql
from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import names
from planscope.analysis.join_wording import examples, near_miss_sentence, part_of
from planscope.analysis.units import plural
from planscope.recording.audits import JoinSide, Loss
from planscope.recording.model import Step
from planscope.recording.operators import Join


@rule(needs=("audit",), on_results=True)
def join_drops_rows(plan: Plan) -> Iterator[Diagnostic]:
    """One finding a join, for the side that loses more."""
    for step, join in audited_joins(plan):
        losses = [
            (name, side, side.lost)
            for name, side in (("left", join.left), ("right", join.right))
            if side.lost
        ]
        if losses:
            name, side, lost = max(losses, key=lambda loss: loss[2].null_keys + loss[2].missing)
            title = f"the inner join drops {plural(lost.null_keys + lost.missing, 'row')} {_cause(lost)}"
            yield about_step(
                plan, step, Join, title, _evidence(name, side, lost), _advice(step, name, side, lost)
            )


def _cause(lost: Loss) -> str:
    if lost.null_keys and lost.missing:
        return "with a null or unknown key"
    return "with a null key" if lost.null_keys else "whose key the other side lacks"


def _evidence(name: str, side: JoinSide, lost: Loss) -> str:
    keys, missing = names(side.keys), side.unmatched - side.null_keys
    sentences = [f"{part_of(side.unmatched, side.rows, 'row')} on the {name} met no row."]
    if lost.null_keys:
        sentences.append(f"In {side.null_keys:,}, {keys} is null, and a null matches nothing.")
    if lost.missing:
        such_as = f", such as {examples(side.samples.unmatched)}" if side.samples else ""
        count = max(missing, lost.missing)
        sentences.append(f"In {count:,}, {keys} has a value that the other side lacks{such_as}.")
        sentences += filter(None, [near_miss_sentence(side)])
    if rest := side.unmatched - lost.null_keys - lost.missing:
        sentences.append(f"Of them all, {rest:,} seem meant to go, as where a filter rules them out.")
    return " ".join(sentences)


def _advice(step: Step, name: str, side: JoinSide, lost: Loss) -> str:
    sentences = [how_to_clean_keys(step, side)] if side.near_misses else []
    if lost.null_keys or lost.missing > side.near_misses.get("any", 0):
        keep, see = (f"{name.upper()} JOIN", "ANTI JOIN") if is_sql(step) else (f'how="{name}"', 'how="anti"')
        sentences.append(
            f"To keep these rows, use {keep}. To see them, use {see}"
            + (" with the sides swapped." if name == "right" else ".")
            + " If they are meant to go, filter them out before the join."
        )
    return " ".join(sentences)
