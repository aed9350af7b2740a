"""Judging a run against a baseline: what is new or worse, and nothing that the baseline already had."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from planscope.analysis.bounds import ENDINGS
from planscope.analysis.changes import Change
from planscope.analysis.finding_changes import gist_of
from planscope.analysis.findings import VARYING_RULES, Finding
from planscope.analysis.findings.ignoring import is_ignored
from planscope.analysis.jobs.comparison import Matched, finding_changes_in, matched_queries
from planscope.analysis.jobs.growth import GrownMemory, GrownRows, grown_memory, grown_rows
from planscope.analysis.jobs.summary import JobQuery, summarize_query, summarize_run
from planscope.analysis.matching import match_nodes
from planscope.analysis.naming import capitalized, name_of
from planscope.analysis.signatures import signatures_of
from planscope.analysis.units import plural, size
from planscope.recording.expressions import Call
from planscope.recording.model import Node, Source
from planscope.recording.runs import Run

GATE_RULES = ("did-not-finish", "left-streaming", "rows-grew", "memory-grew")
"""What the gate finds by itself, beside the findings that are new."""


class Limits(NamedTuple):
    """The shares by which rows and memory may grow."""

    rows: float = 0.2
    memory: float = 0.5


class Regression(NamedTuple):
    """A finding that fails the gate, and the query that has it. One about the whole job has none."""

    finding: Finding
    query: JobQuery | None


@dataclass
class Verdict:
    """The gate passes if there is no regression."""

    regressions: list[Regression] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What differs, and does not fail it."""


def judge(baseline: Run[JobQuery], run: Run[JobQuery], limits: Limits) -> Verdict:
    """The baseline must have finished, on the same engine."""
    verdict = Verdict()
    matches = matched_queries(baseline, run)
    verdict.regressions += _unfinished(run, matches)
    verdict.regressions += _left_streaming(baseline, run)
    elsewhere = _findings_no_longer_there(matches)
    for match in matches:
        if match.after:
            _judge_findings(match, elsewhere, verdict)
            verdict.regressions += (_of_rows(each, limits.rows) for each in grown_rows(match, limits.rows))
        if not match.before:
            verdict.notes.append(f"The query at {summarize_query(match.after).place} is not in the baseline.")
        elif not match.after and run.status not in ENDINGS:
            verdict.notes.append(
                f"The baseline's query at {summarize_query(match.before).place} is not in this run."
            )
    if memory := grown_memory(baseline, run, limits.memory):
        verdict.regressions.append(_of_memory(memory, limits.memory))
    verdict.regressions = [
        each
        for each in verdict.regressions
        if not (each.query and is_ignored(each.finding, each.query.recording))
    ]
    return verdict


def _judge_findings(match: Matched, elsewhere: Counter[Hashable], verdict: Verdict) -> None:
    changes = finding_changes_in(match)
    new = changes.findings_new if match.before else summarize_query(match.after).findings
    for finding in new:
        query = next(each for each in match.after if finding in each.findings)
        if elsewhere[key := _with_its_line(finding, query)] > 0:
            elsewhere[key] -= 1
        elif finding.rule in VARYING_RULES and _was_there_before(finding, query, match):
            verdict.notes.append(f"Not counted, since timing decides it: {finding.rule}. {finding.title}.")
        else:
            verdict.regressions.append(Regression(finding, query))
    verdict.regressions += (each for each in _further_causes(match) if each.finding not in new)
    for finding in changes.findings_only_after:
        verdict.notes.append(
            f"Not counted, since the baseline could not show it: {finding.rule}. {finding.title}."
        )


def _findings_no_longer_there(matches: list[Matched]) -> Counter[Hashable]:
    """Code that is moved to another query takes its findings along."""
    found: Counter[Hashable] = Counter()
    for match in (match for match in matches if match.before):
        gone = (
            finding_changes_in(match).findings_gone if match.after else summarize_query(match.before).findings
        )
        for finding in gone:
            query = next(each for each in match.before if finding in each.findings)
            found[_with_its_line(finding, query)] += 1
    return found


def _with_its_line(finding: Finding, query: JobQuery) -> Hashable:
    """Its gist and the text of its call. Without that text, it equals nothing else."""
    source = finding.source
    texts = {(line.file, line.line): line.text for line in query.recording.code}
    if source is None or (text := texts.get((source.file, source.line))) is None:
        return object()
    end = source.end_column - 1 if source.end_column and source.end_line == source.line else None
    return gist_of(finding), text[(source.column or 1) - 1 : end].strip()


def _was_there_before(finding: Finding, query: JobQuery, match: Matched) -> bool:
    """Whether the baseline has a node that does exactly what the finding's node does."""
    signature = signatures_of(query.recording).get(finding.node or "")
    return any(signature in signatures_of(each.recording).values() for each in match.before[:1])


