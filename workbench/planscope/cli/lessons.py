"""`planscope lessons`."""

from pathlib import Path
from typing import Annotated

import typer

from morselflow.config import current_settings
from planscope.analysis.units import plural
from planscope.cli.exits import QUERY_FAILED, fail, refusing_bad_input, stop_if_failed
from planscope.lessons.folder import built_in_lessons, lessons_at
from planscope.lessons.running import run_lesson
from planscope.lessons.site import site_of, write_site
from plantext import printable


def lessons(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The folder to write the site into.")
    ],
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FOLDER]", help="A folder of lessons, or one lesson.  [default: the gallery's]"
        ),
    ] = None,
) -> None:
    with refusing_bad_input():
        current_settings()
        if output.exists() and not output.is_dir():
            fail(printable(f"Cannot write the site into {output}: it is a file."))
        runs = []
        for lesson in built_in_lessons() if folder is None else lessons_at(folder):
            for warning in lesson.warnings:
                typer.echo(f"Warning: {warning}", err=True)
            runs.append(run_lesson(lesson))
            if runs[-1].recording.outcome.status == "cancelled":
                stop_if_failed(runs[-1].recording)
        if mistakes := [mistake for each in runs for mistake in each.guide.mistakes]:
            fail("\n".join(mistakes), QUERY_FAILED)
        write_site(site_of(runs), output)
    typer.echo(printable(f"Wrote {plural(len(runs), 'lesson')}. Open {output / 'index.html'}"))
