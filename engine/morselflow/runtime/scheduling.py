"""Choosing what runs in the next phase, from the port states alone."""

from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.observer import PhasePlan
from morselflow.runtime.ports import BLOCKED, READY


def plan_phase(graph: Graph) -> PhasePlan:
    runnable = [node for node in graph.nodes if _is_runnable_blocker(node)]
    chosen = _choose(runnable)
    # Grow upstream across every pipe that is Ready at both ends. Senders come first in the list of nodes.
    included = {node.index for node in chosen}
    pipes = []
    for node in reversed(graph.nodes):
        if node.index in included:
            flowing = [pipe for pipe in node.inputs if pipe.flows]
            pipes += flowing
            included.update(pipe.sender for pipe in flowing)
    return PhasePlan(runnable, chosen, [graph.nodes[index] for index in sorted(included)], pipes)


def _is_runnable_blocker(node: GraphNode) -> bool:
    """It can take data in, and gives none out. A sink, with no outputs, qualifies."""
    return all(pipe.send_state is BLOCKED for pipe in node.outputs) and any(
        pipe.flows for pipe in node.inputs
    )


def _choose(runnable: list[GraphNode]) -> list[GraphNode]:
    """All the cheap blockers and one expensive one, so that few large buffers fill at a time."""
    expensive = [node for node in runnable if node.compute.is_memory_intensive_pipeline_blocker()]
    if not any(node.outputs for node in expensive):
        return runnable  # Sinks keep their data to the end anyway, so nothing is gained by taking turns.
    passed_over = set(expensive) - {max(expensive, key=_urgency)}
    return [node for node in runnable if node not in passed_over]


def _urgency(node: GraphNode) -> tuple[int, int, int]:
    """Prefer a blocker whose consumer is waiting, since its buffer can be emptied soonest."""
    return sum(pipe.recv_state is READY for pipe in node.outputs), len(node.outputs), node.index
