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

    outcome = recording.outcome
    yield from _strangers("outcome", "node", [outcome.node, outcome.updating, outcome.last_seen], nodes)
    yield from _strangers("spans", "node", (span.node for span in recording.spans or []), nodes)
    if recording.optimizer:
        yield from _strangers("optimizer", "node", recording.optimizer.build_sides, nodes)
    for index, sample in enumerate(recording.memory):
        yield from _strangers(f"memory[{index}]", "node", sample.by_node or {}, nodes)
    for index, pipe in enumerate(recording.pipes):
        yield from _strangers(f"pipes[{index}]", "node", [pipe.sender, pipe.receiver], nodes)
    for index, phase in enumerate(recording.phases):
        place = f"phases[{index}]"
        chosen = [*(phase.runnable or []), *(phase.blockers or []), *(phase.expensive or [])]
        yield from _strangers(place, "node", [*phase.running, *phase.states, *phase.metrics, *chosen], nodes)
        yield from _strangers(place, "pipe", [*phase.ports, *phase.flows], pipes)
        for update in phase.updates or []:
            yield from _strangers(f"{place}.updates", "node", [update.node], nodes)
            yield from _strangers(f"{place}.updates", "pipe", update.changes, pipes)
        yield from (f"{place}.ports lacks the pipe {id!r}" for id in pipes if id not in phase.ports)
    if kept := recording.kept:
        yield from _strangers("kept", "pipe", [*kept.pipes, *(move.pipe for move in kept.moves or [])], pipes)
        if any(move.phase >= len(recording.phases) for move in kept.moves or []):
            yield "kept.moves names a phase that is not in phases"
        if kept.pipes and not recording.holds_data:
            yield "it keeps rows, but holds_data is not true"

    graph = plan_graph(recording)
    if not nx.is_directed_acyclic_graph(graph):
        yield f"its pipes form a loop through the node {nx.find_cycle(graph)[0][0]!r}"


def _strangers(place: str, part: str, ids: Iterable[str | None], known: Collection[str]) -> Iterator[str]:
    for id in ids:
        if id is not None and id not in known:
            yield f"{place} names the {part} {id!r}, which is not in the plan"
