"""What `planscope check` prints of one query or of many."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import count

import typer
from rich.text import Text

from planscope.analysis.bounds import ENDINGS, lower_bounds_remark
from planscope.analysis.findings import RULE_NAMES, Finding, ignored_findings, rank_of, unchecked_rules
from planscope.analysis.jobs.gate import GATE_RULES
from planscope.analysis.jobs.matching import loops_in
from planscope.analysis.jobs.summary import JobQuery, QuerySummary, summarize_query, summarize_run
from planscope.analysis.units import plural
from planscope.cli.outputs import show
from planscope.fixes import Fixes
from planscope.recording.runs import Run
from planscope.render.terminal.findings import findings_text, numbered_findings
from planscope.render.terminal.jobs import query_heading
from plantext import did_you_mean, printable

Found = tuple[Finding, JobQuery | None]
_Loop = tuple[QuerySummary, list[JobQuery]]


def findings_in(run: Run[JobQuery]) -> list[Found]:
    """The costliest first, after those of a query that did not finish. A loop gives each finding once."""
    found = [each for loop in _loops(run) for each in _with_queries(loop)]
    if len(run.queries) > 1:
        found.sort(key=lambda each: (1, *rank_of(each[0])) if each[1].status == "ok" else (0,))
    return list(found)


def with_fixes(found: Sequence[Found], run: Run[JobQuery]) -> list[Found]:
    """The same findings with their edits. These are worked out only for the queries that are shown."""
    fixes = Fixes([query.recording for query in run.queries])
    queries = {query.file: query for _, query in found if query}
    fixed = {
        (file, each.rule, each.node, each.title): each
        for file, query in queries.items()
        for each in fixes.findings(query.recording)
    }
    return [
        (fixed.get((query.file, each.rule, each.node, each.title), each) if query else each, query)
        for each, query in found
    ]


def print_json(found: Sequence[Found], *, with_files: bool) -> None:
    """One array, whatever was checked."""
    items = [
        finding.model_dump() | ({"recording": query and str(query.file)} if with_files else {})
        for finding, query in found
    ]
    typer.echo(json.dumps(items, indent=2))


def print_findings(found: Sequence[Found], run: Run[JobQuery], *, is_one_query: bool) -> None:
    """Of several queries, each one's findings stand under its line, the costliest query first."""
    if is_one_query:
        show(findings_text([finding for finding, _ in found], run.queries[0].recording))
        return
    loops = [summary for summary, _ in _loops(run) if summary.findings]
    heading = (
        f"{plural(len(found), 'finding') if found else 'No findings'} in {plural(len(run.queries), 'query')}"
    )
    show(Text(f"{heading}, the costliest query first", "bold") if len(loops) > 1 else Text(f"{heading}."))
    numbers, said = count(1), dict[str, int]()
    for summary in loops:
        typer.echo()
        show(query_heading(summary))
        for finding, query in found:
            if query and str(query.file) in summary.files:
                show(numbered_findings([finding], query.recording, next(numbers), said))


def notes_on(run: Run[JobQuery], failing_rules: Collection[str], *, has_said_how_it_ended: bool) -> list[str]:
    """What was not checked, and why."""
    notes = [note for query in run.queries for note in _notes_on_query(query, failing_rules)]
    if accepted := {
        (each.rule, repr(each.source)) for q in run.queries for each in ignored_findings(q.recording)
    }:
        notes.append(f"Left out: {plural(len(accepted), 'finding')} that a comment accepts.")
    if not has_said_how_it_ended:
        notes += filter(None, (lower_bounds_remark(query.recording) for query in run.queries))
        if run.is_whole and run.job and run.status in ENDINGS:
            notes.append(f"The job did not finish. {summarize_run(run).message or ''}".rstrip())
    return list(dict.fromkeys(map(printable, notes)))


def _notes_on_query(query: JobQuery, failing_rules: Collection[str]) -> Iterator[str]:
    recording, unchecked = query.recording, unchecked_rules(query.recording)
    yield from recording.notes
    if query.status == "not-run":
        yield f"Not checked without a run: {', '.join(unchecked)}."
    else:
        wanted = sorted(unchecked.keys() & set(failing_rules))
        need_an_audit = [rule for rule in wanted if unchecked[rule] == ["audit"]]
        if need_an_audit and set(failing_rules) != set(RULE_NAMES):  # `all` names none of them.
            yield f"Not checked without --audit: {', '.join(need_an_audit)}."
        for rule in (rule for rule in wanted if rule not in need_an_audit):
            yield f"{rule} was not checked: this recording reports no {' or '.join(unchecked[rule])}."
    for comment in recording.ignores:
        place = f"The comment at {comment.file}:{comment.line} accepts nothing"
        if not comment.rules:
            yield f"{place}: name a rule, as in `# planscope: ignore[full-sort]`."
        for name in (name for name in comment.rules if name not in (*RULE_NAMES, *GATE_RULES)):
            yield f'{place} by "{name}": there is no such rule.{did_you_mean(name, RULE_NAMES)}'


def _loops(run: Run[JobQuery]) -> list[_Loop]:
    groups = (
        [run.queries[at] for at in loop] for loop in loops_in([each.fingerprint for each in run.queries])
    )
    loops = [(summarize_query(rounds), rounds) for rounds in groups]

    def rank(loop: _Loop) -> tuple[bool, bool, int]:
        is_on_speed = all(rank_of(finding)[0] for finding in loop[0].findings)
        return loop[0].status == "ok", is_on_speed, -(loop[0].wall_ns or 0)

    return sorted(loops, key=rank)


def _with_queries(loop: _Loop) -> Iterator[tuple[Finding, JobQuery]]:
    summary, rounds = loop
    for finding in summary.findings:
        yield finding, next(each for each in rounds if any(own is finding for own in each.findings))
