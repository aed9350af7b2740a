"""Running a morselflow query so as to get its Recording."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, get_args

import pyarrow as pa

import morselflow
from morselflow.api.lazyframe import recipes_of
from morselflow.api.recipe import resolve_to_sinks
from morselflow.exceptions import QueryCancelledError
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Sink
from morselflow.query import Query, warm_up
from morselflow.runtime.observer import Observer
from morselflow.runtime.pause import PauseController
from planscope.capture.comments import ignores_in
from planscope.capture.morselflow.digests import digests_of
from planscope.capture.morselflow.graph import Counters, nodes_of, pipes_of
from planscope.capture.morselflow.memory import MemorySampler
from planscope.capture.morselflow.phases import PhaseLog
from planscope.capture.morselflow.planning import Planned, planned
from planscope.capture.morselflow.row_sampling import RowSampler, check_keep_rows
from planscope.capture.morselflow.spans import SpanLog
from planscope.recording.digests import Digest
from planscope.recording.garbage import without_collections
from planscope.recording.model import Engine, MemorySample, Outcome, Recording, Reported, Side, Thinning


class Adapted(ABC):
    """Another library's query, which an adapter makes fit for morselflow."""

    library: str
    """The name of that library's module."""

    @abstractmethod
    def sinks(self) -> list[LogicalNode]:
        """Its logical plan."""

    @abstractmethod
    def result(self, tables: Sequence[pa.Table]) -> object:
        """What that library would have returned, from a table for each sink."""

    @abstractmethod
    def own_error(self, error: Exception) -> Exception:
        """What that library would have raised."""


Queries = morselflow.LazyFrame | Sequence[morselflow.LazyFrame] | Adapted


def plan(query: Queries) -> Recording:
    """The plan alone, with the status "not-run"."""
    return _recording_of(_planned_frames(query, {}), Outcome(status="not-run"), None)


class _Run(NamedTuple):
    plan: Planned
    log: PhaseLog
    spans: SpanLog
    memory: MemorySampler
    keeper: RowSampler | None


