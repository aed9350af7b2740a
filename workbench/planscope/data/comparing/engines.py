"""`planscope.compare_engines`: the first step of a query at which two engines disagree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import morselflow
from planscope.data.comparing.compare import check_tolerance, compare_results
from planscope.data.comparing.comparison import ResultComparison
from planscope.data.comparing.results import Result, result_of
from planscope.data.frames import Frame
from planscope.data.places import AtAStep, Place, place_of
from planscope.data.written import operations
from planscope.data.written.operations import Operation, WrittenQuery
from planscope.data.written.reading import leading_to, read_one
from plantext import printable

Runners = dict[str, Callable[[Frame], Frame]]
"""What collects a LazyFrame, by the engine's name."""


@dataclass(frozen=True, repr=False)
class Disagreement(AtAStep):
    """The first step whose output is not the same on two engines."""

    _place: Place
    engines: tuple[str, str]
    """The one that is A in the `comparison`, and the one that is B."""
    comparison: ResultComparison | None
    """How the step's rows differ. None if the second engine fails there."""
    remark: str | None
    """That engine's error, or why the query may leave the difference open."""

    @property
    def sentences(self) -> list[str]:
        """Where the engines part, and the remark."""
        a, b = self.engines
        return [f"{a} (A) and {b} (B) first disagree at {self._place}.", *filter(None, [self.remark])]

    def __repr__(self) -> str:
        return "\n".join([*self.sentences, *([repr(self.comparison)] if self.comparison is not None else [])])


def compare_engines(query: Frame, *, tolerance: float | None = None) -> Disagreement | None:
    """Run a LazyFrame on each engine that can, and find the first step at which two disagree, if they do.

    A Polars frame runs on Polars in memory, on Polars' streaming engine and on morselflow. A morselflow frame
    runs on its two executors. If the results differ, the query is run up to each step in turn, and that
    step's rows are held in memory. No sink runs. `tolerance` is as for `compare`.
    """
    check_tolerance(tolerance)
    written = read_one(query, "compare_engines")
    return first_disagreement(written, written.outputs[0], tolerance)


def runners_for(written: WrittenQuery) -> Runners:
    """The first is the one that the others are compared with."""

    def collect(engine: object, frame: Frame) -> Frame:
        return frame.collect(engine=engine)

    if written.engine is morselflow:
        return {"morselflow in memory": partial(collect, "in-memory"), "morselflow": partial(collect, "auto")}
    runners: Runners = {
        "Polars in memory": partial(collect, "in-memory"),
        "Polars streaming": partial(collect, "streaming"),
    }
    try:
        from planscope.adapter.engine import MorselflowEngine
    except ImportError:  # The adapter needs a later Polars.
        return runners
    return runners | {"morselflow": partial(collect, MorselflowEngine())}


def first_disagreement(
    written: WrittenQuery, output: Operation, tolerance: float | None
) -> Disagreement | None:
    """As `compare_engines`, for one output of a query that has been read."""
    runners = runners_for(written)
    at_the_end = _disagreement(written, output, runners, tolerance)
    if at_the_end is None:
        return None
    runners = {name: runners[name] for name in at_the_end.engines}
    for operation in leading_to(output)[:-1]:
        # An optimizer never makes all the pairs of a cross join that a filter follows.
        if not (isinstance(operation, operations.Join) and operation.how == "cross"):
            try:
                if found := _disagreement(written, operation, runners, tolerance):
                    return found
            except Exception:  # Both fail on rows which the whole query never reads.
                continue
    return at_the_end


def _disagreement(
    written: WrittenQuery, operation: Operation, runners: Runners, tolerance: float | None
) -> Disagreement | None:
    """Raises the first engine's error if all of them fail."""
    results: dict[str, Result] = {}
    errors: dict[str, BaseException] = {}
    for name, collect in runners.items():
        try:
            results[name] = result_of(collect(operation.frame), operation.frame)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # Polars' panics are not Exceptions.
            errors[name] = error
    if not results:
        raise next(iter(errors.values()))
    place, (first, *others) = place_of(written, operation), results
    if errors:
        name, failure = next(iter(errors.items()))
        message = str(failure).strip().partition("\n")[0]
        return Disagreement(place, (first, name), None, printable(f"It fails on {name}: {message}", 300))
    for name in others:
        found = compare_results(results[first], results[name], tolerance=tolerance)
        if not found.same:
            return Disagreement(place, (first, name), found, _leeway(operation))
    return None


def _leeway(operation: Operation) -> str | None:
    if isinstance(operation, operations.Slice) or (
        isinstance(operation, operations.Unique) and operation.keep != "none"
    ):
        return "Which rows this step keeps depends on their order. Unless a sort fixes that, both are right."
    return None
