"""Everything that the summary of a job shows, as one JSON document."""

from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from pydantic import BaseModel

from planscope.analysis.changes import total
from planscope.analysis.jobs.comparison import JobComparison, compare_jobs
from planscope.analysis.jobs.matching import loops_in
from planscope.analysis.jobs.summary import JobQuery, QuerySummary, RunSummary, summarize_query, summarize_run
from planscope.recording.jobs import UnrecordedCall
from planscope.recording.model import Status, phase_count
from planscope.recording.runs import Run
from planscope.render.html.live_view import ABOUT_THE_END

_MOST_POINTS = 600
"""Across the whole timeline."""


class RunChoice(BaseModel):
    """One of a folder's runs, for the list of them."""

    number: int
    script: str | None
    started: str | None
    status: Status
    is_running: bool


class ShownRun(NamedTuple):
    """A run that has been chosen, and read."""

    choice: RunChoice
    run: Run[JobQuery]


class Progress(BaseModel):
    """How far a running query has come."""

    phase: int | None
    rows_read: int | None
    rss: int | None


class Stretch(BaseModel):
    """One recording on the timeline. Its times count from the start of the script."""

    file: str
    start_ns: int
    end_ns: int
    status: Status
    memory: list[tuple[int, int]]
    """Times, and the process's resident bytes at them."""
    peak_rss_before: int | None
    progress: Progress | None


class OtherCall(BaseModel):
    """A call that has no recording."""

    function: str | None
    place: str | None
    start_ns: int
    wall_ns: int
    peak_rss: int | None


class Timeline(BaseModel):
    """One run from its start to its end."""

    choice: RunChoice
    summary: RunSummary
    has_clock: bool
    """False if the recordings do not say when they began. They are then laid end to end."""
    end_ns: int
    memory_allowed: int | None
    stretches: list[Stretch]
    other_calls: list[OtherCall]


class JobView(BaseModel):
    """A folder's run, and the one that it is compared with."""

    folder: str
    runs: list[RunChoice]
    problems: list[str]
    shown: Timeline | None = None
    baseline: Timeline | None = None
    comparison: JobComparison | None = None
    queries: list[QuerySummary] = []
    """Those of the run on show. With a baseline, the comparison has them."""


def job_view(
    folder: str, runs: list[RunChoice], shown: ShownRun | None, baseline: ShownRun | None, problems: list[str]
) -> JobView:
    """`shown` is None while the folder has no recording."""
    view = JobView(folder=folder, runs=runs, problems=problems)
    if shown is None:
        return view
    view.shown = _timeline(shown)
    if baseline:
        view.baseline, view.comparison = _timeline(baseline), compare_jobs(baseline.run, shown.run)
        changes = view.comparison.queries
        summaries = [change.after for change in changes if change.after]
    else:
        queries = shown.run.queries
        loops = loops_in([query.fingerprint for query in queries])
        view.queries = summaries = [summarize_query([queries[at] for at in loop]) for loop in loops]
    if shown.choice.is_running:
        for summary in summaries:
            summary.findings = [each for each in summary.findings if each.rule != ABOUT_THE_END]
    return view


def _timeline(shown: ShownRun) -> Timeline:
    run = shown.run
    starts = list(_starts(run.queries))
    ends = [start + (query.elapsed_ns or 0) for start, query in zip(starts, run.queries, strict=True)]
    end_ns = max(*ends, run.end.wall_ns if run.end else 0)
    stretches = [
        Stretch(
            file=str(query.file),
            start_ns=start,
            end_ns=end,
            status=query.status,
            memory=_memory(query, start, end_ns // _MOST_POINTS + 1),
            peak_rss_before=query.job.peak_rss_before if query.job else None,
            progress=_progress(query) if shown.choice.is_running and query.status == "incomplete" else None,
        )
        for query, start, end in zip(run.queries, starts, ends, strict=True)
    ]
    limits = (query.recording.outcome.memory_allowed for query in run.queries)
    return Timeline(
        choice=shown.choice,
        summary=summarize_run(run),
        has_clock=run.job is not None,
        end_ns=end_ns,
        memory_allowed=next(filter(None, limits), None),
        stretches=stretches,
        other_calls=list(map(_other_call, run.end.unrecorded if run.end else ())),
    )


def _starts(queries: Sequence[JobQuery]) -> Iterator[int]:
    end_to_end = 0
    for query in queries:
        yield query.job.start_ns if query.job else end_to_end
        end_to_end += query.elapsed_ns or 0


def _memory(query: JobQuery, start_ns: int, step_ns: int) -> list[tuple[int, int]]:
    """The fullest sample of each step, so that no peak is lost."""
    fullest: dict[int, tuple[int, int]] = {}
    for sample in query.recording.memory:
        step = sample.t_ns // step_ns
        if sample.rss is not None and (step not in fullest or sample.rss > fullest[step][1]):
            fullest[step] = start_ns + sample.t_ns, sample.rss
    return list(fullest.values())


def _progress(query: JobQuery) -> Progress:
    recording = query.recording
    receivers = {pipe.receiver for pipe in recording.pipes}
    return Progress(
        phase=phase_count(recording) or None,
        rows_read=total(node.metrics.rows_out for node in recording.nodes if node.id not in receivers),
        rss=recording.memory[-1].rss if recording.memory else None,
    )


def _other_call(call: UnrecordedCall) -> OtherCall:
    place = f"{PureWindowsPath(call.source.file).name}:{call.source.line}" if call.source else None
    return OtherCall(place=place, **call.model_dump(include={"function", "start_ns", "wall_ns", "peak_rss"}))
