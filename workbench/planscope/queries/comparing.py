"""Comparing the results of query files and result files. No sink of a query runs."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from morselflow.exceptions import PolarsError
from planscope.analysis.units import plural
from planscope.data.comparing.compare import compare_results
from planscope.data.comparing.comparison import ResultComparison
from planscope.data.comparing.engines import Disagreement, first_disagreement, runners_for
from planscope.data.comparing.results import Result, result_of
from planscope.data.frames import FrameError
from planscope.data.written.reading import as_written
from planscope.queries.evaluation import Query
from planscope.queries.job import Job, Options, QueryFailedError
from planscope.queries.query_file import QueryFile


def compare_sides(
    a: Job | Path,
    b: Job | Path,
    *,
    on: Sequence[str] | None = None,
    ordered: bool | None = None,
    tolerance: float | None = None,
) -> list[ResultComparison]:
    """One for each result. Raises QueryFailedError if a query fails, and FrameError for bad input."""

    def compared(ours: list[Result], theirs: list[Result]) -> list[ResultComparison] | FrameError:
        if len(ours) != len(theirs):
            return FrameError(
                f"A has {plural(len(ours), 'result')} and B has {len(theirs)}, so they do not pair up."
            )
        try:
            pairs = zip(ours, theirs, strict=True)
            return [compare_results(*pair, on=on, ordered=ordered, tolerance=tolerance) for pair in pairs]
        except FrameError as error:  # It is no failure of the query.
            return error

    ours = _read(a) if isinstance(a, Path) else a.ask(_results)
    # Finding a sort's ties may run a query again, which needs the job's folder.
    found = compared(ours, _read(b)) if isinstance(b, Path) else b.ask(lambda q: compared(ours, _results(q)))
    if isinstance(found, FrameError):
        raise found
    return found


def disagreements_in(
    file: QueryFile, options: Options, tolerance: float | None = None
) -> tuple[list[str], list[Disagreement]]:
    """The engines that ran the file, and for each result on which two disagree, the first such step."""

    def search(query: Query) -> tuple[list[str], list[Disagreement]]:
        written = as_written(query)
        found = (first_disagreement(written, output, tolerance) for output in written.outputs)
        return list(runners_for(written)), [each for each in found if each is not None]

    if not file.is_sql and find_spec("polars"):
        with suppress(QueryFailedError):  # It may use what only morselflow has. Any other error comes again.
            return Job(file, options.model_copy(update={"engine": "polars"})).ask(search)
    return Job(file, options.model_copy(update={"engine": None})).ask(search)


def _results(query: Query) -> list[Result]:
    return [result_of(frame) for frame in (query if isinstance(query, list | tuple) else [query])]


def _read(path: Path) -> list[Result]:
    try:
        return [result_of(path)]
    except PolarsError as error:
        raise FrameError(error.args[0]) from None
