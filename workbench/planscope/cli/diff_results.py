"""The part of `planscope diff` that compares rows: of two queries or result files, or of two engines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from morselflow.io.formats import PLAIN_TEXT, format_of
from planscope.cli.arguments import job_for
from planscope.cli.exits import QUERY_FAILED, fail, refusing_bad_input
from planscope.data.comparing.compare import check_tolerance
from planscope.data.comparing.comparison import ResultComparison
from planscope.queries.comparing import compare_sides, disagreements_in
from planscope.queries.job import Job, Options, QueryFailedError
from planscope.queries.query_file import SUFFIXES, in_gallery
from planscope.render.terminal.results import as_json, comparison_lines
from plantext import printable

RESULTS_DIFFER = 1

KeyOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="COLUMN", help="For results: a column of the key that pairs rows.  [default: guessed]"
    ),
]
OrderOption = Annotated[
    bool | None,
    typer.Option(
        "--ordered/--unordered", help="For results: whether the order of rows counts.  [default: if sorted]"
    ),
]
ToleranceOption = Annotated[
    float | None, typer.Option(help="For results: the share by which two floats may differ.  [default: 1e-9]")
]
EnginesOption = Annotated[
    bool, typer.Option("--engines", help="Run one query on each engine, and find where two first disagree.")
]


class Terms(NamedTuple):
    """What counts as the same."""

    on: list[str] | None
    ordered: bool | None
    tolerance: float | None


def names_a_query(given: Path) -> bool:
    """Whether the argument is a query's file, or a name in the gallery."""
    return given.suffix.lower() in SUFFIXES or in_gallery(given.as_posix())


def names_a_result(given: Path) -> bool:
    """Whether it is a query, a file of rows, or a folder of such files. A `.json` file is a recording."""
    if not given.is_dir():
        return names_a_query(given) or _holds_rows(given) or given.suffix.lower() in PLAIN_TEXT
    return not any(given.glob("*.json")) and any(map(_holds_rows, given.rglob("*")))


def diff_results(arguments: Sequence[Path], terms: Terms, options: Options, *, wants_json: bool) -> None:
    """Print how the two results differ, and exit with 1 if they do."""
    if len(arguments) != 2:
        fail("Name two queries or result files, or one query with --engines.")
    if other := next((each for each in arguments if not names_a_result(each)), None):
        fail(f"{printable(str(other))} is neither a query nor a result file, so it has no rows to compare.")
    if options != Options() and not any(map(names_a_query, arguments)):
        fail("--table, --data and --scale are for queries, and these are result files.")
    try:
        with refusing_bad_input():
            check_tolerance(terms.tolerance)
            a, b = (_side(given, options, arguments) for given in arguments)
            comparisons = compare_sides(a, b, **terms._asdict())
    except QueryFailedError as error:
        fail(str(error), QUERY_FAILED)
    if wants_json:
        typer.echo(as_json(comparisons))
    else:
        typer.echo(
            "\n".join(
                f"{letter}  {printable(str(name))}" for letter, name in zip("AB", arguments, strict=True)
            )
        )
        _print(comparisons)
    raise typer.Exit(0 if all(each.same for each in comparisons) else RESULTS_DIFFER)


def diff_engines(arguments: Sequence[Path], terms: Terms, options: Options, *, wants_json: bool) -> None:
    """Print the first step at which two engines disagree, and exit with 1 if there is one."""
    if len(arguments) != 1 or not names_a_query(arguments[0]):
        fail("--engines takes one query.")
    if terms.on or terms.ordered is not None or wants_json:
        fail("--engines does not go with --on, --ordered, --unordered or --json.")
    try:
        with refusing_bad_input():
            check_tolerance(terms.tolerance)
            file = job_for(arguments[0].as_posix(), options).file
            engines, found = disagreements_in(file, options, terms.tolerance)
    except QueryFailedError as error:
        fail(str(error), QUERY_FAILED)
    if not found:
        typer.echo(f"The results are the same on {', '.join(engines)}.")
    for disagreement in found:
        typer.echo("\n".join(disagreement.sentences))
        _print([] if disagreement.comparison is None else [disagreement.comparison])
    raise typer.Exit(RESULTS_DIFFER if found else 0)


def _holds_rows(file: Path) -> bool:
    return format_of(file) is not None and file.suffix.lower() != ".json"


def _side(given: Path, options: Options, both: Sequence[Path]) -> Job | Path:
    if not names_a_query(given):
        given.stat()
        return given
    # The tables are for SQL, which only one side may be.
    if given.suffix.lower() != ".sql" and any(each.suffix.lower() == ".sql" for each in both):
        options = options.model_copy(update={"tables": {}})
    return job_for(given.as_posix(), options)


def _print(comparisons: Sequence[ResultComparison]) -> None:
    for number, comparison in enumerate(comparisons, start=1):
        typer.echo(f"\nResult {number}" if len(comparisons) > 1 else "")
        typer.echo("\n".join(comparison_lines(comparison)))
