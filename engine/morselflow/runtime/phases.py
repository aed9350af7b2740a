"""The main loop: drive the port states to a fixpoint, run one phase, and repeat until nothing can run."""

import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from morselflow.config import Settings
from morselflow.exceptions import PanicException
from morselflow.interruption import interrupted_by
from morselflow.runtime.executor import Executor, Poll
from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.memory_manager import MemoryManager
from morselflow.runtime.morsel import Morsel
from morselflow.runtime.observer import Ends, Observer, PhasePlan
from morselflow.runtime.pause import PauseController
from morselflow.runtime.pipe import RecvPort, SendPort
from morselflow.runtime.ports import DONE, Pipe, PortState
from morselflow.runtime.scheduling import Scheduler
from morselflow.runtime.state import ExecutionState

MOST_NODES_ASKED_ALWAYS = 64
"""As in Polars, every node is updated before each phase. In a larger graph, settled nodes are left alone."""


class GraphRun:
    """One execution of one graph."""

    def __init__(
        self,
        graph: Graph,
        settings: Settings,
        observers: Sequence[Observer],
        cancelled: threading.Event,
        pause: PauseController,
    ) -> None:
        self.updating: GraphNode | None = None
        """The node whose `update_state` is being called, or whose call raised."""
        self._graph = graph
        self._observers = observers
        self._executor = Executor(
            settings.threads, cancelled, pause, self._task_polled if observers else None
        )
        accounts = [node.compute.memory for node in graph.nodes]
        self._memory = MemoryManager(accounts, settings, self._executor.raise_if_ending)
        self._execution = ExecutionState(settings, self._executor, self._memory)
        self._called: GraphNode | None = None
        """The node whose `spawn` or `commit` is being called, or whose call raised."""
        self._unsettled: set[int] = set()
        """The nodes whose states may move without a phase, or a change at their ports."""
        self._positions: dict[GraphNode, object] = {}
        """How far each node had come at its last fixpoint."""

    @property
    def failed(self) -> GraphNode | None:
        """After an error: the node in whose state update or task it was raised."""
        owner = self._executor.failed_owner
        polled = next((node for node in self._graph.nodes if node.compute is owner), None)
        return self.updating or self._called or polled

    @property
    def at_work(self) -> list[GraphNode]:
        """The nodes whose code is running at this moment. Any thread may ask."""
        updating, owners = self.updating, list(self._executor.at_work)
        return [node for node in self._graph.nodes if node is updating or node.compute in owners]

    def run(self) -> None:
        """Run phases until every pipe is Done, and then commit the sinks."""
        with ExitStack() as cleanup:
            cleanup.callback(self._drop_observers)
            cleanup.enter_context(self._memory)
            for node in self._graph.nodes:
                cleanup.callback(node.compute.close)
            cleanup.enter_context(interrupted_by(self._check))
            cleanup.enter_context(self._executor)
            self._run_phases()
            for node in self._graph.nodes:
                self._called = node
                node.compute.commit()

    def _drop_observers(self) -> None:
        """A run is part of reference cycles, which would keep all that they noted until a full collection."""
        self._observers = ()

    def _check(self) -> None:
        self._executor.raise_if_ending()
        self._memory.keep_to_the_limit()

    def _run_phases(self) -> None:
        scheduler = Scheduler(self._graph)
        ran = set(range(len(self._graph.nodes)))  # At first, every node is due an update.
        while True:
            updated = self._update_all_states(ran)
            self._executor.run()  # The subphase tasks that the updates started.
            phase = scheduler.plan_phase(updated)
            for observer in self._observers:
                observer.phase_started(phase)
            if not phase.running:
                break
            if not self._note_progress(updated):
                raise PanicException(f"a phase of {', '.join(map(str, phase.running))} changed nothing")
            self._executor.checkpoint()
            self._run_phase(phase)
            ran = {node.index for node in phase.running}
        for pipe in self._graph.pipes:
            if pipe.send_state is not DONE or pipe.recv_state is not DONE:
                raise PanicException(f"nothing can run, but {pipe} is {pipe.send_state}/{pipe.recv_state}")

    def _update_all_states(self, ran: set[int]) -> set[GraphNode]:
        """Returns the nodes that were asked. No other node's state or ports have changed."""
        for observer in self._observers:
            observer.fixpoint_started()
        nodes = self._graph.nodes
        due = range(len(nodes)) if len(nodes) <= MOST_NODES_ASKED_ALWAYS else sorted(self._unsettled | ran)
        # A node that ran, or met a change, may start subphase tasks now. So it is asked again next time.
        self._unsettled = set(ran)
        # A dict serves as a stack that holds each node at most once. The sinks are on top.
        waiting = dict.fromkeys(due)
        updated = set()
        while waiting:
            self._executor.checkpoint()
            index, _ = waiting.popitem()
            updated.add(nodes[index])
            for neighbour in self._update(nodes[index]):
                self._unsettled |= {index, neighbour}
                waiting.setdefault(neighbour)
        return updated

    def _update(self, node: GraphNode) -> list[int]:
        """Ask a node for its own ends' states. Returns the neighbours for which something changed."""
        far = Ends([pipe.send_state for pipe in node.inputs], [pipe.recv_state for pipe in node.outputs])
        own = Ends(list(far.recv), list(far.send))
        metrics, self.updating = node.compute.metrics, node
        started, cpu_started = time.perf_counter_ns(), time.thread_time_ns()
        try:
            node.compute.update_state(own.recv, own.send, self._execution)
        finally:
            metrics.cpu_ns += time.thread_time_ns() - cpu_started
            elapsed = time.perf_counter_ns() - started
            metrics.busy_ns += elapsed
            metrics.state_updates += 1

        changed = []
        for pipe, new in zip(node.inputs, own.recv, strict=True):
            if new is not pipe.recv_state:
                _check_not_done(node, pipe, pipe.recv_state, new)
                pipe.recv_state = new
                changed.append(pipe.sender)
        for pipe, new in zip(node.outputs, own.send, strict=True):
            if new is not pipe.send_state:
                _check_not_done(node, pipe, pipe.send_state, new)
                pipe.send_state = new
                changed.append(pipe.receiver)
        self.updating = None
        for observer in self._observers:
            observer.node_updated(node, far, own, elapsed)
        return changed

    def _run_phase(self, phase: PhasePlan) -> None:
        receivers = {pipe: RecvPort(pipe, self._execution, self._morsel_received) for pipe in phase.pipes}
        senders = {pipe: SendPort(port, self._morsel_sent) for pipe, port in receivers.items()}
        for node in reversed(phase.running):  # Consumers first, so that a pipe knows its receiver's width.
            inputs, outputs = list(map(receivers.get, node.inputs)), list(map(senders.get, node.outputs))
            self._called = node
            node.compute.spawn(inputs, outputs, self._execution)
        self._called = None
        self._executor.run()
        self._memory.queued = 0  # What a pipe had not delivered is gone.
        for observer in self._observers:
            observer.phase_ended()

    def _note_progress(self, updated: Iterable[GraphNode]) -> bool:
        """Whether any node has moved on since the phase before. If not, the query is going in circles."""
        positions = {node: _position(node) for node in updated}
        has_moved = any(self._positions.get(node) != position for node, position in positions.items())
        self._positions.update(positions)
        return has_moved

    def _task_polled(self, poll: Poll) -> None:
        for observer in self._observers:
            observer.task_polled(poll)

    def _morsel_sent(self, pipe: Pipe, lane: int, morsel: Morsel) -> None:
        for observer in self._observers:
            observer.morsel_sent(pipe, lane, morsel)

    def _morsel_received(self, pipe: Pipe, lane: int, morsel: Morsel) -> None:
        for observer in self._observers:
            observer.morsel_received(pipe, lane, morsel)


def _position(node: GraphNode) -> object:
    pipes = tuple((pipe.send_state, pipe.recv_state, pipe.sent.morsels) for pipe in node.outputs)
    return node.compute.stage, pipes


def _check_not_done(node: GraphNode, pipe: Pipe, old: PortState, new: PortState) -> None:
    if old is DONE:
        raise PanicException(f"{node} took its end of {pipe} from done back to {new}")
