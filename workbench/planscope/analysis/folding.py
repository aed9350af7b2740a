"""What can be folded away, so that a large plan shows what matters."""

from collections.abc import Collection

import networkx as nx

from planscope.analysis.alike import ended_in
from planscope.recording.graph import graph_of, plan_graph
from planscope.recording.model import Recording

_CHEAP_SHARE = 0.02
_ABOVE_ALL = object()


def cheap_chains(recording: Recording, kept: Collection[str]) -> list[list[str]]:
    """Rows of two or more plain streaming nodes that each take little time, from the consumer down.

    No chain has a coloured node, a pipeline blocker, the node that a run ended in, or one of `kept`.
    """
    plan = plan_graph(recording)
    notable = {*kept, *ended_in(recording.outcome)}
    notable.update(id for phase in recording.phases for id in phase.blockers or [])
    budget = _CHEAP_SHARE * sum(node.metrics.busy_ns or 0 for node in recording.nodes)
    cheap = {
        node.id: None
        for node in recording.nodes
        if node.style == "generic"
        and node.id not in notable
        and plan.in_degree(node.id) == plan.out_degree(node.id) == 1
        and (node.metrics.busy_ns or 0) <= budget
    }
    links = graph_of(
        cheap, (pipe for pipe in recording.pipes if pipe.sender in cheap and pipe.receiver in cheap)
    )
    tails = (id for id in cheap if links.in_degree(id) == 0 and links.out_degree(id))
    return [list(nx.dfs_postorder_nodes(links, tail)) for tail in tails]


def with_chains_folded(recording: Recording, chains: list[list[str]]) -> Recording:
    """The plan alone, with each chain's first node standing for all of it."""
    stand_in = {id: chain[0] for chain in chains for id in chain[1:]}
    pipes = [
        pipe.model_copy(update={"receiver": stand_in.get(pipe.receiver, pipe.receiver)})
        for pipe in recording.pipes
        if pipe.sender not in stand_in
    ]
    nodes = [node for node in recording.nodes if node.id not in stand_in]
    return Recording(engine=recording.engine, outcome=recording.outcome, nodes=nodes, pipes=pipes)


def subtree_parents(recording: Recording) -> dict[str, str]:
    """For each node, the nearest one that all its rows must pass. Folding that one hides it."""
    downwards: nx.DiGraph[object] = nx.DiGraph((pipe.receiver, pipe.sender) for pipe in recording.pipes)
    senders = {pipe.sender for pipe in recording.pipes}
    downwards.add_node(_ABOVE_ALL)
    downwards.add_edges_from((_ABOVE_ALL, node.id) for node in recording.nodes if node.id not in senders)
    dominators = nx.immediate_dominators(downwards, _ABOVE_ALL)
    return {str(id): parent for id, parent in dominators.items() if isinstance(parent, str)}
