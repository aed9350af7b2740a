"""What a node is doing in a phase, in words that suit its kind and state."""

from typing import NamedTuple

import networkx as nx

from planscope.analysis.naming import in_words, name_of, table_of
from planscope.recording.graph import input_pipes, plan_graph
from planscope.recording.model import Phase, Recording
from planscope.recording.operators import Sink
from plantext import printable


def shown_states(phase: Phase) -> dict[str, str]:
    """The nodes' states for a picture. One that has rows to send, and sits the phase out, is "waiting"."""
    emitting = {id for id, state in phase.states.items() if state == "emitting"}
    idle = emitting.difference(phase.running) if phase.running else ()
    return {**phase.states, **dict.fromkeys(idle, "waiting")}


class _Work(NamedTuple):
    """A verb in two forms, and its object."""

    does: str
    doing: str
    what: str


def _gathers(what: str) -> _Work:
    return _Work("gathers", "gathering", what)


_WORK = {
    ("equi-join", "sampling"): _Work("samples", "sampling", "its inputs to choose a build side"),
    ("equi-join", "building"): _gathers("rows for its hash table"),
    ("semi-join", "building"): _gathers("the keys to look for"),
    ("anti-join", "building"): _gathers("the keys to leave out"),
    ("is-in", "building"): _gathers("the values to look for"),
    **{
        (kind, "collecting"): _gathers("its probe side too, since its build side did not fit in memory")
        for kind in ("equi-join", "semi-join", "anti-join", "is-in")
    },
    ("cross-join", "building"): _gathers("the rows to pair with"),
    ("range-join", "building"): _gathers("the rows to sort and search"),
    ("gather", "building"): _Work("collects", "collecting", "the values to pick from"),
    ("group-by", "collecting"): _Work("folds", "folding", "rows into groups"),
    ("reduce", "collecting"): _Work("folds", "folding", "all rows into one"),
    ("top-k", "collecting"): _Work("keeps", "keeping", "the best rows that it sees"),
    ("slice", "collecting"): _Work("keeps", "keeping", "the latest rows until its input ends"),
    ("sort", "collecting"): _gathers("every row before it sorts"),
    ("reverse", "collecting"): _gathers("every row before it sends the last one first"),
    ("window", "collecting"): _gathers("every row before it computes its partitions"),
    ("in-memory-map", "collecting"): _gathers("its whole input for the in-memory executor"),
    ("in-memory-join", "collecting"): _gathers("both inputs for the in-memory executor"),
    ("columnar-function", "collecting"): _gathers("whole columns for the in-memory executor"),
    ("in-memory-sink", "collecting"): _Work("collects", "collecting", "the result"),
}
# For a blocker whose engine does not name its states.
_STATELESS = {kind: work for (kind, _), work in reversed(_WORK.items())} | {
    "equi-join": _gathers("rows, as a sample or for its hash table")
}
_WRITES = _Work("writes", "writing", "the result as it arrives")


class Activities:
    """Phrases for the work of one recording's nodes."""

    def __init__(self, recording: Recording) -> None:
        self.nodes = {node.id: node for node in recording.nodes}
        self.names = {id: name_of(node) for id, node in self.nodes.items()}
        self.inputs = input_pipes(recording)
        self._plan = plan_graph(recording)

    def does(self, id: str, phase: Phase) -> str:
        """For a pipeline blocker: "folds rows into groups"."""
        state = phase.states.get(id)
        if work := self._work(id, phase):
            return f"{work.does} {work.what}"
        return f"is {printable(state, 36)}" if state else "takes in rows"

    def doing(self, id: str, phase: Phase) -> str:
        """For any node that runs: "building its table from orders"."""
        kind, state = self.nodes[id].kind, phase.states.get(id)
        if (kind, state) == ("equi-join", "building") and (origin := self.built_from(id)):
            return f"building its table from {origin}"
        if work := self._work(id, phase):
            return f"{work.doing} {work.what}"
        if kind == "ordered-union":
            return "passing on an earlier input"
        return printable(state, 36) if state else "working on other rows"

    def built_from(self, join: str) -> str | None:
        """The tables behind a join's build side, if the recording says which side that is."""
        port = {"left": 0, "right": 1}.get(self.nodes[join].quantities.build_side or "")
        feeders = [pipe.sender for pipe in self.inputs[join] if pipe.recv_port == port]
        if not feeders:
            return None
        behind = {feeders[0], *nx.ancestors(self._plan, feeders[0])}
        leaves = [node for id, node in self.nodes.items() if id in behind and not self.inputs[id]]
        tables = [table for node in leaves if (table := table_of(node))]
        names = [printable(table, 36) for table in dict.fromkeys(tables)]
        return in_words(names) if len(tables) == len(leaves) and len(names) <= 3 else None

    def _work(self, id: str, phase: Phase) -> _Work | None:
        node, state = self.nodes[id], phase.states.get(id)
        kind = node.family
        if isinstance(node.op, Sink) and node.op.format != "memory":
            return _WRITES
        if state is None and id in (phase.runnable or ()):
            return _STATELESS.get(kind)
        return _WORK.get((kind, state or ""))
