"""A recording's plan as a networkx graph."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

import networkx as nx

from planscope.recording.model import Pipe, Recording

if TYPE_CHECKING:
    Graph: TypeAlias = nx.DiGraph[str]
else:
    Graph = nx.DiGraph


def plan_graph(recording: Recording) -> Graph:
    """Node ids, with an edge from each sender to its receiver."""
    return graph_of((node.id for node in recording.nodes), recording.pipes)


def graph_of(nodes: Iterable[str], pipes: Iterable[Pipe]) -> Graph:
    graph = Graph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from((pipe.sender, pipe.receiver) for pipe in pipes)
    return graph


def input_pipes(recording: Recording) -> dict[str, list[Pipe]]:
    """Each node's incoming pipes, in the order of its ports."""
    inputs: dict[str, list[Pipe]] = {node.id: [] for node in recording.nodes}
    for pipe in sorted(recording.pipes, key=lambda pipe: pipe.recv_port):
        inputs[pipe.receiver].append(pipe)
    return inputs
