"""The size of plan that is worth handing to Graphviz, whose time grows much faster than the plan."""

import threading

import networkx as nx

from planscope.recording.graph import plan_graph
from planscope.recording.model import Recording

MAX_NODES = 1_000
MAX_PIPE_SPANS = 3_000

_PLACEMENT_STEPS = 2_000

# Graphviz keeps its state in globals, and the page draws on one thread for each tab.
GRAPHVIZ_LOCK = threading.Lock()


class TooLargeError(ValueError):
    """A plan is too large to draw."""


def bounded_effort(nodes: int) -> dict[str, float]:
    """Graph attributes that cap the steps spent on placement. Only a very large plan runs out of them."""
    return {"nslimit": _PLACEMENT_STEPS / max(nodes, 1)}


def levels_to_draw(recording: Recording) -> dict[str, int]:
    """Each node's level, counted down from the sinks. Raises TooLargeError for a plan past the limits."""
    if len(recording.nodes) > MAX_NODES:
        raise TooLargeError(
            f"The plan has {len(recording.nodes):,} nodes to draw. At most {MAX_NODES:,} are drawn."
        )
    generations = nx.topological_generations(plan_graph(recording).reverse())
    levels = {id: level for level, generation in enumerate(generations) for id in generation}
    spans = sum(levels[pipe.sender] - levels[pipe.receiver] for pipe in recording.pipes)
    if spans > MAX_PIPE_SPANS:
        raise TooLargeError(
            f"The plan's pipes span {spans:,} levels in all. At most {MAX_PIPE_SPANS:,} are drawn."
        )
    return levels
