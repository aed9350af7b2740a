"""`planscope show`."""

from pathlib import PureWindowsPath
from typing import Annotated

import typer
from rich.text import Text

from planscope.analysis.findings import findings_of
from planscope.analysis.memory import resident_sizes
from planscope.analysis.step_lines import step_lines
from planscope.analysis.units import plural
from planscope.cli import outputs
from planscope.cli.arguments import LogOption, StepsOption, UnfoldOption
from planscope.cli.exits import refusing_bad_input
from planscope.cli.recordings import RECORDINGS_HELP, names_a_folder, run_given
from planscope.fixes import findings_with_fixes
from planscope.recording.model import Recording
from planscope.recording.runs import SavedQuery, most_telling
from planscope.recording.sources import place_text
from planscope.render.terminal.findings import findings_text
from planscope.render.terminal.plan import ending_text, metrics_table
from planscope.render.terminal.script import QueryRow, queries_table
from planscope.render.terminal.steps import steps_table
from plantext import printable

_MOST_IN_FULL = 5


def show(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help=RECORDINGS_HELP)],
    unfold: UnfoldOption = False,
    steps: StepsOption = False,
    log: LogOption = None,
) -> None:
    with refusing_bad_input():
        queries = run_given(recordings, log).queries
    is_folder = any(map(names_a_folder, recordings))
    if len(recordings) == 1 and not is_folder:
        print_run(queries[0].recording, unfold=unfold, steps=steps)
        return

    outputs.show(queries_table([_row(query) for query in queries]))
    chosen = (
        [queries[at] for at in most_telling([each.recording for each in queries], _MOST_IN_FULL)]
        if is_folder
        else queries
    )
    for file, recording in ((query.file, query.recording) for query in chosen):
        place = f" {place_text(recording.source)}" if recording.source else ""
        outputs.show(Text.assemble("\n", (printable(file.name), "bold underline"), printable(place), "\n"))
        print_run(recording, unfold=unfold, steps=steps)
    if left_out := len(queries) - len(chosen):
        typer.echo(f"\nNot shown in full: {plural(left_out, 'query')}. Name a file to see its plan.")


def print_run(recording: Recording, *, unfold: bool = False, steps: bool = False) -> None:
    """What is printed of a run, whether it is fresh or saved."""
    outputs.show(metrics_table(recording, unfold=unfold) if recording.nodes else Text("It has no plan."))
    if steps or recording.audit:
        typer.echo()
        print_steps(recording)
    if ending := ending_text(recording):
        typer.echo()
        outputs.show(ending)
    if findings := findings_with_fixes(recording):
        typer.echo()
        outputs.show(findings_text(findings, recording))
    for note in recording.notes:
        typer.echo(f"\n{printable(note)}", err=True)


def print_steps(recording: Recording) -> None:
    """The query as it was written."""
    lines = step_lines(recording, findings_of(recording))
    outputs.show(steps_table(lines, is_audited=recording.audit is not None))


def _row(query: SavedQuery) -> QueryRow:
    recording, resident = query.recording, resident_sizes(query.recording)
    source = recording.source
    return QueryRow(
        place=f"{PureWindowsPath(source.file).name}:{source.line}" if source else recording.name,
        engine=printable(recording.engine.name),
        status=recording.outcome.status,
        wall_ns=recording.wall_ns,
        peak_before=None,
        held_before=resident[0] if resident else None,
        peak=max(resident, default=None),
        file=query.file.name,
    )
