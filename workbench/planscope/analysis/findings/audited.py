"""What the rules on wrong results share: a step's node, and the user's own language for advice."""

from collections.abc import Iterator, Sequence

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.recording.audits import JoinCounts, JoinSide, NearMiss
from planscope.recording.model import Step
from plantext import printable

_CLEANERS: dict[NearMiss, tuple[str, str]] = {
    "spaces": (".str.strip_chars()", "trim(key)"),
    "case": (".str.to_lowercase()", "lower(key)"),
    "leading-zeros": ('.str.strip_chars_start("0")', "ltrim(key, '0')"),
    "time-of-day": (".dt.date()", "CAST(key AS DATE)"),
}
"""In the lazy API, and in SQL."""


def about_step(plan: Plan, step: Step, operator: type, title: str, evidence: str, advice: str) -> Diagnostic:
    """Its node is one that does the step's work, and if there is one, of this type of operator."""
    nodes = [node for node in plan.nodes.values() if step.id in node.steps]
    node = next((each for each in nodes if isinstance(each.op, operator)), nodes[0] if nodes else None)
    return Diagnostic(node, title, evidence, advice, costs_time=False, step=step)


def audited_joins(plan: Plan) -> Iterator[tuple[Step, JoinCounts]]:
    """Each join that an audit has counted."""
    return ((step, join) for step in plan.recording.steps for join in step.joins)


def is_sql(step: Step) -> bool:
    """Whether advice on this step is to be in SQL."""
    return step.source is not None and step.source.is_sql


def how_to_clean_keys(step: Step, side: JoinSide) -> str:
    """For a side that has near misses."""
    calls = [both[is_sql(step)] for kind, both in _CLEANERS.items() if kind in side.near_misses]
    return f"Clean the keys on both sides first, with {(' and ' if is_sql(step) else '').join(calls)}."


def quoted(column: str) -> str:
    """A column's name as Python writes it."""
    text = printable(column, 60).replace("\\", "\\\\").replace('"', '\\"')
    return f'"{text}"'


def quoted_list(columns: Sequence[str]) -> str:
    """One column, or a list of several, as an argument in Python."""
    return quoted(columns[0]) if len(columns) == 1 else f"[{', '.join(map(quoted, columns))}]"
