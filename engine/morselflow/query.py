"""A query's way from a logical plan to its results: optimize, lower, run the passes, connect and run."""

import gc
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal

import pyarrow as pa

from morselflow.compute.jit import load_compiler, load_kernels
from morselflow.config import current_settings
from morselflow.exceptions import (
    ComputeError,
    InvalidOperationError,
    PolarsError,
    QueryCancelledError,
)
from morselflow.in_memory.executor import execute
from morselflow.logical.draws import with_new_draws
from morselflow.logical.node import LogicalNode
from morselflow.nodes.in_memory_sink import InMemorySinkNode
from morselflow.nodes.whole_query import WholeQueryNode
from morselflow.optimizer import RuleObserver, optimize
from morselflow.physical.drawing import physical_dot
from morselflow.physical.lower_plan import lower_plan
from morselflow.physical.passes import run_passes
from morselflow.physical.plan import WholeQuery
from morselflow.physical.to_graph import to_graph
from morselflow.runtime.graph import GraphNode
from morselflow.runtime.node import ComputeNode
from morselflow.runtime.observer import Observer
from morselflow.runtime.out_of_memory import fullest_node, out_of_memory
from morselflow.runtime.pause import PauseController
from morselflow.runtime.phases import GraphRun
from morselflow.runtime.verbose import VerboseLog, log

Engine = Literal["auto", "streaming", "in-memory"]


def warm_up(on_compiling: Callable[[float], None] = lambda share: None) -> None:
    """Do the one-off work that would otherwise be charged to the first node that needs it."""
    _load_libraries()
    with not_collecting():
        load_kernels(on_compiling)


@cache
def _load_libraries() -> None:
    with not_collecting():
        load_compiler()
        pa.scalar(0)  # pyarrow imports pandas, if it is installed, when it first converts a Python value.


@contextmanager
def not_collecting() -> Iterator[None]:
    """Loading makes very many objects and little garbage, so collecting only slows it."""
    collects = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collects:
            gc.enable()


class Query:
    """Planned when it is made, with the settings of that moment. It can be run once."""

    def __init__(
        self,
        sinks: Sequence[LogicalNode],
        engine: Engine = "auto",
        *,
        optimized: bool = True,
        after_rule: RuleObserver | None = None,
    ) -> None:
        self.settings = current_settings()
        sinks = with_new_draws(sinks)
        sinks = optimize(sinks, self.settings.disabled_rules, after_rule) if optimized else sinks
        self.logical_plan = sinks
        self.physical_plan = run_passes(lower_plan(sinks))
        if engine == "streaming" and isinstance(whole := self.physical_plan[0], WholeQuery):
            raise InvalidOperationError(
                f'this query cannot be streamed: {whole.causes[0]}. Use engine="auto"', whole.source
            )
        self.graph, self.graph_nodes = to_graph(self.physical_plan, self.settings)
        self._sinks = [self.graph_nodes[sink] for sink in self.physical_plan]
        self.failed: GraphNode | None = None
        """After an error: the node that raised it."""
        self.updating: GraphNode | None = None
        """After an error in a state update: the node that was being updated."""
        self._run: GraphRun | None = None

    @property
    def at_work(self) -> list[GraphNode]:
        """The nodes whose code is running at this moment. Any thread may ask."""
        return self._run.at_work if self._run else []

    def run(
        self,
        observers: Sequence[Observer] = (),
        cancelled: threading.Event | None = None,
        pause: PauseController | None = None,
    ) -> list[pa.Table]:
        """Run to the end, and return a table for each sink. Setting `cancelled` stops it between polls."""
        if observers or self.settings.verbose:
            warm_up()
        else:  # Nothing reads the nodes' times, so each kernel can wait until it is called.
            _load_libraries()
        self._write_dot()
        observers = [*observers, VerboseLog()] if self.settings.verbose else observers
        if self.settings.verbose and isinstance(whole := self._sinks[0].compute, WholeQueryNode):
            log(f"falling back: the engine {whole.reason}")
        run = self._run = GraphRun(
            self.graph, self.settings, observers, cancelled or threading.Event(), pause or PauseController()
        )
        try:
            run.run()
            return [table for sink in self._sinks for table in _results_of(sink.compute)]
        except BaseException as error:
            self.failed, self.updating = run.failed, run.updating
            self._explain(error)
            raise
        finally:
            for node in self.graph.nodes:
                node.compute.abandon()

    def _explain(self, error: BaseException) -> None:
        """Give the error its node and the user's line. One of Arrow's is replaced with one of ours."""
        if isinstance(error, MemoryError) and not isinstance(error, PolarsError):
            self.failed = fullest_node(self.graph, self.failed)
            traceback.clear_frames(error.__traceback__)
            raise out_of_memory(self.failed) from None
        if self.failed is None or isinstance(error, QueryCancelledError | KeyboardInterrupt):
            return
        source = self.failed.description.source
        if isinstance(error, pa.ArrowException):
            raise ComputeError(f"{self.failed} failed: {error}", source) from error
        if isinstance(error, PolarsError):
            error.source, source = error.source or source, None
        error.add_note(f"  in {self.failed}" + (f", from {source}" if source else ""))

    def _write_dot(self) -> None:
        for path in self.settings.dot_paths:
            try:
                Path(path).write_text(physical_dot(self.graph), encoding="utf-8")
            except OSError as error:
                raise ComputeError(
                    f'VISUALIZE_PHYSICAL_PLAN names "{path}", which cannot be written: {error.strerror}'
                ) from error


def _results_of(sink: ComputeNode) -> list[pa.Table]:
    if isinstance(sink, WholeQueryNode):
        return sink.results
    return [sink.result() if isinstance(sink, InMemorySinkNode) else pa.table({})]


def prepare(
    sinks: Sequence[LogicalNode], engine: Engine
) -> Callable[[threading.Event | None], list[pa.Table]]:
    """Plan now, with the settings in force. What is returned runs the query, on any thread."""
    if engine == "in-memory":
        optimized = optimize(with_new_draws(sinks), current_settings().disabled_rules)
        return lambda _: execute(optimized)
    query = Query(sinks, engine)
    return lambda cancelled: query.run((), cancelled)


def collect(sinks: Sequence[LogicalNode], engine: Engine) -> list[pa.Table]:
    """Plan and run the query, and return a table for each sink."""
    return prepare(sinks, engine)(None)
