"""A query's way from a logical plan to its results: optimize, lower, connect and run."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pyarrow as pa

from morselflow.compute.frame import frames_to_table
from morselflow.compute.jit import load_kernels
from morselflow.config import current_settings
from morselflow.exceptions import ComputeError, PolarsError
from morselflow.in_memory.executor import execute
from morselflow.logical.node import LogicalNode
from morselflow.nodes.in_memory_sink import InMemorySinkNode
from morselflow.optimizer import optimize
from morselflow.physical.lower_plan import lower_plan
from morselflow.physical.plan import to_dot, to_graph
from morselflow.runtime.graph import GraphNode
from morselflow.runtime.observer import Observer
from morselflow.runtime.phases import GraphRun
from morselflow.runtime.verbose import VerboseLog

Engine = Literal["auto", "streaming", "in-memory"]


class Query:
    """Planned when it is made, with the settings of that moment. It can be run once."""

    def __init__(self, sinks: Sequence[LogicalNode]) -> None:
        self.settings = current_settings()
        self._sinks = lower_plan(optimize(sinks, self.settings.disabled_rules), self.settings)
        self.graph = to_graph(self._sinks)
        self.failed: GraphNode | None = None
        """After an error: the node that raised it."""
        self.updating: GraphNode | None = None
        """After an error in a state update: the node that was being updated."""

    def run(
        self, observers: Sequence[Observer] = (), cancelled: threading.Event | None = None
    ) -> list[pa.Table]:
        """Run to the end, and return a table for each sink. Setting `cancelled` stops it between polls."""
        load_kernels()
        self._write_dot()
        observers = [*observers, VerboseLog()] if self.settings.verbose else observers
        run = GraphRun(self.graph, self.settings, observers, cancelled or threading.Event())
        try:
            run.run()
        except BaseException as error:
            self.failed, self.updating = run.failed, run.updating
            source = self.failed.description.source if self.failed else None
            if isinstance(error, PolarsError):
                error.source = error.source or source
            elif isinstance(error, pa.ArrowException) and not isinstance(error, MemoryError):
                raise ComputeError(f"{self.failed} failed: {error}", source) from error
            raise
        return [sink.compute.result() for sink in self._sinks if isinstance(sink.compute, InMemorySinkNode)]

    def _write_dot(self) -> None:
        for path in self.settings.dot_paths:
            try:
                Path(path).write_text(to_dot(self.graph), encoding="utf-8")
            except OSError as error:
                raise ComputeError(
                    f'VISUALIZE_PHYSICAL_PLAN names "{path}", which cannot be written: {error.strerror}'
                ) from error


def collect(sinks: Sequence[LogicalNode], engine: Engine) -> list[pa.Table]:
    if engine != "in-memory":
        return Query(sinks).run()
    frames = execute(optimize(sinks, current_settings().disabled_rules))
    return [frames_to_table([frame], sink.schema) for frame, sink in zip(frames, sinks, strict=True)]
