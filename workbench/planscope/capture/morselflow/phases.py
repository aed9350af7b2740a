"""The observer that writes down each phase of a morselflow run as it happens."""

import threading
from collections.abc import Callable
from functools import cache
from itertools import compress
from operator import attrgetter

from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.observer import Ends, Observer, PhasePlan
from morselflow.runtime.ports import Pipe
from planscope.capture.morselflow.graph import Counters, counters_of
from planscope.capture.morselflow.updates import UpdateLog
from planscope.recording.model import Flow, Metrics, Phase, Ports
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
        self._worked: set[GraphNode] = set()
        """Those of the last entry."""
        self._sent_before: dict[Pipe, tuple[int, int]] = {}
        # Most pipes stand still in most phases, so their entries are made once and shared.
        self._shared_ports = cache(lambda send, recv: Ports(send=send.value, recv=recv.value))
        self._ports: dict[str, Ports] = dict.fromkeys(
            (pipe.id for pipe in graph.pipes), Ports(send="blocked", recv="blocked")
        )
        self._pipes = {pipe.id: pipe for pipe in graph.pipes}
        self._at_rest = cache(Counters().as_metrics)
        self._resting = {node.id: self._at_rest(node.compute.memory.held) for node in graph.nodes}
        """Each node's metrics for an entry in which it does nothing."""
        self._states: dict[str, str] = {}
        self._disks = [node.compute.memory.disk for node in graph.nodes]

    def now(self) -> int:
        return self._clock() - self.origin

    def fixpoint_started(self) -> None:
        self._update_start_ns = self.now()
        self._updates.begin(self._worked)

    def node_updated(self, node: GraphNode, far: Ends, own: Ends, elapsed_ns: int) -> None:
        self._updates.add(node, own, self.now() - elapsed_ns, elapsed_ns)
        with self._lock:
            self._stirred.add(node)
        for id in self._updates.calls[-1].changes:
            pipe = self._pipes[id]
            self._ports[id] = self._shared_ports(pipe.send_state, pipe.recv_state)

    def phase_started(self, phase: PhasePlan) -> None:
        for node in sorted(self._stirred, key=attrgetter("index")):
            if stage := node.compute.stage:
                self._states[node.id] = stage.value
            else:
                self._states.pop(node.id, None)
        entry = Phase(
            update_start_ns=self._update_start_ns,
            start_ns=self.now(),
            running=[node.id for node in phase.running],
            blockers=[node.id for node in phase.chosen],
            choice=phase.choice.value if phase.choice else None,
            updates=self._updates.calls,
            ports={},
        )
        # These grow with the plan. To check them again for each phase would be slow.
        entry.ports, entry.states = self._ports.copy(), self._states.copy()
        entry.runnable = [node.id for node in phase.runnable]
        entry.expensive = [node.id for node in phase.expensive]
        with self._lock:
            self._open = entry
            self._stirred.update(phase.running)
            self._sent_before = {pipe: (pipe.sent.rows, pipe.sent.morsels) for pipe in phase.pipes}
        if not phase.running:
            self.phase_ended()

    def phase_ended(self) -> None:
        with self._lock:
            assert self._open is not None
            totals = {node: counters_of(node) for node in self._moved()}
            self._finished.append(self._filled(self._open, totals, self.now()))
            self._open, self._worked, self._stirred = None, self._stirred, set()
            for node, total in totals.items():
                self._counted[node.index] = total
                node.compute.memory.restart_recent_peak()
                self._resting[node.id] = self._at_rest(node.compute.memory.held)

    def so_far(self) -> tuple[list[Phase], list[Counters]]:
        """The entries, the last of which may have no end, and each node's totals. Any thread may ask."""
        with self._lock:
            totals = {node: counters_of(node) for node in self._graph.nodes}
            unfinished = [] if self._open is None else [self._filled(self._open, totals, None)]
            return self._finished.entries() + unfinished, list(totals.values())

    def _moved(self) -> set[GraphNode]:
        """An idle node's counters stand still, unless its buffers are spilled to make room for another's."""
        return self._stirred.union(compress(self._graph.nodes, map(attrgetter("written"), self._disks)))

    def _filled(self, entry: Phase, totals: dict[GraphNode, Counters], end_ns: int | None) -> Phase:
        metrics: dict[str, Metrics] = self._resting.copy()
        for node, total in totals.items():
            added = total.since(self._counted[node.index])
            metrics[node.id] = added.as_metrics(node.compute.memory.recent_peak)
        flows = {
            pipe.id: Flow(
                link=pipe.link.value if pipe.link else None,
                rows=pipe.sent.rows - rows,
                morsels=pipe.sent.morsels - morsels,
            )
            for pipe, (rows, morsels) in self._sent_before.items()
        }
        return entry.model_copy(update={"end_ns": end_ns, "metrics": metrics, "flows": flows})
