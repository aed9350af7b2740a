"""Choosing what runs in the next phase, from the port states alone."""

from collections.abc import Iterable
from itertools import filterfalse

from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.observer import Choice, PhasePlan
from morselflow.runtime.ports import BLOCKED, READY, Pipe

_Urgency = tuple[int, int, int]


class Scheduler:
    """Keeps the pipeline blockers that can run, so that a phase costs nothing for nodes that stand still."""

    def __init__(self, graph: Graph) -> None:
        self._nodes = graph.nodes
        self._runnable: set[int] = set()
        self._expensive: dict[int, _Urgency] = {}
        """The runnable blockers that fill large buffers."""

    def plan_phase(self, updated: Iterable[GraphNode]) -> PhasePlan:
        """Choose among the blockers that can run, and add all that feeds those.

        `updated` has every node whose state or ports may have changed since the last plan.
        """
        for node in updated:
            self._review(node)
        runnable = sorted(self._runnable)
        chosen, choice = self._choose(runnable)
        flowing = self._feeding(chosen)
        running = self._at(sorted(flowing))
        pipes = [pipe for node in reversed(running) for pipe in flowing[node.index]]
        expensive = self._at(sorted(self._expensive))
        return PhasePlan(self._at(runnable), expensive, self._at(chosen), running, pipes, choice)

    def _review(self, node: GraphNode) -> None:
        self._runnable.discard(node.index)
        self._expensive.pop(node.index, None)
        if _is_runnable_blocker(node):
            self._runnable.add(node.index)
            if node.compute.is_memory_intensive_pipeline_blocker():
                self._expensive[node.index] = _urgency(node)

    def _choose(self, runnable: list[int]) -> tuple[list[int], Choice | None]:
        """All the cheap blockers and one expensive one, so that few large buffers fill at a time."""
        expensive = self._expensive
        # Sinks keep their data to the end anyway, so nothing is gained by their taking turns.
        if len(expensive) < 2 or not any(self._nodes[index].outputs for index in expensive):
            return runnable, None
        passed_over = dict(expensive)
        best = passed_over.pop(max(expensive, key=expensive.__getitem__))
        return list(filterfalse(passed_over.__contains__, runnable)), _why(best, max(passed_over.values()))

    def _feeding(self, chosen: list[int]) -> dict[int, list[Pipe]]:
        """Grow upstream across every pipe that is Ready at both ends. Gives each node's such inputs."""
        flowing: dict[int, list[Pipe]] = {}
        unvisited = list(chosen)
        while unvisited:
            if (index := unvisited.pop()) not in flowing:
                flowing[index] = _flowing_inputs(self._nodes[index])
                unvisited += (pipe.sender for pipe in flowing[index])
        return flowing

    def _at(self, indexes: list[int]) -> list[GraphNode]:
        return [self._nodes[index] for index in indexes]


def _is_runnable_blocker(node: GraphNode) -> bool:
    """It can take data in, and gives none out. A sink, with no outputs, qualifies."""
    for pipe in node.outputs:
        if pipe.send_state is not BLOCKED:
            return False
    return bool(_flowing_inputs(node))


def _flowing_inputs(node: GraphNode) -> list[Pipe]:
    """A union may have very many inputs, and accepts only one, so that end is looked at first."""
    return [pipe for pipe in node.inputs if pipe.recv_state is READY and pipe.flows]


def _why(best: _Urgency, runner_up: _Urgency) -> Choice:
    """The first part of the urgency in which the two differ."""
    parts = zip(Choice, best, runner_up, strict=True)
    return next(choice for choice, own, other in parts if own != other)


def _urgency(node: GraphNode) -> _Urgency:
    """Prefer a blocker whose consumer is waiting, since its buffer can be emptied soonest."""
    return sum(pipe.recv_state is READY for pipe in node.outputs), len(node.outputs), node.index
