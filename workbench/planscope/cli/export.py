"""`planscope export`."""

from pathlib import Path
from typing import Annotated

import typer

from morselflow.text import printable
from planscope.cli.exits import fail, refusing_bad_input
from planscope.cli.outputs import PLAN_FORMATS, check_target, write_plan
from planscope.recording.reading import load


def export(
    file: Annotated[Path, typer.Argument(metavar="RECORDING", help="A file that `run --record` saved.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .dot, .svg or .png file.")
    ],
) -> None:
    """Draw the plan of a saved recording."""
    with refusing_bad_input():
        check_target(output, PLAN_FORMATS)
        recording = load(file)
        if not recording.nodes:
            fail(f"{printable(str(file))} holds no plan: its query ended before one was made.")
        write_plan(recording, output)
