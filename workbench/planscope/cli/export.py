"""`planscope export`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from planscope.analysis.alike import folded_plan
from planscope.cli.arguments import LogOption, UnfoldOption, recording_with_plan
from planscope.cli.exits import fail, refusing_bad_input
from planscope.cli.outputs import PLAN_FORMATS, check_target, ending_of, write_bytes, write_plan
from planscope.recording.model import Recording
from planscope.recording.redaction import redacted
from planscope.recording.writing import to_json
from planscope.render.html.standalone import standalone_page
from planscope.render.trace import trace
from plantext import printable

_RUN_FORMATS: dict[str, Callable[[Recording], str]] = {
    ".html": standalone_page,
    ".trace.json": trace,
    ".json": to_json,
}


def export(
    file: Annotated[
        Path, typer.Argument(metavar="RECORDING", help="A saved recording, or Polars' DOT file.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="The viewer (.html), the plan (.dot, .svg, .png), a trace (.trace.json) or a copy (.json).",
        ),
    ],
    phase: Annotated[
        int | None,
        typer.Option(metavar="N", help="Draw this phase's states into the plan. Phases count from 1."),
    ] = None,
    no_metrics: Annotated[
        bool, typer.Option("--no-metrics", help="Draw the plan without times, memory, rows and lines.")
    ] = False,
    unfold: UnfoldOption = False,
    redact: Annotated[
        bool, typer.Option("--redact", help="Leave out paths, literals and source text.")
    ] = False,
    log: LogOption = None,
) -> None:
    with refusing_bad_input():
        check_target(output, [*PLAN_FORMATS, *_RUN_FORMATS])
        ending, name = ending_of(output, _RUN_FORMATS), printable(str(file))
        if ending and phase is not None:
            fail(f"--phase is for {' or '.join(PLAN_FORMATS)}. A {ending} file holds every phase.")
        if ending and (no_metrics or unfold):
            option = "--no-metrics" if no_metrics else "--unfold"
            fail(f"{option} is for {' or '.join(PLAN_FORMATS)}. A {ending} file holds the whole run.")
        recording = recording_with_plan(file, log)
        recording = redacted(recording) if redact else recording
        if output.exists() and output.samefile(file):
            fail(f"Cannot write {name}: it is the recording itself.")
        if phase is not None and not 1 <= phase <= len(recording.phases):
            known = f"it takes 1 to {len(recording.phases)}" if recording.phases else "it holds no phases"
            fail(f"--phase {phase} is not in {name}: {known}.")
        if ending == ".trace.json" and all(entry.start_ns is None for entry in recording.phases):
            fail(f"{name} holds no times, so there is no trace to write.")

        if ending:
            write_bytes(_RUN_FORMATS[ending](recording).encode(), output)
        else:
            drawn, index = folded_plan(recording, unfold=unfold), None if phase is None else phase - 1
            write_plan(drawn, output, metrics=not no_metrics, phase_index=index)
