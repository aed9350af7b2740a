"""`planscope record`."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from morselflow.sizes import parse_size
from morselflow.text import printable
from planscope.analysis.figures import plural, size
from planscope.analysis.findings import findings_of
from planscope.capture.opening import load
from planscope.capture.polars.assembly import is_before_2
from planscope.capture.polars.entry import Entry
from planscope.cli.exits import fail, refusing_bad_input
from planscope.cli.outputs import show
from planscope.render.terminal_findings import findings_text
from planscope.render.terminal_script import QueryRow, queries_table

if TYPE_CHECKING:
    from planscope.capture.script.running import ScriptRun

_FINDINGS_SHOWN = 3


def record(
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="DIR", help="The folder for the recordings, one a query."),
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="SCRIPT [-- ARGS]", help="A Python script, and after -- its own arguments."),
    ] = None,
    module: Annotated[
        str | None,
        typer.Option("-m", "--module", metavar="MODULE", help="Run a module in place of a script."),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(
            metavar="PATH", help="Another Python, or its environment. It needs Polars, not planscope."
        ),
    ] = None,
    streaming: Annotated[
        bool, typer.Option("--streaming", help="Make a plain collect() stream, as it does from Polars 2 on.")
    ] = False,
    max_memory: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE", help="Stop the script when its resident memory passes this, such as 4GB."
        ),
    ] = None,
) -> None:
    """Run a script unchanged, record each of its Polars or morselflow queries, and exit with its code."""
    if os.name != "posix":
        fail("`planscope record` needs Linux or macOS. Here, call planscope.record(query) from Python.")
    from planscope.capture.script.process import ScriptProcess
    from planscope.capture.script.running import record_script

    command = [_interpreter(python), *_target(module, arguments or [])]
    with refusing_bad_input():
        limit = None if max_memory is None else parse_size(max_memory, "--max-memory")
        _make_folder(output)
        run = record_script(ScriptProcess(command, limit, streaming=streaming), output)

    if rows := list(_rows(run)):
        typer.echo(err=True)
        show(queries_table(rows), to_stderr=True)
    for remark in _remarks(run, streaming=streaming):
        typer.echo(f"\n{remark}", err=True)
    _explain_the_kill(run)
    if last_word := _last_word(run, output):
        typer.echo(f"\n{last_word}", err=True)
    if error := run.folder.error:
        fail(
            printable(f"A recording could not be written: {error.filename}: {error.strerror}."), run.code or 2
        )
    raise typer.Exit(run.code)


def _interpreter(given: str | None) -> str:
    if given is None:
        return sys.executable
    found = shutil.which(Path(given) / "bin" / "python" if Path(given).is_dir() else given)
    if found is None:
        fail(f"--python {printable(given)} is neither a program nor an environment with a bin/python.")
    return str(found)


def _target(module: str | None, arguments: list[str]) -> list[str]:
    if module is not None:
        return ["-m", module, *arguments]
    if not arguments:
        fail("Name the script to run, or a module with -m.")
    if not Path(arguments[0]).exists():
        fail(f"{printable(arguments[0])}: No such file or directory.")
    return ["--", *arguments]


def _make_folder(path: Path) -> None:
    if path.exists() and not path.is_dir():
        fail(f"Cannot write to {printable(str(path))}: it is a file, and -o names a folder.")
    path.mkdir(parents=True, exist_ok=True)
    if not os.access(path, os.W_OK):
        fail(f"Cannot write to {printable(str(path))}: it is read-only.")


def _rows(run: "ScriptRun") -> Iterator[QueryRow]:
    for entry in run.session.entries:
        saved, trace = run.folder.saved.get(entry), entry.trace
        outcome = saved.outcome if saved else trace.outcome
        resident = [sample.rss for sample in trace.memory if sample.rss]
        yield QueryRow(
            place=entry.place,
            engine=entry.engine
            if entry.streams is not False
            else f"polars {entry.function if _is_a_read(entry) else 'in-memory'}",
            status=outcome.status if outcome else "ok",
            wall_ns=trace.wall_ns,
            peak_before=entry.peak_before,
            held_before=resident[0] if resident else None,
            peak=max(resident, default=None),
            file=saved.file.name if saved else None,
        )


def _remarks(run: "ScriptRun", *, streaming: bool) -> Iterator[str]:
    session = run.session
    if run.death:
        cut_short = [entry for entry in session.entries if entry.was_cut_short]
        places = ", ".join(printable(entry.place or "an unknown line") for entry in cut_short)
        yield f"{run.death} " + (f"It was in the query at {places}." if places else "No query was running.")
    if unstreamed := sum(entry.streams is False and not _is_a_read(entry) for entry in session.entries):
        remedy = 'Pass --streaming, and leave out any engine="in-memory".'
        if streaming or not is_before_2(session.version):
            remedy = 'Leave out any engine="in-memory".'
        yield (
            f"{_queries(unstreamed)} ran on the in-memory engine of Polars {session.version}, which has no "
            f"phases to record. {remedy}"
        )
    if session.missed:
        yield f"{_queries(session.missed)} ran with background=True, which Polars does not report on."


def _last_word(run: "ScriptRun", output: Path) -> str | None:
    session, folder = run.session, run.folder
    if folder.saved:
        after = f", numbered after the {folder.earlier} from before" if folder.earlier else ""
        where = printable(shlex.quote(str(output)))
        return (
            f"The script peaked at {size(session.peak or None)}. {plural(len(folder.saved), 'recording')} in "
            f"{where}{after}. To step through: planscope ui {where}"
        )
    has_been_told = session.missed or not all(map(_is_a_read, session.entries))
    return None if has_been_told else f"Nothing was recorded: {_why_nothing_ran(run)}"


def _is_a_read(entry: Entry) -> bool:
    return (entry.function or "").startswith("read_")


def _queries(number: int) -> str:
    return "1 query" if number == 1 else f"{number:,} queries"


def _why_nothing_ran(run: "ScriptRun") -> str:
    if run.session.pid is None:
        return "that Python did not load the recorder. It must heed PYTHONPATH and import `site`."
    elsewhere = "Queries in the processes that a script starts are not seen: record their own script."
    if run.session.version is None:
        return (
            "the script ran no streaming query, and did not import Polars. If Polars is in another "
            f"environment, pass that with --python. {elsewhere}"
        )
    return (
        "the script ran no streaming query. read_* and a DataFrame's methods run at once, on the "
        "in-memory engine: start from scan_* or .lazy(), end with collect() or sink_*, and on Polars 1 pass "
        f"--streaming. {elsewhere}"
    )


def _explain_the_kill(run: "ScriptRun") -> None:
    for saved in run.folder.saved.values():
        if saved.outcome and saved.outcome.status == "killed" and not run.folder.error:
            recording = load(saved.file)
            if findings := findings_of(recording)[:_FINDINGS_SHOWN]:
                typer.echo(err=True)
                show(findings_text(findings, recording), to_stderr=True)
