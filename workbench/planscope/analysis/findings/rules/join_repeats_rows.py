"""join-repeats-rows: a join repeats rows that were meant to stay single, or a total counts them twice."""

from collections.abc import Iterator

from planscope.analysis.findings.audited import about_step, audited_joins, is_sql, quoted_list
from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.findings.wording import names
from planscope.analysis.growth import left_join_growth
from planscope.analysis.join_wording import examples, part_of
from planscope.analysis.units import plural
from planscope.recording.audits import JoinCounts, JoinSide, Overcount
from planscope.recording.model import Step
from planscope.recording.operators import Join
from plantext import printable

_EXPLODES = 1.5
"""From this many times the rows of both inputs, it is a `join-explosion`."""


@rule(needs=("run",), on_results=True)
def join_repeats_rows(plan: Plan) -> Iterator[Diagnostic]:
    """Without an audit, only a left join whose counts prove that its keys repeat on both sides."""
    if plan.recording.audit is None:
        yield from _from_row_counts(plan)
    for step, join in audited_joins(plan):
        sides = [("left", "right", join.left, join.right), ("right", "left", join.right, join.left)]
        if lookups := [side for side in sides if side[2].multiplied]:
            yield _lookup(plan, step, join, *lookups[0])
        elif totals := [side for side in sides if side[2].overcounts]:
            yield _total(plan, step, *totals[0][:3])


def _lookup(
    plan: Plan, step: Step, join: JoinCounts, name: str, other_name: str, own: JoinSide, other: JoinSide
) -> Diagnostic:
    added = (join.pairs or 0) - (own.rows - own.unmatched)
    evidence = (
        f"{part_of(own.repeated, own.rows, 'row')} on the {name} met more than one row, which adds "
        f"{plural(added, 'row')}. On the {other_name}, {names(other.keys)} is unique but for "
        f"{part_of(other.duplicate_keys or 0, other.matched_keys or 0, 'matching key')}"
        + (f", such as {examples(own.samples.repeated)}." if own.samples else ".")
    )
    if own.multiplied != own.repeated:
        evidence += f" After the later steps, {own.multiplied:,} are still repeated."
    evidence += "".join(f" {_overcount(plan, each)}" for each in own.overcounts[:2])
    if is_sql(step):
        advice = (
            f"Give the {other_name} table one row a key before the join, as with QUALIFY row_number() OVER "
            f"(PARTITION BY {names(other.keys)} ORDER BY ...) = 1, or add the column that tells its rows "
            "apart to ON."
        )
    else:
        validation = "m:1" if name == "left" else "1:m"
        advice = (
            f"Give the {other_name} side one row a key before the join, as with "
            f'.sort(...).unique({quoted_list(other.keys)}, keep="last"), or add the column that tells its '
            "rows "
            f'apart to the keys. Then pass validate="{validation}", so that a new duplicate is an error.'
        )
    title = f"the join repeats {plural(own.repeated, 'row')}, since its lookup table has duplicate keys"
    return about_step(plan, step, Join, title, evidence, advice)


def _total(plan: Plan, step: Step, name: str, other_name: str, own: JoinSide) -> Diagnostic:
    first = own.overcounts[0]
    evidence = f"{part_of(own.repeated, own.rows, 'row')} on the {name} met more than one row."
    evidence += "".join(f" {_overcount(plan, each)}" for each in own.overcounts[:3])
    only_tests = "WHERE EXISTS" if is_sql(step) else 'how="semi"'
    advice = (
        f"Take the {first.function} before the join, or first aggregate the {other_name} side to one row a "
        "key. "
        f"If the join only tests for a match, use {only_tests}."
    )
    title = f"the join repeats {plural(own.repeated, 'row')}, and a {first.function} then counts their copies"
    return about_step(plan, step, Join, title, evidence, advice)


def _overcount(plan: Plan, overcount: Overcount) -> str:
    source = next((step.source for step in plan.recording.steps if step.id == overcount.step), None)
    place = f" on line {source.line}" if source else ""
    return (
        f'The {overcount.function} for "{printable(overcount.column, 60)}"{place} reads only that side, '
        "and takes "
        f"{overcount.rows:,} of its rows more than once."
    )


def _from_row_counts(plan: Plan) -> Iterator[Diagnostic]:
    """If the left had each key once, every right row would add at most one row."""
    for growth in left_join_growth(plan.recording):
        added = growth.rows - growth.left
        if added >= growth.right and growth.rows < _EXPLODES * (growth.left + growth.right):
            evidence = (
                f"It made {growth.rows:,} rows from {growth.left:,} on the left and {growth.right:,} on "
                "the right, "
                "so keys repeat on both sides. An audit (--audit) counts the rows and the keys."
            )
            advice = "If the right side is a lookup table, give it one row a key before the join."
            title = f"the left join adds {plural(added, 'row')}"
            yield Diagnostic(growth.node, title, evidence, advice, costs_time=False)
