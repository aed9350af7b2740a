"""`planscope run`."""

from pathlib import Path
from typing import Annotated

import typer

from planscope.capture.morselflow.row_sampling import check_keep_rows
from planscope.cli.arguments import (
    AuditOption,
    DataOption,
    DigestOption,
    MemoryLimitOption,
    MorselRowsOption,
    QueryArgument,
    ScaleOption,
    StepsOption,
    TableOption,
    ThreadsOption,
    job_for,
    tables_given,
)
from planscope.cli.exits import fail, refusing_bad_input, stop_if_failed
from planscope.cli.outputs import RESULT_FORMATS, check_target, write_result
from planscope.cli.progress import showing
from planscope.cli.show import print_run, print_steps
from planscope.queries.job import Options
from planscope.recording.model import frames_of
from planscope.recording.writing import save
from plantext import printable


def run(
    query: QueryArgument,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="RESULT", help="Write the result: .parquet, .csv or .arrow."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the recording as .json, even if the run fails.")
    ] = None,
    keep_rows: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Keep each pipe's first N rows, the morsels' moves, and N of an audit's keys.",
        ),
    ] = None,
    digest: DigestOption = False,
    audit: AuditOption = False,
    steps: StepsOption = False,
    table: TableOption = None,
    data: DataOption = None,
    scale: ScaleOption = None,
    threads: ThreadsOption = None,
    morsel_rows: MorselRowsOption = None,
    memory_limit: MemoryLimitOption = None,
) -> None:
    with refusing_bad_input():
        check_target(output, RESULT_FORMATS)
        check_target(record, [".json"])
        if keep_rows is not None:
            check_keep_rows(keep_rows, "--keep-rows")
            if record is None and not audit:
                fail("--keep-rows puts rows in the recording, so it needs --record FILE.")
        if digest and record is None:
            fail("--digest puts a digest in the recording, so it needs --record FILE.")
        options = Options(
            threads=threads,
            morsel_rows=morsel_rows,
            memory_limit=memory_limit,
            scale=scale,
            keep_rows=keep_rows,
            digest=digest,
            audit=audit,
            tables=tables_given(table, data),
        )
        job = job_for(query, options)
        with showing(job.progress):
            recording = job.run()
        # With no plan there is nothing to keep, and an earlier recording is worth more.
        if record and recording.nodes:
            save(recording, record)
            if recording.holds_data:
                held = "rows" if recording.kept else "digests" if recording.digests else "keys"
                typer.echo(f"{printable(str(record))} holds {held} of the query's data.", err=True)
        if recording.audit and recording.outcome.status != "ok":
            print_steps(recording)
        stop_if_failed(recording)

        frames = frames_of(recording)
        if output:
            if len(frames) > 1:
                fail(f"-o writes one result, but `query` is a list of {len(frames)}.")
            write_result(frames[0].to_arrow(), output)
    for frame in frames:
        typer.echo(f"{frame!r}\n")
    print_run(recording, steps=steps)
