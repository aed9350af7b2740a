"""`planscope ui`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from morselflow.config import current_settings
from planscope.app import server
from planscope.app.entries import GalleryQuery, Opening, OwnQuery, run_at
from planscope.app.folders import RunFolder
from planscope.capture.folders import journals_in, recording_files
from planscope.cli.arguments import DataOption, LogOption, TableOption, tables_given
from planscope.cli.exits import fail, refusing_bad_input
from planscope.lessons.folder import lessons_at
from planscope.lessons.lesson import ENDINGS
from planscope.queries.query_file import SUFFIXES, find_query, in_gallery


def ui(
    file: Annotated[
        str | None,
        typer.Argument(
            help="A recording (.json), Polars' plan (.dot), a query (.py, .sql), a gallery name, "
            "a lesson (.md), or a folder of recordings or of lessons."
        ),
    ] = None,
    log: LogOption = None,
    table: TableOption = None,
    data: DataOption = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="[default: any free port]")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's URL.")] = False,
) -> None:
    with refusing_bad_input():
        current_settings()
        if log and not (file and Path(file).is_file()):
            fail("--log goes with Polars' DOT file. Name that too.")
        opening = None if file is None else _opening(file, log)
        tables = tables_given(table, data)

    try:
        listener = server.listen(port or 0)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        fail(f"Cannot listen on port {port}: {reason}. Choose another with --port, or leave it out.")
    server.serve(listener, opening, tables, open_browser=not no_browser)


def _opening(given: str, log: Path | None) -> Opening:
    path = Path(given)
    if log:
        return run_at(path, log)
    if in_gallery(given):
        return GalleryQuery(find_query(given))
    if path.is_dir() and (recording_files(path) or _is_empty(path) or journals_in(path)):
        return RunFolder(path)
    if path.is_dir() or path.suffix.lower() in ENDINGS:
        lessons_at(path)  # So that a mistake is told here, and not only on the page.
        return path
    if path.suffix.lower() in (".json", ".dot") or (path.suffix.lower() not in SUFFIXES and path.exists()):
        return run_at(path)
    return OwnQuery(find_query(given))


def _is_empty(folder: Path) -> bool:
    """`planscope record` may have made it a moment ago, and be about to write its first recording."""
    return all(file.name.startswith(".") or not file.stat().st_size for file in folder.iterdir())
