"""Whether the parts of a recording agree. Whatever reads a recording relies on these."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import networkx as nx

from planscope.recording.graph import plan_graph
from planscope.recording.model import Recording


def contradictions(recording: Recording) -> Iterator[str]:
    """Each thing that cannot be true, with its place in the file."""
    nodes = Counter(node.id for node in recording.nodes)
    pipes = Counter(pipe.id for pipe in recording.pipes)
    for parts, counts in (("nodes", nodes), ("pipes", pipes)):
        yield from (f"{count} {parts} have the id {id!r}" for id, count in counts.items() if count > 1)

    yield from _strangers("outcome", "node", [recording.outcome.node, recording.outcome.updating], nodes)
    for index, pipe in enumerate(recording.pipes):
        yield from _strangers(f"pipes[{index}]", "node", [pipe.sender, pipe.receiver], nodes)
    for index, phase in enumerate(recording.phases):
        place = f"phases[{index}]"
        chosen = [*(phase.runnable or []), *(phase.blockers or [])]
        yield from _strangers(place, "node", [*phase.running, *phase.states, *phase.metrics, *chosen], nodes)
        yield from _strangers(place, "pipe", [*phase.ports, *phase.flows], pipes)
        yield from (f"{place}.ports lacks the pipe {id!r}" for id in pipes if id not in phase.ports)

    graph = plan_graph(recording)
    if not nx.is_directed_acyclic_graph(graph):
        yield f"its pipes form a loop through the node {nx.find_cycle(graph)[0][0]!r}"


def _strangers(place: str, part: str, ids: Iterable[str | None], known: Collection[str]) -> Iterator[str]:
    for id in ids:
        if id is not None and id not in known:
            yield f"{place} names the {part} {id!r}, which is not in the plan"
