"""The query as it was written, with what an audit has counted, for the page and the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PureWindowsPath

from pydantic import BaseModel

from planscope.analysis.findings import Finding
from planscope.analysis.findings.wording import names
from planscope.analysis.growth import left_join_growth
from planscope.analysis.join_wording import examples, near_miss_sentence
from planscope.analysis.units import plural
from planscope.recording.audits import JoinCounts, JoinSide
from planscope.recording.model import Recording, Source, Step
from plantext import listing, printable

_MOST_COLUMNS = 6


class SideBar(BaseModel):
    """One side of a join. The four kinds of row add up to `rows`."""

    name: str
    keys: str
    rows: int
    once: int
    several: int
    none: int
    null_key: int
    remarks: list[str]


class JoinPicture(BaseModel):
    """A bar for each side."""

    how: str | None
    sides: list[SideBar]


class StepLine(BaseModel):
    """Its counts are None, and its lists empty, unless the query was audited."""

    id: str
    source: Source | None
    place: str | None
    """Such as `job.py:17`."""
    code: str
    nodes: list[str]
    rows_in: list[int | None]
    rows_out: int | None
    changes: list[str]
    """To its columns, and the nulls that it made."""
    joins: list[JoinPicture]
    findings: list[str]
    """Their titles, for those on wrong results."""


def step_lines(recording: Recording, findings: Sequence[Finding]) -> list[StepLine]:
    """Inputs come before the step that takes them."""
    steps = {step.id: step for step in recording.steps}
    code = {(line.file, line.line): line.text for line in recording.code}
    nodes: dict[str, list[str]] = {id: [] for id in steps}
    for node in recording.nodes:
        for id in node.steps:
            nodes[id].append(node.id)
    titles: dict[str | None, list[str]] = {}
    for finding in findings:
        titles.setdefault(finding.step, []).append(finding.title)
    grown = {} if recording.audit else _grown_joins(recording, steps)
    return [
        StepLine(
            id=step.id,
            source=step.source,
            place=f"{PureWindowsPath(step.source.file).name}:{step.source.line}" if step.source else None,
            code=_code(step, code),
            nodes=nodes[step.id],
            rows_in=_rows_in(step, steps) if recording.audit else [],
            rows_out=step.rows if step.columns or step.method.isupper() else None,
            changes=[*_changes(step), *grown.get(step.id, [])],
            joins=[_picture(join) for join in step.joins],
            findings=titles.get(step.id, []),
        )
        for step in recording.steps
    ]


def _grown_joins(recording: Recording, steps: Mapping[str, Step]) -> dict[str, list[str]]:
    return {
        id: [f"As it ran, this left join grew from {growth.left:,} to {growth.rows:,} rows"]
        for growth in left_join_growth(recording)
        for id in growth.node.steps
        if steps[id].method.lower() == "join"
    }


def _code(step: Step, lines: Mapping[tuple[str, int], str]) -> str:
    """The first line of the call or the clause, or else its name."""
    source = step.source
    if source is None or (text := lines.get((source.file, source.line))) is None:
        return step.method
    if source.column is None or source.end_column is None:
        return text.strip()
    if source.end_line == source.line:
        return text[source.column - 1 : source.end_column - 1].strip() or step.method
    return f"{text[source.column - 1 :].strip()} …"


def _rows_in(step: Step, steps: Mapping[str, Step]) -> list[int | None]:
    """A clause's further inputs are its subqueries, whose rows do not pass through it."""
    if step.join and not step.other_joins and step.method != "WHERE":
        return [step.join.left.rows, step.join.right.rows]
    is_a_clause = step.method.isupper() and step.method not in ("FROM", "UNION", "EXCEPT", "INTERSECT")
    return [steps[id].rows for id in (step.inputs[:1] if is_a_clause else step.inputs)]


def _changes(step: Step) -> Iterator[str]:
    def some(items: Sequence[str]) -> str:
        return listing((printable(item, 70) for item in items), limit=_MOST_COLUMNS)

    if columns := step.columns:
        if columns.added and not step.inputs:
            yield plural(len(columns.added), "column")
        elif columns.added:
            yield f"adds {some([f'{name} ({dtype})' for name, dtype in columns.added.items()])}"
        if columns.removed:
            yield f"drops {some(columns.removed)}"
        if columns.retyped:
            types = [f"{name} ({to.before} → {to.after})" for name, to in columns.retyped.items()]
            yield f"retypes {some(types)}"
    by_count: dict[int, list[str]] = {}
    for name, rows in step.nulls_made.items():
        by_count.setdefault(rows, []).append(name)
    for rows, own in by_count.items():
        yield f"makes {plural(rows, 'null')} in {'each of ' if len(own) > 1 else ''}{some(own)}"


def _picture(join: JoinCounts) -> JoinPicture:
    return JoinPicture(how=join.how, sides=[_bar("left", join.left, join), _bar("right", join.right, join)])


def _bar(name: str, side: JoinSide, join: JoinCounts) -> SideBar:
    null_key = 0 if join.nulls_equal else side.null_keys
    remarks = []
    if join.nulls_equal and side.null_keys:
        remarks.append(f"Null keys match each other here, and {side.null_keys:,} of these rows have one.")
    if near_miss := near_miss_sentence(side):
        remarks.append(f"Of the rows that met none, {near_miss}")
    if side.samples and side.samples.unmatched:
        remarks.append(f"Keys that met none: {examples(side.samples.unmatched, 5)}")
    if side.samples and side.samples.repeated:
        remarks.append(f"Keys that met several: {examples(side.samples.repeated, 5)}")
    return SideBar(
        name=name,
        keys=names(side.keys),
        rows=side.rows,
        once=side.rows - side.unmatched - side.repeated,
        several=side.repeated,
        none=side.unmatched - null_key,
        null_key=null_key,
        remarks=remarks,
    )
