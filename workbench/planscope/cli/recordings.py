"""How every command reads the recordings that it is given: files, a folder, or one run in a folder."""

import re
from collections.abc import Sequence
from pathlib import Path

import typer

from planscope.analysis.units import plural
from planscope.capture.folders import listed_runs, loaded
from planscope.capture.opening import load
from planscope.cli.arguments import recording_with_plan
from planscope.cli.exits import fail
from planscope.recording.runs import Run, SavedQuery
from plantext import printable

RECORDINGS_HELP = (
    "Recordings, or a folder of them. A folder stands for its latest run, and DIR@1 for its first."
)

_RUN_IN_FOLDER = re.compile(r"(.+)@(\d{1,9})")


def names_a_folder(given: str | Path) -> bool:
    """Whether the argument is a folder, or a run in one."""
    return folder_and_number(given)[0].is_dir()


def folder_and_number(given: str | Path) -> tuple[Path, int | None]:
    """`runs@2` is the second run in `runs`, unless something has that very name."""
    found = _RUN_IN_FOLDER.fullmatch(str(given))
    if found and not Path(given).exists() and Path(found[1]).is_dir():
        return Path(found[1]), int(found[2])
    return Path(given), None


def run_given(arguments: Sequence[str | Path], log: Path | None = None) -> Run[SavedQuery]:
    """The recordings that the arguments name, as one run. Call it inside `refusing_bad_input`."""
    if len(arguments) == 1 and not names_a_folder(arguments[0]):
        file = Path(arguments[0])
        return Run((SavedQuery(file, recording_with_plan(file, log)),), is_whole=False)
    if log:
        fail("--log goes with one DOT file, and not with a folder or several files.")
    if len(arguments) == 1:
        return _run_in_folder(arguments[0])
    queries: dict[Path, SavedQuery] = {}
    for given in arguments:
        named = (
            _run_in_folder(given).queries if names_a_folder(given) else [SavedQuery(Path(given), load(given))]
        )
        queries |= {query.file.resolve(): query for query in named}
    return Run(tuple(queries.values()), is_whole=False)


def _run_in_folder(given: str | Path) -> Run[SavedQuery]:
    folder, number = folder_and_number(given)
    runs, name = listed_runs(folder), printable(str(folder))
    if number is None:
        if len(runs) > 1:
            typer.echo(f"{name} holds {len(runs)} runs. This is the latest, {name}@{len(runs)}.", err=True)
        return loaded(runs[-1])
    if not 1 <= number <= len(runs):
        fail(f"There is no {printable(str(given))}: {name} holds {plural(len(runs), 'run')}, counted from 1.")
    return loaded(runs[number - 1])
