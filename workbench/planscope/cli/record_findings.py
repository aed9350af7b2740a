"""The findings that `planscope record` ends with, and what the engine could not report."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import typer
from rich.text import Text

from planscope.analysis.findings import Finding, rank_of
from planscope.analysis.units import plural
from planscope.analysis.unreported import unreported
from planscope.capture.opening import load
from planscope.capture.script.running import ScriptRun
from planscope.cli.outputs import for_a_shell, show
from planscope.fixes import Fixes
from planscope.recording.model import Recording
from planscope.recording.reading import RecordingError
from planscope.render.terminal.findings import findings_text, numbered_findings
from plantext import printable

_SHOWN_OF_KILLED = 5
_SHOWN_OF_FINISHED = 3
_SHOWN_ON_RESULTS = 10
_MAX_CHECKED = 10
"""A script may run thousands of queries. The slowest have the findings that cost the most."""
_MAX_NOTES = 5


class _Checked(NamedTuple):
    file: Path
    recording: Recording
    findings: list[Finding]


def show_findings(run: ScriptRun) -> None:
    """Those of a killed query come last, where they are seen first."""
    by_time = sorted(run.folder.saved.items(), key=lambda item: -(item[0].trace.wall_ns or 0))
    statuses = [(saved.file, saved.outcome.status) for _, saved in by_time if saved.outcome]
    succeeded = [file for file, status in statuses if status == "ok"]
    audited = [saved.file for _, saved in by_time if saved.is_audited]
    finished = list(_checked(succeeded if audited else succeeded[:_MAX_CHECKED]))
    killed = list(_checked([file for file, status in statuses if status == "killed"]))
    _show_the_costliest(finished, len(succeeded))
    if audited:
        wrong = (each.file for each in finished if not all(rank_of(found)[0] for found in each.findings))
        typer.echo(f"\nFor each step's rows: planscope show {for_a_shell(next(wrong, audited[0]))}", err=True)
    for each in killed:
        _show_of_killed(each)
    for remark in _gaps([each.recording for each in (*killed, *finished)]):
        typer.echo(f"\n{remark}", err=True)


def _checked(files: list[Path]) -> Iterator[_Checked]:
    for file in files:
        try:
            recording = load(file)
        except (OSError, RecordingError):  # The script may have changed the folder. Its exit code stands.
            continue
        yield _Checked(file, recording, Fixes([recording], from_disk=True).findings(recording))


def _show_the_costliest(queries: list[_Checked], succeeded: int) -> None:
    ranked = sorted(
        ((finding, query) for query in queries for finding in query.findings),
        key=lambda pair: rank_of(pair[0]),
    )
    distinct: dict[tuple[str, str | None, str], tuple[Finding, _Checked]] = {}
    for finding, query in ranked:  # Queries that share a call, as in a loop, have its findings each time.
        has_own_call = finding.source is not None and finding.source.column is not None
        key = (finding.rule, finding.title if has_own_call else finding.node, repr(finding.source))
        distinct.setdefault(key, (finding, query))
    if not distinct:
        return
    found = list(distinct.values())
    scope = f"the {plural(succeeded, 'query')} that finished"
    if succeeded > max(len(queries), _MAX_CHECKED):
        scope = f"the slowest {_MAX_CHECKED} of {scope}"
    first = "the costliest" if rank_of(found[0][0])[0] else "those on wrong results"
    order = f", {first} first" if len(found) > 1 else ""
    typer.echo(err=True)
    show(Text(f"{plural(len(found), 'finding')} in {scope}{order}", "bold"), to_stderr=True)
    on_results = sum(not rank_of(finding)[0] for finding, _ in found)
    shown = max(_SHOWN_OF_FINISHED, min(on_results, _SHOWN_ON_RESULTS))
    for number, (finding, query) in enumerate(found[:shown], 1):
        show(numbered_findings([finding], query.recording, number), to_stderr=True)
    if rest := found[shown:]:
        typer.echo(err=True)
        for file in dict.fromkeys(query.file for _, query in rest):
            typer.echo(f"For more: planscope check {for_a_shell(file)}", err=True)


def _show_of_killed(query: _Checked) -> None:
    if query.findings:
        typer.echo(err=True)
        show(findings_text(query.findings[:_SHOWN_OF_KILLED], query.recording), to_stderr=True)
    if any(each.fix and each.fix.edits and each.fix.keeps_result for each in query.findings):
        typer.echo(f"\nTo make the fixes: planscope fix {for_a_shell(query.file.parent)} --write", err=True)
    if len(query.findings) > _SHOWN_OF_KILLED:
        typer.echo(f"\nFor all {len(query.findings)}: planscope check {for_a_shell(query.file)}", err=True)


def _gaps(recordings: list[Recording]) -> Iterator[str]:
    of_polars = [recording for recording in recordings if recording.engine.name == "polars"]
    if sentence := unreported(of_polars):
        yield sentence
    places: dict[str, list[str]] = {}
    for recording in of_polars:
        for note in recording.notes if recording.outcome.status == "ok" else ():
            places.setdefault(note, []).append(recording.name or "a query")
    for note, names in list(places.items())[:_MAX_NOTES]:
        yield printable(f"{', '.join(dict.fromkeys(names))}: {note}")
