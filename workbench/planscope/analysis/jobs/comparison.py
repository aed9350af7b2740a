"""What changed from one run of a job to another, query by query."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from planscope.analysis.bounds import ENDINGS
from planscope.analysis.changes import Change, why_not_comparable
from planscope.analysis.compare import same_result
from planscope.analysis.digests import WORST_FIRST, ResultChange, result_changes, verdict_of
from planscope.analysis.finding_changes import FindingChanges, finding_changes, gist_of
from planscope.analysis.findings import Finding
from planscope.analysis.fingerprints import why_split
from planscope.analysis.jobs.matching import match_fingerprints
from planscope.analysis.jobs.summary import JobQuery, QuerySummary, RunSummary, summarize_query, summarize_run
from planscope.analysis.matching import match_nodes
from planscope.recording.model import Status
from planscope.recording.runs import Run


class Matched(NamedTuple):
    """One query's rounds in each run, and those that stand for each other."""

    before: list[JobQuery]
    after: list[JobQuery]
    pairs: list[tuple[JobQuery, JobQuery]]

    def with_partners(self) -> Iterator[tuple[JobQuery, JobQuery]]:
        """The pairs, and then each other round with the first of the other run."""
        yield from self.pairs
        if self.before and self.after:
            paired = {id(query) for pair in self.pairs for query in pair}
            yield from ((self.before[0], each) for each in self.after if id(each) not in paired)
            yield from ((each, self.after[0]) for each in self.before if id(each) not in paired)


class QueryChange(FindingChanges):
    """One query or loop, in either run or in both."""

    before: QuerySummary | None
    after: QuerySummary | None
    statuses: tuple[Status, Status]
    """For a run that lacks the query, "not-run"."""
    remark: str | None
    wall_ns: Change
    peak_rss: Change
    result_rows: Change
    same_result: bool | None
    """None unless every round has a partner, and all have digests."""
    results: list[ResultChange]
    """Of a loop, those of the round that differs most."""


class JobComparison(BaseModel):
    """Two runs side by side."""

    before: RunSummary
    after: RunSummary
    remark: str | None
    """Why no gain or loss is worked out from the totals."""
    wall_ns: Change
    peak_rss: Change
    queries: list[QueryChange]
    """In the order of the second run, and then those that only the first has."""


def matched_queries(a: Run[JobQuery], b: Run[JobQuery]) -> list[Matched]:
    """Every query of both runs is in one of these."""
    ones, others = a.queries, b.queries
    return [
        Matched(
            [ones[index] for index in match.before],
            [others[index] for index in match.after],
            [(ones[one], others[other]) for one, other in match.pairs],
        )
        for match in match_fingerprints(
            [each.fingerprint for each in ones], [each.fingerprint for each in others]
        )
    ]


def compare_jobs(a: Run[JobQuery], b: Run[JobQuery]) -> JobComparison:
    """`a` is before, and `b` is after."""
    has_both_ends = all(run.is_whole and run.end for run in (a, b))
    before, after = (summarize_run(run, queries_only=not has_both_ends) for run in (a, b))
    matches = matched_queries(a, b)
    remark = why_not_comparable((before.status, after.status), (before.engine, after.engine))
    remark = remark or _why_unlike(
        matches, is_one_script=bool(before.script) and before.script == after.script
    )
    in_new_queries = _most_findings([each for match in matches if not match.before for each in match.after])
    return JobComparison(
        before=before,
        after=after,
        remark=remark,
        wall_ns=Change(before=before.wall_ns, after=after.wall_ns, is_comparable=remark is None),
        peak_rss=Change(before=before.peak_rss, after=after.peak_rss, is_comparable=remark is None),
        queries=[_query_change(match, in_new_queries) for match in matches],
    )


def _why_unlike(matches: list[Matched], *, is_one_script: bool) -> str | None:
    if not is_one_script and not any(match.before and match.after for match in matches):
        return "The runs have no query in common, so no gain or loss is worked out."
    if any(each.status in ENDINGS for match in matches for each in (*match.before, *match.after)):
        return "A query ended early and the script went on, so no gain or loss is worked out from the totals."
    if any(each.recording.audit for match in matches for each in (*match.before, *match.after)):
        return "An audit ran in the script's process, so no gain or loss is worked out from the totals."
    return None


