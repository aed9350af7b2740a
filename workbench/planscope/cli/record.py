"""`planscope record`."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from morselflow.sizes import parse_size
from planscope.adapter.versions import SUPPORTED
from planscope.analysis.units import plural
from planscope.cli.arguments import AuditOption, DigestOption
from planscope.cli.exits import fail, refusing_bad_input
from plantext import printable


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
    audit: AuditOption = False,
    engine: Annotated[
        Literal["polars", "morselflow"],
        typer.Option(
            help="With morselflow, Polars' queries run on that engine, which reports memory by node."
        ),
    ] = "polars",
    digest: DigestOption = False,
    no_progress: Annotated[
        bool,
        typer.Option("--no-progress", help="On a terminal, do not show the running query on the last row."),
    ] = False,
) -> None:
    if os.name != "posix":
        fail("`planscope record` needs Linux or macOS. Here, call planscope.record(query) from Python.")
    # These use signals that Windows lacks.
    from planscope.capture.script.process import ScriptProcess
    from planscope.capture.script.running import record_script
    from planscope.cli.record_summary import summarize
    from planscope.cli.status_line import showing_status

    command = [_interpreter(python), *_target(module, arguments or [])]
    with refusing_bad_input():
        limit = None if max_memory is None else parse_size(max_memory, "--max-memory")
        extras = [name for name, is_wanted in (("audit", audit), ("digest", digest)) if is_wanted]
        if engine == "morselflow":
            _require_adapter(command[0], streaming=streaming)
            extras.append("morselflow")
        _make_folder(output)
        watcher = None if no_progress else partial(showing_status, limit=limit)
        run = record_script(
            ScriptProcess(command, limit, streaming=streaming, extras=extras), output, watcher
        )

    summarize(run, output, streaming=streaming)
    if errors := list(run.folder.errors.values()):
        lost = plural(len(errors), "recording")
        fail(printable(f"{lost} could not be written to {output}: {errors[0].strerror}."), run.code or 2)
    raise typer.Exit(run.code)


def _interpreter(given: str | None) -> str:
    if given is None:
        return sys.executable
    found = shutil.which(Path(given) / "bin" / "python" if Path(given).is_dir() else given)
    if found is None:
        fail(f"--python {printable(given)} is neither a program nor an environment with a bin/python.")
    return str(found)


def _require_adapter(interpreter: str, *, streaming: bool) -> None:
    """Refuse now what would otherwise fail in the script's `import polars`."""
    if streaming:
        fail("--streaming chooses one of Polars' engines, so it does not go with --engine morselflow.")
    probe = "from planscope.adapter.versions import require_polars; require_polars()"
    tried = subprocess.run([interpreter, "-P", "-c", probe], capture_output=True, text=True, check=False)
    if tried.returncode:
        _, found, cause = tried.stderr.strip().rpartition("\nImportError: ")
        needs = f"--engine morselflow needs planscope and Polars {SUPPORTED} in {interpreter}."
        fail(printable(cause if found else needs))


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
