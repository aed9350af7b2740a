"""The observer that writes down each phase of a morselflow run as it happens."""

import threading
from collections.abc import Callable
from functools import cache

from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.observer import Ends, Observer, PhasePlan
from morselflow.runtime.ports import Pipe
from planscope.capture.morselflow.graph import Counters, counters_of
from planscope.capture.morselflow.updates import UpdateLog
from planscope.recording.model import Flow, Phase, Ports
from planscope.recording.thinning import PhaseHistory


class PhaseLog(Observer):
    """An entry opens when a phase starts, and owns all that was counted since the one before it ended."""

    def __init__(self, graph: Graph, clock: Callable[[], int]) -> None:
        self._graph, self._clock = graph, clock
        self.origin = clock()
        self._lock = threading.Lock()
        self._finished = PhaseHistory()
        self._open: Phase | None = None
        self._update_start_ns = 0
        self._updates = UpdateLog(graph)
        self._counted = [Counters()] * len(graph.nodes)
        self._stirred: set[GraphNode] = set()
        """The nodes that were updated or ran since the last entry ended. Their counters are read again."""
        self._sent_before: dict[Pipe, tuple[int, int]] = {}
        # Most pipes stand still in most phases, so their entries are made once and shared.
        self._shared_ports = cache(lambda send, recv: Ports(send=send.value, recv=recv.value))
        self._ports: dict[str, Ports] = dict.fromkeys(
            (pipe.id for pipe in graph.pipes), Ports(send="blocked", recv="blocked")
        )
        self._pipes = {pipe.id: pipe for pipe in graph.pipes}
        self._at_rest = cache(Counters().as_metrics)

    def now(self) -> int:
        return self._clock() - self.origin

    def fixpoint_started(self) -> None:
        self._update_start_ns = self.now()
        self._updates.begin()

    def node_updated(self, node: GraphNode, far: Ends, own: Ends, elapsed_ns: int) -> None:
        self._updates.add(node, own, self.now() - elapsed_ns, elapsed_ns)
        with self._lock:
            self._stirred.add(node)
        for id in self._updates.calls[-1].changes:
            pipe = self._pipes[id]
            self._ports[id] = self._shared_ports(pipe.send_state, pipe.recv_state)

    def phase_started(self, phase: PhasePlan) -> None:
        entry = Phase.model_construct(  # To check every pipe again for each phase would be slow.
            update_start_ns=self._update_start_ns,
            start_ns=self.now(),
            running=[node.id for node in phase.running],
            runnable=[node.id for node in phase.runnable],
            blockers=[node.id for node in phase.chosen],
            expensive=[n.id for n in phase.runnable if n.compute.is_memory_intensive_pipeline_blocker()],
            choice=phase.choice.value if phase.choice else None,
            updates=self._updates.calls,
            ports=dict(self._ports),
            states={node.id: stage.value for node in self._graph.nodes if (stage := node.compute.stage)},
        )
        with self._lock:
            self._open = entry
            self._stirred.update(phase.running)
            self._sent_before = {pipe: (pipe.sent.rows, pipe.sent.morsels) for pipe in phase.pipes}
        if not phase.running:
            self.phase_ended()

    def phase_ended(self) -> None:
        with self._lock:
            assert self._open is not None
            totals = self._totals()
            self._finished.append(self._filled(self._open, totals, self.now()))
            self._open, self._counted, self._stirred = None, totals, set()
            for node in self._graph.nodes:
                node.compute.memory.restart_recent_peak()

    def so_far(self) -> tuple[list[Phase], list[Counters]]:
        """The entries, the last of which may have no end, and each node's totals. Any thread may ask."""
        with self._lock:
            totals = list(map(counters_of, self._graph.nodes))
            unfinished = [] if self._open is None else [self._filled(self._open, totals, None)]
            return self._finished.entries() + unfinished, totals

    def _totals(self) -> list[Counters]:
        """An idle node's counters stand still, unless its buffers are spilled to make room for another's."""
        return [
            counters_of(node) if node in self._stirred or node.compute.memory.disk.written else before
            for node, before in zip(self._graph.nodes, self._counted, strict=True)
        ]

    def _filled(self, entry: Phase, totals: list[Counters], end_ns: int | None) -> Phase:
        metrics = {}
        for node, total, before in zip(self._graph.nodes, totals, self._counted, strict=True):
            peak = node.compute.memory.recent_peak
            metrics[node.id] = (
                self._at_rest(peak) if total is before else total.since(before).as_metrics(peak)
            )
        flows = {
            pipe.id: Flow(
                link=pipe.link.value if pipe.link else None,
                rows=pipe.sent.rows - rows,
                morsels=pipe.sent.morsels - morsels,
            )
            for pipe, (rows, morsels) in self._sent_before.items()
        }
        return entry.model_copy(update={"end_ns": end_ns, "metrics": metrics, "flows": flows})