class Recorder:
    """Records one run. Other threads may look at it, or cancel it, while it goes on."""

    def __init__(self, keep_rows: int | None = None) -> None:
        if keep_rows is not None:
            check_keep_rows(keep_rows)
        self.warm_up: Callable[[], None] = warm_up
        """Called once there is a plan, so that a snapshot can show it while the kernels are compiled."""
        self.on_start: Callable[[], None] = lambda: None
        """Called after that, before any of the plan runs."""
        self.library = "morselflow"
        """The module that the query was written for."""
        self._keep_rows = keep_rows
        self._pause = PauseController()
        self._plan: Planned | None = None
        self._run: _Run | None = None
        self._cancelled = threading.Event()

    def run(self, query: Queries, build_sides: Mapping[str, Side] = {}) -> Recording:
        if isinstance(query, Adapted):
            self.library = query.library
        try:
            plan = self._plan = self._planned(query, build_sides)
            self.warm_up()
            self.on_start()
            graph = plan.query.graph
            log = PhaseLog(graph, self._pause.now_ns)
            spans = SpanLog(graph, log.origin)
            keeper = None if self._keep_rows is None else RowSampler(graph, self._keep_rows, log.now)
            with MemorySampler(graph, log.now) as memory:
                self._run = _Run(plan, log, spans, memory, keeper)
                tables = self._execute(plan.query, [log, spans, memory, *filter(None, [keeper])])
        except (Exception, KeyboardInterrupt) as error:
            error.recording = self._recording(self._outcome_of(error))  # type: ignore[union-attr]
            if isinstance(query, Adapted) and isinstance(error, morselflow.exceptions.PolarsError):
                raise query.own_error(error) from error.__cause__
            raise
        recording = self._recording(Outcome(status="ok"))
        if isinstance(query, Adapted):
            recording._result = query.result(tables)
            return recording
        frames = [morselflow.DataFrame(table) for table in tables]
        recording._result = frames if isinstance(query, Sequence) else frames[0]
        return recording

    def snapshot(self) -> Recording:
        at_work = self._run.plan.query.at_work if self._run else []
        fullest = max(at_work, key=lambda node: node.compute.memory.held, default=None)
        return self._recording(Outcome(status="incomplete", last_seen=fullest.id if fullest else None))

    def progress(self) -> float | None:
        """The share of their rows that the scans have read, or None if that is not known."""
        nodes = self._run.plan.query.graph.nodes if self._run else []
        scans = [progress for node in nodes if (progress := node.compute.progress())]
        total = sum(rows for _, rows in scans)
        return sum(read for read, _ in scans) / total if total else None

    def digests(self, query: Queries, results: Sequence[morselflow.DataFrame]) -> list[Digest]:
        """Of the query that has just run: a digest of each of its results, or of what its sinks wrote."""
        assert self._plan
        made = digests_of(self._plan.query.logical_plan, [frame.to_arrow() for frame in results])
        return [Digest.model_validate(each) for each in made]

    def cancel(self) -> None:
        self._cancelled.set()

    def _planned(self, query: Queries, build_sides: Mapping[str, Side]) -> Planned:
        return _planned_frames(query, build_sides)

    def _execute(self, query: Query, observers: list[Observer]) -> list[pa.Table]:
        return query.run(observers, self._cancelled, self._pause)

    def _outcome_of(self, error: BaseException) -> Outcome:
        query = self._run.plan.query if self._run else None
        was_cancelled = isinstance(error, QueryCancelledError | KeyboardInterrupt)
        return Outcome(
            status="cancelled" if was_cancelled else "error",
            message=str(error) or type(error).__name__,
            node=query.failed.id if query and query.failed and not was_cancelled else None,
            updating=query.updating.id if query and query.updating else None,
        )

    @without_collections()
    def _recording(self, outcome: Outcome) -> Recording:
        if self._plan is None:
            return Recording(engine=_engine(None, has_run=False), outcome=outcome, nodes=[], pipes=[])
        if self._run is None:
            return _recording_of(self._plan, outcome, None)
        plan, log, spans, memory, keeper = self._run
        kept = keeper and keeper.so_far()  # Before the phases, so that no move is in a later one.
        phases, totals = log.so_far()
        samples = memory.samples
        wall_ns = (phases[-1].end_ns if outcome.status == "ok" else None) or log.now()
        return _recording_of(plan, outcome, totals).model_copy(
            update={
                "wall_ns": wall_ns,
                "paused_ns": self._pause.halted_ns,
                "holds_data": bool(kept and kept.pipes),
                "kept": kept,
                "phases": phases,
                "memory": [_no_later_than(wall_ns, sample) for sample in samples],
                "spans": spans.so_far(),
                "thinned": Thinning(memory_ns=memory.thinned_to_ns, spans_ns=spans.grain_ns),
            }
        )


def _no_later_than(end_ns: int, sample: MemorySample) -> MemorySample:
    """The last samples are taken as the run clears up."""
    return sample if sample.t_ns <= end_ns else sample.model_copy(update={"t_ns": end_ns})


def _planned_frames(query: Queries, build_sides: Mapping[str, Side]) -> Planned:
    if isinstance(query, Adapted):
        return planned(query.sinks(), build_sides)
    frames = query if isinstance(query, list | tuple) else [query]
    return planned(resolve_to_sinks(recipes_of(frames)), build_sides)  # type: ignore[arg-type]


def _recording_of(plan: Planned, outcome: Outcome, totals: list[Counters] | None) -> Recording:
    nodes = nodes_of(plan.query.graph, plan.nodes, totals)
    recording = Recording(
        engine=_engine(plan.query, has_run=totals is not None),
        outcome=outcome,
        nodes=nodes,
        pipes=pipes_of(plan.query.graph, has_run=totals is not None),
        optimizer=plan.optimization,
        steps=plan.steps,
        generated_names=plan.generated_names,
        code=plan.code,
        file_digests=plan.file_digests,
    )
    recording.ignores = ignores_in(recording)
    return recording


def _engine(query: Query | None, *, has_run: bool) -> Engine:
    engine = Engine(name="morselflow", version=morselflow.__version__, lacks=["hash"])
    engine.falls_back_on = ["sorted join_asof"]
    engine.reports = list(get_args(Reported)) if has_run else ["steps"]
    if query is not None:
        last = query.logical_plan[0]
        engine.adapted_from = last.adapted_from if isinstance(last, Sink) else None
        settings = query.settings
        engine.threads, engine.lanes = settings.threads, settings.lanes
        engine.morsel_rows, engine.memory_limit = settings.morsel_rows, settings.memory_limit
        engine.how_to_spill = "Lower memory_limit, or MORSELFLOW_MEMORY_LIMIT, so that it spills sooner."
    return engine
