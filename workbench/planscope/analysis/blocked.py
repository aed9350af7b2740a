"""Why nothing crosses a pipe in a phase: the chain of waits from it to a node that runs, or could.

A stalled pipe is held up by one of its two nodes: by the sender if that has nothing to offer, and otherwise
by the receiver. Unless that node runs or is runnable, it is itself waiting on one of its other pipes.
"""

from collections import defaultdict
from heapq import heappop, heappush
from math import inf

from pydantic import BaseModel

from planscope.analysis.activities import Activities
from planscope.analysis.choice import choice_sentence
from planscope.recording.differences import changes_between
from planscope.recording.model import Phase, Pipe, Recording

_Hold = tuple[str, bool]
"""A node that holds up a pipe, and whether it does so for lack of rows."""


class Waits(BaseModel):
    """Who waits for whom in one phase."""

    next: dict[str, str | None]
    """For each stalled pipe whose cause was found, the next pipe towards it. The last has None."""
    first: dict[str, str]
    """For each node that waits, the pipe at which its chain starts."""
    causes: dict[str, str]
    """The nodes that chains end at, each as a phrase that follows "waits for"."""
    choice: str | None
    """Why this phase's blockers were picked."""


def waits_of(recording: Recording) -> list[Waits]:
    """One for each entry of `recording.phases`."""
    stalled = _StalledPipes(recording)
    return [stalled.waits_in(phase) for phase in recording.phases]


