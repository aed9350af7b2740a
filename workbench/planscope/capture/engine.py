"""Running a morselflow query so as to get its Recording."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import morselflow
from morselflow.api.lazyframe import recipes_of
from morselflow.api.recipe import resolve_to_sinks
from morselflow.exceptions import QueryCancelledError
from morselflow.query import Query, warm_up
from planscope.capture.graph import nodes_of, pipes_of
from planscope.capture.memory import MemorySampler
from planscope.capture.phases import PhaseLog
from planscope.recording.model import Engine, Outcome, Recording

Queries = morselflow.LazyFrame | Sequence[morselflow.LazyFrame]


def record(query: Queries) -> Recording:
    """Run a LazyFrame, or a list of them as one graph, and return what happened.

    The DataFrame, or the list of them, is the recording's `result`. If the query fails, its error is raised
    with the recording so far as `error.recording`.
    """
    return Recorder().run(query)


def plan(query: Queries) -> Recording:
    """The plan alone, with the status "not-run"."""
    return _unrun(_planned(query), Outcome(status="not-run"))


class _Run(NamedTuple):
    query: Query
    log: PhaseLog
    memory: MemorySampler


class Recorder:
    """Records one run. Other threads may look at it, or cancel it, while it goes on."""

    def __init__(self) -> None:
        self._run: _Run | None = None
        self._cancelled = threading.Event()

    def run(self, query: Queries) -> Recording:
        try:
            planned = _planned(query)
            warm_up()
            log = PhaseLog(planned.graph)
            with MemorySampler(planned.graph, log.now) as memory:
                self._run = _Run(planned, log, memory)
                tables = planned.run([log, memory], self._cancelled)
        except (Exception, KeyboardInterrupt) as error:
            error.recording = self._recording(self._outcome_of(error))  # type: ignore[union-attr]
            raise
        recording = self._recording(Outcome(status="ok"))
        frames = [morselflow.DataFrame(table) for table in tables]
        recording._result = frames if isinstance(query, Sequence) else frames[0]
        return recording

    def snapshot(self) -> Recording:
        return self._recording(Outcome(status="incomplete"))

    def progress(self) -> float | None:
        """The share of their rows that the scans have read, or None if that is not known."""
        nodes = self._run.query.graph.nodes if self._run else []
        scans = [progress for node in nodes if (progress := node.compute.progress())]
        total = sum(rows for _, rows in scans)
        return sum(read for read, _ in scans) / total if total else None

    def cancel(self) -> None:
        self._cancelled.set()

    def _outcome_of(self, error: BaseException) -> Outcome:
        query = self._run.query if self._run else None
        was_cancelled = isinstance(error, QueryCancelledError | KeyboardInterrupt)
        return Outcome(
            status="cancelled" if was_cancelled else "error",
            message=str(error) or type(error).__name__,
            node=query.failed.id if query and query.failed and not was_cancelled else None,
            updating=query.updating.id if query and query.updating else None,
        )

    def _recording(self, outcome: Outcome) -> Recording:
        if self._run is None:
            return Recording(engine=_engine(None), outcome=outcome, nodes=[], pipes=[])
        query, log, memory = self._run
        phases, totals = log.so_far()
        return Recording(
            engine=_engine(query),
            outcome=outcome,
            wall_ns=phases[-1].end_ns if outcome.status == "ok" else log.now(),
            nodes=nodes_of(query.graph, totals),
            pipes=pipes_of(query.graph, has_run=True),
            phases=phases,
            memory=memory.samples,
        )


def _planned(query: Queries) -> Query:
    return Query(resolve_to_sinks(recipes_of(query if isinstance(query, list | tuple) else [query])))  # type: ignore[list-item]


def _unrun(query: Query, outcome: Outcome) -> Recording:
    nodes, pipes = nodes_of(query.graph, None), pipes_of(query.graph, has_run=False)
    return Recording(engine=_engine(query), outcome=outcome, nodes=nodes, pipes=pipes)


def _engine(query: Query | None) -> Engine:
    engine = Engine(name="morselflow", version=morselflow.__version__)
    if query is not None:
        settings = query.settings
        engine.threads, engine.lanes, engine.morsel_rows = (
            settings.threads,
            settings.lanes,
            settings.morsel_rows,
        )
    return engine
