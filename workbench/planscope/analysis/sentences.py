"""What each phase does, in words.

Everything said is read from the phase's own entry: its blockers, node states and port states.
"""

import networkx as nx

from planscope.analysis.activities import Activities
from planscope.analysis.naming import in_words, name_of, paragraph
from planscope.analysis.operators import is_fallback
from planscope.recording.differences import replaced_keys
from planscope.recording.graph import Graph, graph_of
from planscope.recording.model import Phase, Ports, Recording

_MAX_BLOCKERS = 2

_ENDINGS = {
    "error": "The query failed",
    "cancelled": "The query was cancelled",
    "killed": "The process was killed",
    "incomplete": "The recording ends",
}


def phase_sentences(recording: Recording) -> list[str]:
    """A short paragraph for each entry of `recording.phases`."""
    narrator = _Narrator(recording)
    return [narrator.describe(phase) for phase in recording.phases]


def phase_sentence(recording: Recording, phase: Phase) -> str:
    """The paragraph for one entry."""
    return _Narrator(recording).describe(phase)


class _Narrator:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.activities = Activities(recording)
        self.nodes, self.inputs = self.activities.nodes, self.activities.inputs
        self.names = self.activities.names
        self._senders = {pipe.id: pipe.sender for pipe in recording.pipes}
        self._ports: dict[str, Ports] = {}
        self._offers: dict[str, str] = {}
        """The pipes whose senders were ready in the phase that was described last, with those senders."""
        self._places = {id: place for place, id in enumerate(self.nodes)}
        self._from_multiplexers = [
            pipe for pipe in recording.pipes if self.nodes[pipe.sender].kind == "multiplexer"
        ]

    def describe(self, phase: Phase) -> str:
        if phase.running:
            flowing = self._flowing(phase)
            blockers = phase.blockers or [id for id in flowing if flowing.out_degree(id) == 0]
            sentences = [
                self._work(phase, blockers),
                self._sources(phase, flowing, blockers),
                self._route(phase, flowing),
                self._backlog(phase, flowing),
                self._waiting(phase),
            ]
        else:
            sentences = [self._standstill(phase)]
        if phase is self.recording.phases[-1]:
            sentences.append(self._ending(phase))
        return paragraph(sentences)

    def _flowing(self, phase: Phase) -> Graph:
        """The running nodes, and the pipes between them that are ready at both ends."""
        running = set(phase.running)
        pipes = (
            pipe
            for id in running
            for pipe in self.inputs[id]
            if pipe.sender in running and phase.ports[pipe.id].send == phase.ports[pipe.id].recv == "ready"
        )
        return graph_of(sorted(running, key=self._places.__getitem__), pipes)

    def _work(self, phase: Phase, blockers: list[str]) -> str:
        if len(blockers) > _MAX_BLOCKERS:
            return f"{len(blockers)} pipeline blockers run together: {self._names(blockers)}"
        return ", while ".join(f"{self.names[id]} {self.activities.does(id, phase)}" for id in blockers)

    def _sources(self, phase: Phase, flowing: Graph, blockers: list[str]) -> str | None:
        sources = [id for id in flowing if flowing.in_degree(id) == 0 and id not in blockers]
        if not sources:
            return None
        return f"rows come from {in_words([self._as_source(phase, id) for id in sources])}"

    def _as_source(self, phase: Phase, id: str) -> str:
        node = self.nodes[id]
        if node.kind == "multiplexer":
            return "the multiplexer's backlog"
        if (node.kind, phase.states.get(id)) == ("equi-join", "probing"):
            return f"{name_of(node)} (probing with the rows that it sampled)"
        return name_of(node)

    def _route(self, phase: Phase, flowing: Graph) -> str | None:
        """What the rows meet between their source and their blocker. A probe matters most."""
        between = [id for id in flowing if flowing.in_degree(id) and flowing.out_degree(id)]
        probed = [id for id in between if phase.states.get(id) == "probing"]
        passed = probed or [id for id in between if self.nodes[id].kind != "multiplexer"]
        if not passed:
            return None
        sources = {id for id in flowing if flowing.in_degree(id) == 0}
        who = "they" if all(sources <= nx.ancestors(flowing, id) for id in passed) else "some"
        if not probed:
            return f"{who} stream through {self._names(passed)}"
        origin = self.activities.built_from(probed[0]) if len(probed) == 1 else None
        return f"on the way {who} probe {self._names(probed)}" + (f", built from {origin}" if origin else "")

    def _backlog(self, phase: Phase, flowing: Graph) -> str | None:
        """The consumers of a running multiplexer that will want its rows in a later phase."""
        later = [
            pipe.receiver
            for pipe in self._from_multiplexers
            if pipe.sender in flowing
            and flowing.in_degree(pipe.sender)
            and phase.ports[pipe.id].recv != "done"
            and (phase.ports[pipe.id].recv == "blocked" or pipe.receiver not in flowing)
        ]
        return f"the multiplexer keeps a backlog for {self._idle_names(phase, later)}" if later else None

    def _waiting(self, phase: Phase) -> str | None:
        """The sources that have rows to offer, which nobody takes in this phase."""
        for id in replaced_keys(self._ports, phase.ports):
            if phase.ports[id].send == "ready":
                self._offers[id] = self._senders[id]
            else:
                self._offers.pop(id, None)
        self._ports = phase.ports
        idle = sorted(set(self._offers.values()).difference(phase.running), key=self._places.__getitem__)
        waiting = [id for id in idle if not self.inputs[id] or phase.states.get(id) == "emitting"]
        if not waiting:
            return None
        return f"{self._idle_names(phase, waiting)} {'waits' if len(waiting) == 1 else 'wait'}"

    def _standstill(self, phase: Phase) -> str:
        if any(ports.send != "done" or ports.recv != "done" for ports in phase.ports.values()):
            return "nothing runs, although some ports are not done"
        if len(self.nodes) == 1 and is_fallback(self.recording.nodes[0]):
            return "nothing streams: the whole query ran on the in-memory executor, inside one state update"
        return "every pipe is done at both ends, so the query has finished"

    def _ending(self, last: Phase) -> str | None:
        outcome = self.recording.outcome
        ending = _ENDINGS.get(outcome.status)
        if ending is None:
            return None
        if outcome.inferred and (filling := outcome.node or outcome.last_seen):
            when = "during" if last.end_ns is None else "after"
            where = f", in a state update of {self.names[outcome.updating]}" if outcome.updating else ""
            suspects = [each.node for each in outcome.suspects if each.node] or [filling]
            blame = f"Memory grew most for {self._names(list(dict.fromkeys(suspects)))} (inferred)"
            return f"{ending} {when} this phase{where}. {blame}"
        if outcome.updating:
            return f"{ending} after this phase, in a state update of {self.names[outcome.updating]}"
        if outcome.last_seen:
            at_work = self.names[outcome.last_seen]
            return f"{ending} in this phase or later. At its last report, {at_work} was at work"
        where = f", in {self.names[outcome.node]}" if outcome.node else ""
        return f"{ending} {'during' if last.end_ns is None else 'after'} this phase{where}"

    def _names(self, ids: list[str]) -> str:
        return in_words([self.names[id] for id in ids])

    def _idle_names(self, phase: Phase, ids: list[str]) -> str:
        """Their names, with "another" for any that a running node goes by too."""
        taken = {self.names[id] for id in phase.running if id not in ids}
        names = list(map(self.names.__getitem__, ids))
        if taken.isdisjoint(names):
            return in_words(names)
        return in_words([name.replace("the", "another", 1) if name in taken else name for name in names])