def _query_change(match: Matched, in_new_queries: Container[tuple[str, str]]) -> QueryChange:
    before, after = (summarize_query(rounds) if rounds else None for rounds in (match.before, match.after))
    statuses = (before.status if before else "not-run", after.status if after else "not-run")
    remark, split = None, why_split(each.fingerprint for each in (*match.before, *match.after))
    if before and after:
        remark = why_not_comparable(statuses, (before.engine, after.engine)) or split or _why_partial(match)
    findings = finding_changes_in(match)
    if split:  # A finding that is now in one of the pieces' queries has only moved.
        findings.findings_gone = [
            each for each in findings.findings_gone if gist_of(each) not in in_new_queries
        ]

    def change(field: str) -> Change:
        one, other = (getattr(summary, field) if summary else None for summary in (before, after))
        return Change(before=one, after=other, is_comparable=remark is None)

    return QueryChange(
        before=before,
        after=after,
        statuses=statuses,
        remark=remark,
        wall_ns=change("wall_ns"),
        peak_rss=change("peak_rss"),
        result_rows=change("result_rows"),
        same_result=_same_results(match),
        results=_results(match),
        **dict(findings),
    )


def _why_partial(match: Matched) -> str | None:
    """A loop that stopped sooner took less time, and that is no gain. One split into pieces does it all."""
    rounds = len(match.before), len(match.after)
    if rounds[0] == rounds[1] or (min(rounds) == 1 and not match.pairs and _gives_as_many_rows(match)):
        return None
    return f"Its rounds went from {rounds[0]:,} to {rounds[1]:,}, so no gain or loss is worked out."


def _gives_as_many_rows(match: Matched) -> bool:
    before, after = (
        sum(each.fingerprint.result_rows or 0 for each in side) for side in (match.before, match.after)
    )
    return before == after


def _same_results(match: Matched) -> bool | None:
    verdicts = {same_result(one.recording, other.recording) for one, other in match.pairs}
    if False in verdicts:
        return False
    return True if verdicts == {True} and len(match.pairs) == len(match.before) == len(match.after) else None


def _results(match: Matched) -> list[ResultChange]:
    rounds = [result_changes(one.recording, other.recording) for one, other in match.pairs]
    return min(filter(None, rounds), key=lambda changes: WORST_FIRST.index(verdict_of(changes)), default=[])


def finding_changes_in(match: Matched) -> FindingChanges:
    """A finding has come to a loop if no round had it before, and has gone if no round has it now."""
    most_before, most_after = _most_findings(match.before), _most_findings(match.after)
    went, came = most_before - most_after, most_after - most_before
    changes = FindingChanges()
    if not (went or came):
        return changes
    seen = set()
    for one, other in match.with_partners():
        kinds = tuple(map(gist_of, one.findings)), tuple(map(gist_of, other.findings))
        if kinds in seen:
            continue
        seen.add(kinds)
        found = finding_changes(one.recording, other.recording, match_nodes(one.recording, other.recording))
        is_whole = all(each.status in ("ok", "not-run") for each in match.after)
        gone = changes.findings_gone if is_whole else changes.findings_only_before
        gone += _take(found.findings_gone, went)
        changes.findings_only_before += _take(found.findings_only_before, went)
        changes.findings_new += _take(found.findings_new, came)
        changes.findings_only_after += _take(found.findings_only_after, came)
    return changes


def _most_findings(rounds: Sequence[JobQuery]) -> Counter[tuple[str, str]]:
    most: Counter[tuple[str, str]] = Counter()
    for each in rounds:
        most |= Counter(map(gist_of, each.findings))
    return most


def _take(findings: list[Finding], wanted: Counter[tuple[str, str]]) -> list[Finding]:
    """As many of each kind as are still wanted."""
    taken = []
    for finding in findings:
        if wanted[gist_of(finding)] > 0:
            wanted[gist_of(finding)] -= 1
            taken.append(finding)
    return taken
