"""`planscope check --baseline`: reading the baseline, and saying what is new or worse."""

from collections.abc import Collection, Sequence
from pathlib import Path

import typer
from rich.text import Text

from planscope.analysis.bounds import ENDINGS
from planscope.analysis.jobs.gate import GATE_RULES, Limits, Regression, judge
from planscope.analysis.jobs.summary import JobQuery, examined, summarize_run
from planscope.analysis.units import plural
from planscope.capture.folders import listed_runs, loaded
from planscope.cli.check_output import Found
from planscope.cli.exits import fail
from planscope.cli.outputs import show
from planscope.cli.recordings import folder_and_number, run_given
from planscope.recording.runs import Run, SavedQuery, run_before
from planscope.render.terminal.findings import numbered_findings
from plantext import printable

_MOST_NOTES = 20


def share_in(text: str, option: str) -> float:
    """`20%` and `0.2` both give 0.2."""
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not share >= 0 or (share > 1 and not text.endswith("%")):
        fail(f'{option} takes a share such as 20% or 0.2, not "{printable(text, 40)}".')
    return share


def baseline_given(arguments: list[Path], subjects: list[str]) -> Run[SavedQuery]:
    """If a folder is checked against itself, the baseline is the run before its latest."""
    folder, number = folder_and_number(arguments[0])
    is_checked_too = [Path(each).resolve() for each in subjects] == [folder.resolve()]
    if len(arguments) == 1 and number is None and is_checked_too and folder.is_dir():
        runs = listed_runs(folder)
        if earlier := run_before(runs, runs[-1]):
            typer.echo(f"The baseline is {printable(str(folder))}@{runs.index(earlier) + 1}.", err=True)
            return loaded(earlier)
    return run_given(arguments)


def check_usable(baseline: Run[SavedQuery]) -> None:
    """Refuse a baseline that ended early, before any query is run to be judged by it."""
    if ending := ENDINGS.get(baseline.status):
        reason = (summarize_run(examined(baseline)).message or "").partition("\n")[0]
        fail(
            printable(
                f"The baseline {ending}, so it cannot say what is usual. Record one that finishes. {reason}"
            )
        )


def regressions_since(
    baseline: Run[JobQuery], run: Run[JobQuery], limits: Limits, rules: Collection[str]
) -> tuple[list[Regression], list[str]]:
    """What fails the gate, and notes on what does not. If there are `rules`, only their findings count."""
    _check_alike(baseline, run)
    verdict = judge(baseline, run, limits)
    regressions, notes = [], verdict.notes
    for each in verdict.regressions:
        if not rules or each.finding.rule in (*rules, *GATE_RULES):
            regressions.append(each)
        else:
            notes.append(
                f"Not counted, since --fail-on leaves it out: {each.finding.rule}. {each.finding.title}."
            )
    if {each.file.resolve() for each in baseline.queries} == {each.file.resolve() for each in run.queries}:
        notes.append("The baseline is this very run, so nothing could be new.")
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES:,} more such notes."]
    return regressions, notes


def _check_alike(baseline: Run[JobQuery], run: Run[JobQuery]) -> None:
    before, after = summarize_run(baseline), summarize_run(run)
    if set(before.engine.split(" and ")).isdisjoint(after.engine.split(" and ")):
        fail(
            printable(
                f"The baseline ran on {before.engine} and this on {after.engine}. Record it on the same."
            )
        )
    if before.status == "not-run" and after.status != "not-run":
        fail("The baseline is a plan that was not run. Pass --no-run, or record a run as the baseline.")
    runs = {each.job.run for each in run.queries if each.job}
    if len(runs) > 1 and baseline.job and baseline.job.run in runs:
        fail(
            "Some of the files to check are of the baseline's run. Give --baseline a folder, or once a file."
        )


def show_regressions(regressions: Sequence[Found], run: Run[JobQuery], limits: Limits) -> None:
    """The numbered findings, or what a pass means."""
    if not regressions:
        growth = (
            f"rows grew by at most {limits.rows * 100:g}%, and memory by at most {limits.memory * 100:g}%"
        )
        rest = "." if run.status == "not-run" else f": no new finding, {growth} or within its noise."
        typer.echo(f"Nothing is new or worse than in the baseline{rest}")
        return
    show(Text(f"{plural(len(regressions), 'change')} for the worse since the baseline", "bold"))
    for number, (finding, query) in enumerate(regressions, 1):
        show(numbered_findings([finding], (query or run.queries[0]).recording, number))
