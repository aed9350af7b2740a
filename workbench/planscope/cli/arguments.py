"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

import morselflow
import planscope_gallery
from morselflow.config import current_settings
from morselflow.text import printable
from planscope.capture.opening import load
from planscope.cli.exits import fail
from planscope.queries.job import Job, Options
from planscope.queries.query_file import find_query
from planscope.recording.model import Recording

QueryArgument = Annotated[
    str,
    typer.Argument(
        metavar="QUERY",
        help="A .py file that leaves a LazyFrame named `query`, or a gallery name such as tpch/q03.",
    ),
]
LogOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="With Polars' DOT file: the same run's stderr under POLARS_VERBOSE=1."),
]
ScaleOption = Annotated[
    float | None,
    typer.Option(help=f"The size of the gallery's TPC-H data.  [default: {planscope_gallery.DEFAULT_SCALE}]"),
]
ThreadsOption = Annotated[int | None, typer.Option(help="The engine's threads.  [default: one a core]")]
MorselRowsOption = Annotated[
    int | None, typer.Option(help="The most rows that a source puts in a morsel.  [default: 100000]")
]
# Hidden because the engine cannot spill, and refuses any limit with that reason.
MemoryLimitOption = Annotated[str | None, typer.Option(hidden=True)]


def recording_with_plan(path: Path, log: Path | None = None) -> Recording:
    recording = load(path, log=log)
    if not recording.nodes:
        fail(f"{printable(str(path))} holds no plan: its query ended before one was made.")
    return recording


def job_for(query: str, options: Options, memory_limit: str | None = None) -> Job:
    """Check the settings now, so that a wrong one counts as wrong usage and not as a failed query."""
    with morselflow.Config(
        threads=options.threads, morsel_rows=options.morsel_rows, memory_limit=memory_limit
    ):
        current_settings()
    if options.scale is not None:
        planscope_gallery.check_scale(options.scale)
    return Job(find_query(query), options, scale_must_matter=options.scale is not None)
