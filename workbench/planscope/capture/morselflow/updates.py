"""Writing down each `update_state` call of a fixpoint, as what it changed."""

from collections.abc import Iterable

from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.observer import Ends
from morselflow.runtime.ports import BLOCKED
from planscope.recording import model


class UpdateLog:
    """The `calls` of the latest fixpoint."""

    def __init__(self, graph: Graph) -> None:
        self.calls: list[model.Update] = []
        self._ends = {node: [BLOCKED] * (len(node.inputs) + len(node.outputs)) for node in graph.nodes}
        self._cpu_ns = {node: node.compute.metrics.cpu_ns for node in graph.nodes}

    def begin(self, worked: Iterable[GraphNode]) -> None:
        """A fixpoint starts. No task runs during it, so a node's CPU time grows only by its updates.

        `worked` has the nodes whose tasks may have run since the last one.
        """
        self.calls = []
        for node in worked:
            self._cpu_ns[node] = node.compute.metrics.cpu_ns

    def add(self, node: GraphNode, own: Ends, start_ns: int, busy_ns: int) -> None:
        changes: dict[str, model.PortState] = {}
        before, ends = self._ends[node], own.recv + own.send
        if ends != before:
            self._ends[node] = ends
            for pipe, old, new in zip(node.inputs + node.outputs, before, ends, strict=True):
                if new is not old:
                    changes[pipe.id] = new.value
        stage = node.compute.stage
        cpu_ns = node.compute.metrics.cpu_ns - self._cpu_ns[node]
        self._cpu_ns[node] += cpu_ns
        self.calls.append(
            model.Update(
                node=node.id,
                start_ns=start_ns,
                busy_ns=busy_ns,
                cpu_ns=cpu_ns,
                changes=changes,
                state=stage and stage.value,
            )
        )
