"""The runtime's rules, checked from outside by an observer."""

from collections import Counter, defaultdict

import morselflow
from morselflow.api.lazyframe import recipes_of
from morselflow.api.recipe import resolve_to_sinks
from morselflow.query import Query
from morselflow.runtime.observer import Observer
from morselflow.runtime.ports import BLOCKED, DONE, READY


class RuleChecker(Observer):
    """Keeps its own copy of the port states, from what each node replied."""

    def __init__(self):
        self.states = defaultdict(lambda: BLOCKED)
        self.phases = []
        self.rows = Counter()
        self.stopped_early = set()
        self._highest_on_lane = {}
        self._lane_of_seq = {}
        self._highest_in_earlier_phases = {}

    def node_updated(self, node, far, own, elapsed_ns):
        for end, pipes, states in (("recv", node.inputs, own.recv), ("send", node.outputs, own.send)):
            for pipe, state in zip(pipes, states, strict=True):
                assert self.states[pipe, end] is not DONE or state is DONE, f"{node} took back Done"
                if end == "recv" and state is DONE and self.states[pipe, "send"] is not DONE:
                    self.stopped_early.add(pipe)
                self.states[pipe, end] = state

    def phase_started(self, phase):
        self.phases.append(phase)
        for (pipe, end, _), seq in self._highest_on_lane.items():
            self._highest_in_earlier_phases[pipe, end] = max(
                seq, self._highest_in_earlier_phases.get((pipe, end), 0)
            )

    def morsel_sent(self, pipe, lane, morsel):
        self._check_morsel(pipe, "send", lane, morsel)

    def morsel_received(self, pipe, lane, morsel):
        self._check_morsel(pipe, "recv", lane, morsel)

    def _check_morsel(self, pipe, end, lane, morsel):
        assert self.states[pipe, "send"] is READY and self.states[pipe, "recv"] is READY
        assert morsel.height > 0
        assert morsel.seq >= self._highest_on_lane.get((pipe, end, lane), 0), (
            f"a number fell at {end} of {pipe}"
        )
        assert morsel.seq >= self._highest_in_earlier_phases.get((pipe, end), 0), "a later phase fell behind"
        assert self._lane_of_seq.setdefault((pipe, end, morsel.seq), lane) == lane, "one number on two lanes"
        self._highest_on_lane[pipe, end, lane] = morsel.seq
        self.rows[pipe, end, lane] += morsel.height

    def check_end(self, graph):
        totals = Counter()
        for (pipe, end, _), rows in self.rows.items():
            totals[pipe, end] += rows
        for pipe in graph.pipes:
            assert (self.states[pipe, "send"], self.states[pipe, "recv"]) == (DONE, DONE)
            sent, received = totals[pipe, "send"], totals[pipe, "recv"]
            assert (sent, received) == (pipe.sent.rows, pipe.received.rows)
            assert sent >= received
            # A receiver may finish in the very phase in which its sender does, and drop the last morsels.
            assert sent == received or pipe in self.stopped_early or self._feeds_a_slice(graph, pipe)
        assert {str(node): node.compute.memory.held for node in graph.nodes if node.compute.memory.held} == {}

    def _feeds_a_slice(self, graph, pipe):
        reached = {pipe.receiver}
        for node in graph.nodes:
            if node.index in reached:
                reached.update(output.receiver for output in node.outputs)
        return any(graph.nodes[index].compute.name == "slice" for index in reached)


def planned(*frames):
    return Query(resolve_to_sinks(recipes_of(frames)))


def run_checked(frame, *observers):
    """Run on the streaming engine under the rules. Returns the result, the graph and the checker."""
    query, checker = planned(frame), RuleChecker()
    [table] = query.run([checker, *observers])
    checker.check_end(query.graph)
    return morselflow.DataFrame(table), query.graph, checker


def kinds(frame):
    return [node.compute.name for node in planned(frame).graph.nodes]


def node_named(graph, name):
    [node] = [node for node in graph.nodes if node.compute.name == name]
    return node
