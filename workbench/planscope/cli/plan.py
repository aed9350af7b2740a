"""`planscope plan`."""

from pathlib import Path
from typing import Annotated

import typer

from planscope.analysis.alike import folded_plan
from planscope.cli.arguments import (
    DataOption,
    QueryArgument,
    ScaleOption,
    TableOption,
    UnfoldOption,
    job_for,
    tables_given,
)
from planscope.cli.exits import refusing_bad_input, stop_if_failed
from planscope.cli.outputs import PLAN_FORMATS, check_target, show, write_plan
from planscope.cli.progress import showing
from planscope.queries.job import Options
from planscope.render.terminal.plan import plan_text


def plan(
    query: QueryArgument,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write it instead: .dot, .svg or .png."),
    ] = None,
    unfold: UnfoldOption = False,
    table: TableOption = None,
    data: DataOption = None,
    scale: ScaleOption = None,
) -> None:
    with refusing_bad_input():
        check_target(output, PLAN_FORMATS)
        job = job_for(query, Options(scale=scale, tables=tables_given(table, data)))
        with showing(job.progress):
            recording = job.plan()
        stop_if_failed(recording)
        if output:
            write_plan(folded_plan(recording, unfold=unfold), output, metrics=False)
            return
    show(plan_text(recording, unfold=unfold))
