"""Why nothing crosses a pipe in a phase: the chain of waits from it to a node that runs, or could.

A stalled pipe is held up by one of its two nodes: by the sender if that has nothing to offer, and otherwise
by the receiver. Unless that node runs or is runnable, it is itself waiting on one of its other pipes.
"""

from collections import defaultdict
from collections.abc import Mapping

from pydantic import BaseModel

from planscope.analysis.activities import Activities
from planscope.analysis.choice import choice_sentence
from planscope.recording.model import Phase, Recording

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
    activities = Activities(recording)
    return [_StalledPipes(recording, phase).waits(activities) for phase in recording.phases]


class _StalledPipes:
    """The pipes of one phase that carry nothing, and what each waits for."""

    def __init__(self, recording: Recording, phase: Phase) -> None:
        self.recording, self.phase = recording, phase
        self.running = set(phase.running)
        self.roots = self.running | set(self._runnable() if phase.runnable is None else phase.runnable)
        self.holders: dict[str, _Hold] = {}
        """For each stalled pipe, what holds it up."""
        self.offered: dict[str, list[str]] = {}
        """Each node's outputs that have rows which nobody takes."""
        self.starved: dict[str, list[str]] = {}
        """Each node's inputs that have nothing for it."""
        for pipe in recording.pipes:
            ports = phase.ports[pipe.id]
            if ports.send == "blocked":
                self.holders[pipe.id] = pipe.sender, True
                if ports.recv != "done":
                    self.starved.setdefault(pipe.receiver, []).append(pipe.id)
            elif ports.recv == "blocked" or (
                ports.send == ports.recv == "ready" and not {pipe.sender, pipe.receiver} <= self.running
            ):
                self.holders[pipe.id] = pipe.receiver, False
                if ports.send == "ready":
                    self.offered.setdefault(pipe.sender, []).append(pipe.id)

    def waits(self, activities: Activities) -> Waits:
        last, held_by = [], defaultdict(list)
        for id, (node, lacks_rows) in self.holders.items():
            if node in self.roots:
                last.append(id)
            else:
                held_by[node, lacks_rows].append(id)
        behind = {hold: self._holding_up(hold[0], lacks_rows=hold[1]) for hold in held_by}
        distance = _distances(last, held_by, behind)

        def nearest(pipes: list[str]) -> str | None:
            if len(pipes) == 1:  # As it is for nearly every node of a large plan.
                return pipes[0] if pipes[0] in distance else None
            return min((id for id in pipes if id in distance), key=distance.__getitem__, default=None)

        following: dict[str, str | None] = dict.fromkeys(last)
        for hold, pipes in held_by.items():
            if cause := nearest(behind[hold]):
                following.update(dict.fromkeys(pipes, cause))
        idle = [node for node in self.offered | self.starved if node not in self.roots]
        ends = dict.fromkeys(self.holders[id][0] for id in last)
        return Waits.model_construct(
            next=following,
            first={
                node: start for node in idle if (start := nearest(self._holding_up(node, lacks_rows=False)))
            },
            causes={node: self._cause(node, activities) for node in ends},
            choice=choice_sentence(activities.names, self.phase),
        )

    def _runnable(self) -> set[str]:
        """For a recording that does not say: the nodes that could take rows in and have none to give."""
        ends = [(pipe, self.phase.ports[pipe.id]) for pipe in self.recording.pipes]
        fed = {pipe.receiver for pipe, ports in ends if ports.send == ports.recv == "ready"}
        return fed - {pipe.sender for pipe, ports in ends if ports.send != "blocked"}

    def _holding_up(self, node: str, *, lacks_rows: bool) -> list[str]:
        """The pipes that a node waits on, when asked why it has no rows or else why it takes none."""
        # A join that is building has two empty inputs, but is waiting only for the one that it would accept.
        starved, offered = self.starved.get(node, []), self.offered.get(node, [])
        if offered and not lacks_rows:
            return offered
        wanted = [id for id in starved if self.phase.ports[id].recv == "ready"] or starved
        return wanted or offered

    def _cause(self, node: str, activities: Activities) -> str:
        name = activities.names[node]
        if node in self.running:
            return f"{name}, which is {activities.doing(node, self.phase)}"
        doubt = " (judging by its ports)" if self.phase.runnable is None else ""
        return f"{name}, which could be {activities.doing(node, self.phase)}{doubt}, but waits for its turn"


def _distances(
    last: list[str], held_by: Mapping[_Hold, list[str]], behind: Mapping[_Hold, list[str]]
) -> dict[str, int]:
    """How many pipes lie between each stalled pipe and the end of its chain, by a breadth-first search."""
    holds_due_to = defaultdict(list)
    for hold, causes in behind.items():
        for cause in causes:
            holds_due_to[cause].append(hold)
    distance, queue, unseen = dict.fromkeys(last, 0), list(last), dict(held_by)
    for cause in queue:  # The list grows as it is walked.
        for hold in holds_due_to.get(cause, ()):
            pipes = unseen.pop(hold, [])
            distance.update(dict.fromkeys(pipes, distance[cause] + 1))
            queue += pipes
    return distance
