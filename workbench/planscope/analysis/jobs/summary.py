"""One run of a job in brief: its totals, and a line for each query or loop."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import PureWindowsPath

from pydantic import BaseModel

from planscope.analysis.changes import total
from planscope.analysis.figures import Figures
from planscope.analysis.finding_changes import gist_of
from planscope.analysis.findings import Finding, findings_of
from planscope.analysis.findings.wording import culprit_name
from planscope.analysis.fingerprints import Fingerprint, fingerprint_of
from planscope.analysis.memory import resident_sizes
from planscope.analysis.naming import in_words, table_of
from planscope.recording.model import Recording, Status
from planscope.recording.operators import Sink
from planscope.recording.runs import Run, SavedQuery, worst_status


class JobQuery(SavedQuery):
    """A saved query, which keeps what has been worked out about it. A page asks again and again."""

    @cached_property
    def fingerprint(self) -> Fingerprint:
        """What it is matched by."""
        return fingerprint_of(self.recording)

    @cached_property
    def findings(self) -> list[Finding]:
        """The costliest first."""
        return findings_of(self.recording)

    @cached_property
    def peak_rss(self) -> int | None:
        """The most that the process held while it ran."""
        return max(resident_sizes(self.recording), default=None)

    @cached_property
    def elapsed_ns(self) -> int | None:
        """For a query that is still running, the time up to its last memory sample."""
        recording = self.recording
        return (
            recording.memory[-1].t_ns if recording.wall_ns is None and recording.memory else recording.wall_ns
        )


class Hotspot(BaseModel):
    """The node to look at first: the one that ended the query, or else the busiest."""

    name: str
    says: str
    """The rest of a sentence about it, such as "took 43% of the time"."""
    place: str | None


class QuerySummary(BaseModel):
    """One query, or all the rounds of a loop."""

    place: str
    """The line that ran it, as `job.py:17`, or else its name."""
    flow: str
    """What it reads and where its result goes, as "orders and people → parquet"."""
    files: list[str]
    """One for each round."""
    main_file: str
    """The round to look at: one that did not finish, or else the slowest."""
    engine: str
    status: Status
    wall_ns: int | None
    peak_rss: int | None
    result_rows: int | None
    """The time and the rows are sums over the rounds."""
    hotspot: Hotspot | None
    findings: list[Finding]


class RunSummary(BaseModel):
    """A run's totals."""

    script: str | None
    started: str | None
    engine: str
    status: Status
    message: str | None
    """Why it did not finish."""
    queries: int
    wall_ns: int | None
    """Of the whole script if that is known, and else of its queries."""
    peak_rss: int | None
    includes_audits: bool = False
    """Whether those two are of a whole script in which audits ran."""


def examined(run: Run[SavedQuery]) -> Run[JobQuery]:
    """The same run, ready to be summed up and compared."""
    return Run(tuple(JobQuery(*query) for query in run.queries), run.is_whole)


def summarize_query(rounds: Sequence[JobQuery]) -> QuerySummary:
    """`rounds` holds one query, or those of a loop."""
    main = max(rounds, key=lambda each: (each.status != "ok", each.elapsed_ns or 0))
    findings = {gist_of(finding): finding for each in rounds for finding in each.findings}
    for finding in main.findings:
        findings.pop(gist_of(finding), None)
    return QuerySummary(
        place=_place(main),
        flow=_flow(rounds, main.recording),
        files=[str(each.file) for each in rounds],
        main_file=str(main.file),
        engine=main.recording.engine.name,
        status=worst_status(rounds),
        wall_ns=total(each.elapsed_ns for each in rounds),
        peak_rss=max((each.peak_rss for each in rounds if each.peak_rss), default=None),
        result_rows=total(each.fingerprint.result_rows for each in rounds),
        hotspot=_hotspot(main.recording),
        findings=[*main.findings, *findings.values()],
    )


def summarize_run(run: Run[JobQuery], *, queries_only: bool = False) -> RunSummary:
    """With `queries_only`, the time and memory of the script between its queries are left out."""
    end = None if queries_only or not run.is_whole else run.end
    peaks = [end.peak_rss if end else None, *(each.peak_rss for each in run.queries)]
    return RunSummary(
        script=run.job.script if run.job else None,
        started=run.job.started if run.job else None,
        engine=" and ".join(sorted({each.recording.engine.name for each in run.queries})),
        status=run.status,
        message=_why_unfinished(run),
        queries=len(run.queries),
        wall_ns=end.wall_ns if end else total(each.elapsed_ns for each in run.queries),
        peak_rss=max(filter(None, peaks), default=None),
        includes_audits=bool(end) and any(each.recording.audit for each in run.queries),
    )


def _why_unfinished(run: Run[JobQuery]) -> str | None:
    if run.status in ("ok", "not-run"):
        return None
    if run.is_whole and run.job:
        if run.end is None:
            return "The script is still running, or its end was not recorded."
        if run.end.message or run.end.code:
            return run.end.message or f"The script exited with code {run.end.code}."
        if run.end.queries > len(run.queries):
            return f"Only {len(run.queries):,} of the run's {run.end.queries:,} recordings are in the folder."
    messages = (each.recording.outcome.message for each in run.queries if each.status == run.status)
    return next(filter(None, messages), None)


def _place(query: JobQuery) -> str:
    source = query.recording.source
    if source and query.job:
        return f"{PureWindowsPath(source.file).name}:{source.line}"
    return query.recording.name or query.file.name


def _flow(rounds: Sequence[JobQuery], recording: Recording) -> str:
    if not recording.nodes:
        return "no plan"
    largest_first = sorted(recording.nodes, key=lambda node: -(node.metrics.rows_out or 0))
    names = [
        *map(table_of, largest_first),
        *sorted(name for each in rounds for name in each.fingerprint.tables),
    ]
    tables = [name for name in dict.fromkeys(names) if name]
    formats = sorted({node.op.format or "a sink" for node in recording.nodes if isinstance(node.op, Sink)})
    return f"{in_words(tables or ['memory'])} → {in_words(formats or ['memory'])}"


def _hotspot(recording: Recording) -> Hotspot | None:
    outcome = recording.outcome
    ended_by = next((node for node in recording.nodes if node.id == outcome.node), None)
    timed = (node for node in recording.nodes if node.metrics.busy_ns)
    node = ended_by or max(timed, key=lambda each: each.metrics.busy_ns or 0, default=None)
    if node is None:
        return None
    figures = Figures(recording).of([node.id])
    if ended_by:
        says = "is the likeliest cause" if outcome.inferred else "is where it ended"
    else:  # A share of a part of a run would mislead.
        says = (
            f"took {figures.percent} of the query's time"
            if outcome.status == "ok"
            else "was the busiest until the end"
        )
    return Hotspot(name=culprit_name(node), says=says, place=figures.place)
