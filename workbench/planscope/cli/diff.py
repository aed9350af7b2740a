"""`planscope diff`."""

from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from planscope.analysis.compare import compare
from planscope.analysis.jobs.comparison import JobComparison, QueryChange, compare_jobs
from planscope.analysis.jobs.summary import examined
from planscope.capture.folders import listed_runs, loaded
from planscope.cli.arguments import DataOption, ScaleOption, TableOption, tables_given
from planscope.cli.diff_results import (
    EnginesOption,
    KeyOption,
    OrderOption,
    Terms,
    ToleranceOption,
    diff_engines,
    diff_results,
    names_a_result,
)
from planscope.cli.exits import fail, refusing_bad_input
from planscope.cli.outputs import for_a_shell, show
from planscope.cli.recordings import folder_and_number, names_a_folder, run_given
from planscope.queries.job import Options
from planscope.recording.runs import Run, SavedQuery, run_before
from planscope.render.terminal.comparison import comparison_text
from planscope.render.terminal.jobs import job_comparison_text
from plantext import printable


class _Side(NamedTuple):
    name: str
    run: Run[SavedQuery]


def diff(
    first: Annotated[
        Path,
        typer.Argument(
            metavar="A",
            help="From before a change: a recording, a folder, or DIR@1 for a folder's first run. A folder "
            "alone stands for its last two runs. Or a query or a result file, whose rows are compared.",
        ),
    ],
    others: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[B]...", help="From after it. Several files are sorted into their two runs."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the comparison as a JSON object.")] = False,
    on: KeyOption = None,
    ordered: OrderOption = None,
    tolerance: ToleranceOption = None,
    engines: EnginesOption = False,
    table: TableOption = None,
    data: DataOption = None,
    scale: ScaleOption = None,
) -> None:
    recordings = [first, *(others or ())]
    terms = Terms(on or None, ordered, tolerance)
    with refusing_bad_input():
        options = Options(scale=scale, tables=tables_given(table, data))
    if engines or any(map(names_a_result, recordings)):
        (diff_engines if engines else diff_results)(recordings, terms, options, wants_json=as_json)
    if terms != Terms(None, None, None) or options != Options():
        fail("Of the options, only --json is for recordings. The others need two queries or result files.")
    with refusing_bad_input():
        a, b = _sides(recordings)
    if len(recordings) == 2 and not any(map(names_a_folder, recordings)):
        before, after = a.run.queries[0].recording, b.run.queries[0].recording
        comparison = compare(before, after)
        if as_json:
            typer.echo(comparison.model_dump_json(indent=2))
        else:
            show(comparison_text(comparison, {"A": (a.name, before), "B": (b.name, after)}))
        return
    jobs = compare_jobs(examined(a.run), examined(b.run))
    if as_json:
        typer.echo(jobs.model_dump_json(indent=2))
        return
    show(job_comparison_text(jobs, (a.name, b.name)))
    if files := _most_changed(jobs):
        typer.echo(f"\nFor a query's nodes: planscope diff {' '.join(map(for_a_shell, files))}")


def _sides(arguments: list[Path]) -> tuple[_Side, _Side]:
    if len(arguments) == 1:
        return _last_two_runs(arguments[0])
    if len(arguments) == 2:
        a, b = (_Side(str(given), run_given([given])) for given in arguments)
        return a, b
    if folders := [given for given in arguments if names_a_folder(given)]:
        fail(
            f"diff compares two runs, and {printable(str(folders[0]))} is a whole one. Name it and one other."
        )
    groups: dict[Hashable, list[SavedQuery]] = {}
    for query in run_given(arguments).queries:
        groups.setdefault(query.job.run if query.job else query.file.parent, []).append(query)
    if len(groups) != 2:
        fail(
            f"diff compares two runs, and these files are from {len(groups)}. Files belong together if one "
            "`planscope record` made them, or else if they are in one folder."
        )
    a, b = (_Side(_name_of(files), Run(tuple(files), is_whole=False)) for files in groups.values())
    return a, b


def _name_of(queries: list[SavedQuery]) -> str:
    return f"{queries[0].file} and {len(queries) - 1:,} more" if len(queries) > 1 else str(queries[0].file)


def _last_two_runs(given: Path) -> tuple[_Side, _Side]:
    folder, number = folder_and_number(given)
    if number is not None or not folder.is_dir():
        fail(f"Name what {printable(str(given))} is to be compared with, or a folder that holds two runs.")
    runs = listed_runs(folder)
    earlier = run_before(runs, runs[-1])
    if earlier is None:
        fail(f"{printable(str(folder))} holds only one run. Record another into it, or name a second folder.")
    a, b = (_Side(f"{folder}@{runs.index(run) + 1}", loaded(run)) for run in (earlier, runs[-1]))
    return a, b


def _most_changed(jobs: JobComparison) -> tuple[Path, Path] | None:
    """A query that ended early in either run, or whose findings changed, or else whose time changed most."""

    def interest(query: QueryChange) -> tuple[bool, bool, int]:
        has_other_findings = bool(query.findings_new or query.findings_gone)
        return query.statuses != ("ok", "ok"), has_other_findings, abs(query.wall_ns.delta or 0)

    for query in sorted(jobs.queries, key=interest, reverse=True):
        if query.before and query.after:
            return Path(query.before.main_file), Path(query.after.main_file)
    return None
