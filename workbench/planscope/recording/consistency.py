"""Whether the parts of a recording agree. Whatever reads a recording relies on these."""

from collections import Counter
from collections.abc import Iterable, Iterator

import networkx as nx

from planscope.recording.graph import plan_graph
from planscope.recording.model import Recording


def contradictions(recording: Recording, saved: Recording | None = None) -> Iterator[str]:
    """Each thing that cannot be true, with its place in the file.

    `saved` is its packed form, whose entries hold only changes, and so are quick to check.
    """
    yield from _repeated("nodes", (node.id for node in recording.nodes))
    yield from _repeated("pipes", (pipe.id for pipe in recording.pipes))
    yield from _repeated("steps", (step.id for step in recording.steps))
    nodes = {node.id for node in recording.nodes}
    pipes = {pipe.id for pipe in recording.pipes}

    steps: set[str] = set()
    for index, step in enumerate(recording.steps):
        for id in sorted(set(step.inputs) - steps):
            yield f"steps[{index}] has the input {id!r}, which is not among the steps before it"
        steps.add(step.id)
        sides = (side for join in step.joins for side in (join.left, join.right))
        if not recording.holds_data and any(side.samples for side in sides):
            yield f"steps[{index}] keeps keys, but holds_data is not true"
    for index, node in enumerate(recording.nodes):
        yield from _unknown_ids(f"nodes[{index}]", "step", node.steps, steps)

    outcome = recording.outcome
    yield from _unknown_ids("outcome", "step", [outcome.step], steps)
    yield from _unknown_ids("outcome", "node", [outcome.node, outcome.updating, outcome.last_seen], nodes)
    yield from _unknown_ids("outcome.suspects", "node", (each.node for each in outcome.suspects), nodes)
    yield from _unknown_ids("spans", "node", (span.node for span in recording.spans or []), nodes)
    if recording.optimizer:
        yield from _unknown_ids("optimizer", "node", recording.optimizer.build_sides, nodes)
    for index, sample in enumerate(recording.memory):
        yield from _unknown_ids(f"memory[{index}]", "node", sample.by_node or {}, nodes)
    for index, pipe in enumerate(recording.pipes):
        yield from _unknown_ids(f"pipes[{index}]", "node", [pipe.sender, pipe.receiver], nodes)
    for index, (phase, written) in enumerate(zip(recording.phases, (saved or recording).phases, strict=True)):
        place = f"phases[{index}]"
        chosen = [*(phase.runnable or []), *(phase.blockers or []), *(phase.expensive or [])]
        yield from _unknown_ids(
            place, "node", [*phase.running, *written.states, *written.metrics, *chosen], nodes
        )
        yield from _unknown_ids(place, "pipe", [*written.ports, *phase.flows], pipes)
        for update in phase.updates or []:
            yield from _unknown_ids(f"{place}.updates", "node", [update.node], nodes)
            yield from _unknown_ids(f"{place}.updates", "pipe", update.changes, pipes)
        if len(phase.ports) < len(pipes):
            yield from (f"{place}.ports lacks the pipe {id!r}" for id in sorted(pipes - phase.ports.keys()))
    if kept := recording.kept:
        yield from _unknown_ids(
            "kept", "pipe", [*kept.pipes, *(move.pipe for move in kept.moves or [])], pipes
        )
        if any(move.phase >= len(recording.phases) for move in kept.moves or []):
            yield "kept.moves names a phase that is not in phases"
        if kept.pipes and not recording.holds_data:
            yield "it keeps rows, but holds_data is not true"

    if recording.digests and not recording.holds_data:
        yield "it keeps digests, but holds_data is not true"

    graph = plan_graph(recording)
    if not nx.is_directed_acyclic_graph(graph):
        yield f"its pipes form a loop through the node {nx.find_cycle(graph)[0][0]!r}"


def _repeated(parts: str, ids: Iterable[str]) -> Iterator[str]:
    return (f"{count} {parts} have the id {id!r}" for id, count in Counter(ids).items() if count > 1)


def _unknown_ids(place: str, part: str, ids: Iterable[str | None], known: set[str]) -> Iterator[str]:
    unknown = {id for id in set(ids) - known if id is not None}
    for id in sorted(unknown):
        yield f"{place} names the {part} {id!r}, which is not in the plan"
