"""Physical nodes, and their conversion to a graph that can run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from morselflow.nodes.multiplexer import MultiplexerNode
from morselflow.runtime.graph import Description, Graph, GraphNode
from morselflow.runtime.node import ComputeNode
from morselflow.traversal import post_order
from morselflow.types import Schema


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class PhysicalNode:
    """A compute node that has not yet run. Any number of others may name it as an input."""

    compute: ComputeNode
    inputs: tuple["PhysicalNode", ...]
    description: Description

    @property
    def schema(self) -> Schema:
        return self.description.schema


def to_graph(sinks: Sequence[PhysicalNode]) -> Graph:
    """Connect the nodes with pipes. An output with several consumers gets a multiplexer."""
    order = list(post_order(sinks, lambda node: node.inputs))
    consumers = Counter(child for node in order for child in node.inputs)
    graph = Graph()
    outlet: dict[PhysicalNode, GraphNode] = {}
    for node in order:
        outlet[node] = graph.add(node.compute, node.description, [outlet[child] for child in node.inputs])
        if consumers[node] > 1:
            description = Description([f"{consumers[node]} consumers"], node.schema, node.description.source)
            outlet[node] = graph.add(MultiplexerNode(consumers[node]), description, [outlet[node]])
    return graph
