"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

import morselflow
import planscope_gallery
from morselflow.api.tables import tables_in
from morselflow.config import DEFAULT_MORSEL_ROWS, current_settings
from planscope.analysis.findings import RULE_NAMES
from planscope.capture.opening import load
from planscope.cli.exits import fail
from planscope.queries.job import Job, Options
from planscope.queries.query_file import QueryFile, find_query
from planscope.recording.model import Recording
from plantext import did_you_mean, printable

QueryArgument = Annotated[
    str,
    typer.Argument(
        metavar="QUERY",
        help="A .py file that leaves a LazyFrame named `query`, a .sql file, "
        "or a gallery name such as tpch/q03.",
    ),
]
AuditOption = Annotated[
    bool,
    typer.Option(
        "--audit",
        help="Also count each step's rows and each join's keys, with extra queries that call Python "
        "functions again.",
    ),
]
StepsOption = Annotated[
    bool,
    typer.Option("--steps", help="Also list the query's steps as written. An audited query's always are."),
]
LogOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="With Polars' DOT file: the same run's stderr under POLARS_VERBOSE=1."),
]
UnfoldOption = Annotated[
    bool, typer.Option("--unfold", help="Show each of several alike branches, and not one for them all.")
]
TableOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=PATH", help="A table for SQL: a file, a glob or a folder. Give one for each."),
]
DataOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Make each data file in this folder a table for SQL.")
]
ScaleOption = Annotated[
    float | None,
    typer.Option(help=f"The size of the gallery's TPC-H data.  [default: {planscope_gallery.DEFAULT_SCALE}]"),
]
ThreadsOption = Annotated[int | None, typer.Option(help="The engine's threads.  [default: one a core]")]
MorselRowsOption = Annotated[
    int | None,
    typer.Option(help=f"The most rows that a source puts in a morsel.  [default: {DEFAULT_MORSEL_ROWS}]"),
]
MemoryLimitOption = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE", help="Spill to disk past this, such as 256MB.  [default: about half the memory]"
    ),
]
DigestOption = Annotated[
    bool,
    typer.Option("--digest", help="Keep a digest of each result, sinks included, for `diff` to compare."),
]


def recording_with_plan(path: Path, log: Path | None = None) -> Recording:
    if path.is_dir():
        fail(f"{printable(str(path))} is a folder. Name a recording in it, or open it with `planscope ui`.")
    recording = load(path, log=log)
    # Planning itself may have filled memory, and a query on Polars' in-memory engine may have been audited.
    if not (recording.nodes or recording.outcome.suspects or recording.audit):
        fail(f"{printable(str(path))} holds no plan: its query ended before one was made.")
    return recording


def rules_in(lists: list[str], option: str, *, takes_all: bool = False) -> set[str]:
    """The rules that an option names, with commas between them."""
    named = [name.strip() for each in lists for name in each.split(",")]
    for name in named:
        if name not in RULE_NAMES and not (takes_all and name == "all"):
            hint = did_you_mean(name, RULE_NAMES) or f" The rules are {', '.join(RULE_NAMES)}."
            fail(f'{option}: there is no rule "{printable(name, 80)}".{hint}')
    return set(RULE_NAMES if "all" in named else named)


def job_for(query: str, options: Options) -> Job:
    return Job(checked_query(query, options), options, scale_must_matter=options.scale is not None)


def checked_query(query: str, options: Options) -> QueryFile:
    """Check the settings now, so that a wrong one counts as wrong usage and not as a failed query."""
    with morselflow.Config(
        threads=options.threads, morsel_rows=options.morsel_rows, memory_limit=options.memory_limit
    ):
        current_settings()
    if options.scale is not None:
        planscope_gallery.check_scale(options.scale)
    file = find_query(query)
    if options.tables and not file.is_sql:
        fail(f"--table and --data name the tables of a SQL query, and {printable(query)} is Python.")
    if file.is_sql and (options.tables or options.scale is not None):
        file = file.model_copy(update={"reads_tpch": options.scale is not None})
    return file


def tables_given(named: list[str] | None, folder: Path | None) -> dict[str, Path]:
    """The tables of --table and --data. One from --table hides the folder's of the same name."""
    tables: dict[str, Path] = {}
    for given in named or []:
        name, _, path = given.partition("=")
        if not name or not path:
            fail(f'--table takes NAME=PATH, as in orders=orders.csv, not "{printable(given)}".')
        if name.casefold() in map(str.casefold, tables):
            fail(f'--table names "{printable(name)}" twice.')
        tables[name] = Path(path).expanduser()
        if not (tables[name].exists() or any(mark in path for mark in "*?[")):
            fail(f"--table {printable(name)}: there is no file {printable(path)}.")
    if folder is None:
        return tables
    if not (found := tables_in(folder) if folder.is_dir() else None):
        problem = "is not a folder" if found is None else "holds no data files"
        fail(f"--data: {printable(str(folder))} {problem}.")
    taken = set(map(str.casefold, tables))
    return {name: path for name, path in found.items() if name.casefold() not in taken} | tables