def _further_causes(match: Matched) -> Iterator[Regression]:
    """A node that had a finding may now fall back for another reason too, or call a further function."""
    seen: set[Hashable] = set()
    for one, other in match.pairs:
        findings = [each for each in other.findings if each.rule in ("in-memory-fallback", "python-udf")]
        if (
            not findings
            or other.fingerprint.shape == one.fingerprint.shape
            or other.fingerprint.shape in seen
        ):
            continue
        seen.add(other.fingerprint.shape)
        added = _causes_in(other.recording.nodes) - _causes_in(one.recording.nodes)
        nodes = {node.id: node for node in other.recording.nodes}
        partners = set(match_nodes(one.recording, other.recording).values())
        for finding in findings:
            if finding.node in partners and added & _causes_in([nodes[finding.node]], finding.rule):
                yield Regression(finding, other)


def _causes_in(nodes: list[Node], rule: str | None = None) -> Counter[Hashable]:
    causes: Counter[Hashable] = Counter()
    for node in nodes:
        if rule != "in-memory-fallback":
            causes["python"] += len(node.traits.python or ())
        if rule != "python-udf":
            for cause in node.fallback_causes:
                function = cause.expression.function if isinstance(cause.expression, Call) else None
                causes[cause.type, function] += 1
    return causes


def _unfinished(run: Run[JobQuery], matches: list[Matched]) -> Iterator[Regression]:
    """A query that fails, and whose error the script catches, counts unless it failed in the baseline too."""
    failed = [
        next(each for each in match.after if each.status in ENDINGS)
        for match in matches
        if any(each.status in ENDINGS for each in match.after)
        and not (run.status == "ok" and any(each.status == "error" for each in match.before))
    ]
    advice = "Mend that first. A run that ended early says nothing of the work that was still to come."
    for query in failed:
        outcome = query.recording.outcome
        title = f"the query {ENDINGS.get(outcome.status)}"
        evidence = (outcome.message or "Its end was not recorded.").partition("\n")[0]
        yield _regression("did-not-finish", title, evidence, advice, query, source=outcome.source)
    if not failed and (ending := ENDINGS.get(run.status)):
        yield _regression("did-not-finish", f"the job {ending}", summarize_run(run).message or "", advice)


def _left_streaming(baseline: Run[JobQuery], run: Run[JobQuery]) -> Iterator[Regression]:
    """A query on the in-memory engine leaves no recording, so no finding would show it."""
    if not (baseline.is_whole and run.is_whole and baseline.end and run.end):
        return
    before, after = (
        [each.source for each in end.unrecorded if each.is_query] for end in (baseline.end, run.end)
    )
    counts = [
        len({source and (source.file, source.line) for source in sources}) for sources in (before, after)
    ]
    if counts[1] > counts[0]:
        yield _regression(
            "left-streaming",
            "a query runs wholly on the in-memory engine",
            f"{plural(counts[1], 'line')} ran such a query, and in the baseline {counts[0]:,} did.",
            'Leave out engine="in-memory". On Polars 1, pass engine="streaming".',
            source=next((source for source in after if source not in before), None),
        )


def _of_rows(grown: GrownRows, share: float) -> Regression:
    subject = name_of(grown.node) if grown.node else "the loop"
    return _regression(
        "rows-grew",
        f"{subject} has {grown.after:,} rows, up from {grown.before:,}",
        _past_the_limit(grown.before, grown.after, share),
        "Look for a changed key, filter or input. If the growth is meant, record a new baseline.",
        grown.query,
        grown.node,
    )


def _of_memory(grown: GrownMemory, share: float) -> Regression:
    where = "" if grown.query else " The peak was between the queries."
    return _regression(
        "memory-grew",
        f"at the job's peak {grown.what} {size(grown.after)}, up from {size(grown.before)}",
        _past_the_limit(grown.before, grown.after, share) + where,
        "`planscope diff` shows what changed. If the growth is meant, record a new baseline.",
        grown.query,
    )


def _past_the_limit(before: int, after: int, share: float) -> str:
    change = Change(before=before, after=after).relative or "more"
    return f"That is {change}, and the limit is +{share * 100:g}%."


def _regression(
    rule: str,
    title: str,
    evidence: str,
    advice: str,
    query: JobQuery | None = None,
    node: Node | None = None,
    source: Source | None = None,
) -> Regression:
    finding = Finding(
        rule=rule,
        node=node.id if node else None,
        source=source or (node.source if node else None) or (query.recording.source if query else None),
        title=capitalized(title),
        evidence=evidence,
        advice=advice,
        rewrite=None,
        cost_ns=None,
        burdens=[],
    )
    return Regression(finding, query)
