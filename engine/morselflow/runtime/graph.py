"""The graph of compute nodes and pipes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from morselflow.runtime.node import ComputeNode
from morselflow.runtime.ports import Pipe
from morselflow.source import Source
from morselflow.types import Schema


@dataclass(frozen=True, slots=True)
class Description:
    """What a person is told about a node."""

    detail: Sequence[str]
    schema: Schema
    source: Source | None
    subject: str | None = None
    """A few words that tell it from others of its kind: a scan's table, or a join's keys."""


@dataclass(slots=True, eq=False)
class GraphNode:
    """A compute node in its place in the graph, with a pipe at each of its ports."""

    index: int
    compute: ComputeNode
    description: Description
    inputs: list[Pipe] = field(default_factory=list)
    outputs: list[Pipe] = field(default_factory=list)
    id: str = field(init=False)
    """Its name in recordings and drawings, such as n3."""

    def __post_init__(self) -> None:
        self.id = f"n{self.index + 1}"

    def __str__(self) -> str:
        return f"{self.id} {self.compute.name}"


class Graph:
    """Nodes are listed in the order of their creation, in which inputs come before their consumers."""

    def __init__(self) -> None:
        self.nodes: list[GraphNode] = []
        self.pipes: list[Pipe] = []

    def add(self, compute: ComputeNode, description: Description, inputs: Sequence[GraphNode]) -> GraphNode:
        """Add a node, with a pipe from a new output port of each input."""
        node = GraphNode(len(self.nodes), compute, description)
        self.nodes.append(node)
        for recv_port, sender in enumerate(inputs):
            pipe = Pipe(f"p{len(self.pipes) + 1}", sender.index, len(sender.outputs), node.index, recv_port)
            self.pipes.append(pipe)
            sender.outputs.append(pipe)
            node.inputs.append(pipe)
        return node
