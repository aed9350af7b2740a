"""Choosing what runs in the next phase, from the port states alone."""

from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.observer import Choice, PhasePlan
from morselflow.runtime.ports import BLOCKED, READY


def plan_phase(graph: Graph) -> PhasePlan:
    """Choose among the pipeline blockers that can run, and add all that feeds those."""
    runnable = [node for node in graph.nodes if _is_runnable_blocker(node)]
    chosen, choice = _choose(runnable)
    # Grow upstream across every pipe that is Ready at both ends. Senders come first in the list of nodes.
    included = {node.index for node in chosen}
    pipes = []
    for node in reversed(graph.nodes):
        if node.index in included:
            flowing = [pipe for pipe in node.inputs if pipe.flows]
            pipes += flowing
            included.update(pipe.sender for pipe in flowing)
    return PhasePlan(runnable, chosen, [graph.nodes[index] for index in sorted(included)], pipes, choice)


def _is_runnable_blocker(node: GraphNode) -> bool:
    """It can take data in, and gives none out. A sink, with no outputs, qualifies."""
    for pipe in node.outputs:
        if pipe.send_state is not BLOCKED:
            return False
    return any(pipe.flows for pipe in node.inputs)


def _choose(runnable: list[GraphNode]) -> tuple[list[GraphNode], Choice | None]:
    """All the cheap blockers and one expensive one, so that few large buffers fill at a time."""
    expensive = [node for node in runnable if node.compute.is_memory_intensive_pipeline_blocker()]
    # Sinks keep their data to the end anyway, so nothing is gained by their taking turns.
    if len(expensive) < 2 or not any(node.outputs for node in expensive):
        return runnable, None
    best, *others = sorted(expensive, key=_urgency, reverse=True)
    passed_over = set(others)
    return [node for node in runnable if node not in passed_over], _why(best, others[0])


def _why(best: GraphNode, runner_up: GraphNode) -> Choice:
    """The first part of the urgency in which the two differ."""
    parts = zip(Choice, _urgency(best), _urgency(runner_up), strict=True)
    return next(choice for choice, own, other in parts if own != other)


def _urgency(node: GraphNode) -> tuple[int, int, int]:
    """Prefer a blocker whose consumer is waiting, since its buffer can be emptied soonest."""
    return sum(pipe.recv_state is READY for pipe in node.outputs), len(node.outputs), node.index