class _StalledPipes:
    """The pipes that carry nothing, and what each waits for.

    It goes from phase to phase, and follows a change along the chains only as far as it has an effect.
    """

    def __init__(self, recording: Recording) -> None:
        self.activities = Activities(recording)
        self.pipes = {pipe.id: pipe for pipe in recording.pipes}
        self.inputs, self.outputs = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for pipe in recording.pipes:
            self.inputs[pipe.receiver].append(pipe.id)
            self.outputs[pipe.sender].append(pipe.id)
        self.phase = Phase(running=[], ports={})
        self.running: set[str] = set()
        self.roots: set[str] = set()
        """The nodes that run or could."""
        self.flowing: set[str] = set()
        """The pipes that are ready at both ends."""
        self.holders: dict[str, _Hold] = {}
        """For each stalled pipe, what holds it up."""
        self.held = defaultdict[_Hold, set[str]](set)
        """The same, the other way round."""
        self.distance: dict[_Hold, float] = {}
        """How many pipes lie between a hold's pipes and the end of their chain, if it has one."""
        self.behind: dict[_Hold, list[str]] = {}
        """What `_holding_up` has answered in this phase."""
        self.next: dict[str, str | None] = {}
        self.first: dict[str, str] = {}
        self.causes: dict[str, str] = {}

    def waits_in(self, phase: Phase) -> Waits:
        nodes = self._move_to(phase)
        nodes |= self._drop_broken_chains(nodes)
        nodes |= self._shorten_chains(nodes)
        for node in nodes:
            self._write_down(node)
        return Waits.model_construct(
            next=self.next.copy(),
            first=self.first.copy(),
            causes=self.causes.copy(),
            choice=choice_sentence(self.activities.names, phase),
        )

    def _move_to(self, phase: Phase) -> set[str]:
        """Find what holds up each pipe now. Returns the nodes at which something changed."""
        before, self.phase, self.behind = self.phase, phase, {}
        changed = changes_between(before.ports, phase.ports).keys()
        self.flowing -= changed
        self.flowing.update(id for id in changed if phase.ports[id].send == phase.ports[id].recv == "ready")
        running = set(phase.running)
        roots = running.union(self._runnable() if phase.runnable is None else phase.runnable)
        started_or_stopped = running ^ self.running
        nodes = started_or_stopped.union(roots ^ self.roots, changes_between(before.states, phase.states))
        if before.runnable is None or phase.runnable is None:
            nodes |= roots
        else:
            nodes |= running & (set(before.runnable) ^ set(phase.runnable))
        self.running, self.roots = running, roots

        pipes = set(changed)
        for node in started_or_stopped:
            pipes |= self.flowing.intersection(self.inputs[node] + self.outputs[node])
        for id in pipes:
            pipe = self.pipes[id]
            nodes |= {pipe.sender, pipe.receiver}
            if hold := self.holders.pop(id, None):
                self.held[hold].remove(id)
                self.next.pop(id, None)
                if not self.held[hold]:
                    self.distance.pop(hold, None)
            if hold := self._holder_of(pipe):
                self.holders[id] = hold
                self.held[hold].add(id)
        return nodes

    def _holder_of(self, pipe: Pipe) -> _Hold | None:
        ports = self.phase.ports[pipe.id]
        if ports.send == "blocked":
            return pipe.sender, True
        sits_out = pipe.id in self.flowing and not {pipe.sender, pipe.receiver} <= self.running
        return (pipe.receiver, False) if ports.recv == "blocked" or sits_out else None

    def _drop_broken_chains(self, nodes: set[str]) -> set[str]:
        """Forget each distance that is now too short. Returns the nodes that waited on those holds."""
        affected, unchecked = set[str](), set(nodes)
        while unchecked:
            for hold in self._holds_of(unchecked.pop()):
                if hold in self.distance and self._distance_now(hold) > self.distance[hold]:
                    del self.distance[hold]
                    waiters = self._waiters(hold)
                    affected |= waiters
                    unchecked |= waiters
        return affected

    def _shorten_chains(self, nodes: set[str]) -> set[str]:
        """Give each hold its least distance, nearest first. Returns the nodes that wait on changed ones."""
        affected: set[str] = set()
        queue = sorted((self._distance_now(hold), hold) for node in nodes for hold in self._holds_of(node))
        while queue:
            distance, hold = heappop(queue)
            if distance < self.distance.get(hold, inf):
                self.distance[hold] = distance
                for node in self._waiters(hold):
                    affected.add(node)
                    for waiting in self._holds_of(node):
                        if not self.held[hold].isdisjoint(self._waited_on(waiting)):
                            heappush(queue, (distance + 1, waiting))
        return affected

    def _write_down(self, node: str) -> None:
        self.first.pop(node, None)
        self.causes.pop(node, None)
        if node not in self.roots and (start := self._nearest((node, False))):
            self.first[node] = start
        for hold in self._holds_of(node):
            if node in self.roots:
                self.next.update(dict.fromkeys(self.held[hold]))
                self.causes[node] = self._cause(node)
            elif cause := self._nearest(hold):
                self.next.update(dict.fromkeys(self.held[hold], cause))
            else:
                for id in self.held[hold]:
                    self.next.pop(id, None)

    def _holds_of(self, node: str) -> list[_Hold]:
        return [hold for hold in ((node, True), (node, False)) if self.held.get(hold)]

    def _waiters(self, hold: _Hold) -> set[str]:
        """The nodes at the far ends of its pipes, but for those at which chains end."""
        pipes = (self.pipes[id] for id in self.held[hold])
        return {pipe.receiver if hold[1] else pipe.sender for pipe in pipes} - self.roots

    def _distance_now(self, hold: _Hold) -> float:
        if hold[0] in self.roots:
            return 0
        cause = self._nearest(hold)
        return inf if cause is None else self.distance[self.holders[cause]] + 1

    def _nearest(self, hold: _Hold) -> str | None:
        """Of the pipes that it waits on, the first that is closest to the end of a chain."""
        pipes = [id for id in self._waited_on(hold) if self.holders[id] in self.distance]
        return min(pipes, key=lambda id: self.distance[self.holders[id]], default=None)

    def _waited_on(self, hold: _Hold) -> list[str]:
        if hold not in self.behind:
            self.behind[hold] = self._holding_up(hold[0], lacks_rows=hold[1])
        return self.behind[hold]

    def _runnable(self) -> set[str]:
        """For a recording that does not say: the nodes that could take rows in and have none to give."""
        fed, ports = {self.pipes[id].receiver for id in self.flowing}, self.phase.ports
        return {node for node in fed if all(ports[id].send == "blocked" for id in self.outputs[node])}

    def _holding_up(self, node: str, *, lacks_rows: bool) -> list[str]:
        """The pipes that a node waits on, when asked why it has no rows or else why it takes none."""
        ports = self.phase.ports
        offered = [id for id in self.outputs[node] if id in self.holders and ports[id].send == "ready"]
        if offered and not lacks_rows:
            return offered
        # A join that is building has two empty inputs, but is waiting only for the one that it would accept.
        inputs = self.inputs[node]
        wanted = [id for id in inputs if ports[id].recv == "ready" and ports[id].send == "blocked"]
        return wanted or [id for id in inputs if ports[id].send == ports[id].recv == "blocked"] or offered

    def _cause(self, node: str) -> str:
        name, doing = self.activities.names[node], self.activities.doing(node, self.phase)
        if node in self.running:
            return f"{name}, which is {doing}"
        doubt = " (judging by its ports)" if self.phase.runnable is None else ""
        return f"{name}, which could be {doing}{doubt}, but waits for its turn"
