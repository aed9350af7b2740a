"""From the conditions that a user gives to a breakpoint on one run's graph."""

from morselflow.runtime.graph import Graph
from morselflow.runtime.ports import Pipe
from morselflow.sizes import parse_size
from planscope.debugging.breakpoints import (
    Breakpoint,
    MemoryBreakpoint,
    NodeBreakpoint,
    PhaseBreakpoint,
    SpillBreakpoint,
)
from planscope.debugging.row_breakpoint import RowBreakpoint
from planscope.debugging.tracker import Tracker
from plantext import listing


def breakpoint_on(
    tracker: Tracker,
    *,
    rows: object = None,
    pipe: str | None = None,
    phase: int | bool | None = None,
    node: str | None = None,
    state: str | None = None,
    memory: int | str | None = None,
    spill: bool | None = None,
) -> Breakpoint:
    """The breakpoint for exactly one of the conditions. One that cannot be set raises an error."""
    graph = tracker.graph
    if sum(condition is not None for condition in (rows, phase, node, memory, spill)) != 1:
        raise TypeError(
            "a breakpoint takes one of rows=, phase=, node=, memory= and spill=. Set one for each"
        )
    if (pipe is not None and rows is None) or (state is not None and node is None):
        raise TypeError("pipe= goes only with rows=, and state= only with node=")
    if rows is not None:
        return RowBreakpoint(graph, rows, graph.pipes if pipe is None else [pipe_named(graph, pipe)])
    if phase is not None:
        is_between_phases = tracker.running is None
        return PhaseBreakpoint(phase, started=tracker.phase - 1 if is_between_phases else tracker.phase)
    if node is not None:
        return NodeBreakpoint(graph, node, state)
    if memory is not None:
        return MemoryBreakpoint(graph, parse_size(memory, "memory"))
    if spill is not True:
        raise ValueError(f"spill takes True, not {spill!r}")
    return SpillBreakpoint(graph)


def pipe_named(graph: Graph, id: str) -> Pipe:
    """The pipe with that id, or an error that lists the ids."""
    for pipe in graph.pipes:
        if pipe.id == id:
            return pipe
    raise ValueError(
        f"the plan has no pipe {id!r}. Its pipes are: {listing(pipe.id for pipe in graph.pipes)}"
    )
