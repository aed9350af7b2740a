"""Alike branches, such as the scans of a concat, folded into one.

A *branch* is a node with one consumer or none, and all that feeds nothing else. Branches are alike if they
have the same kinds of node, joined in the same way, and take rows from the same shared nodes. Their tables,
literals and lines may differ.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

import networkx as nx
from pydantic import BaseModel

from planscope.recording.graph import input_pipes, plan_graph
from planscope.recording.model import Node, Outcome, Pipe, Recording

FEWEST_TO_FOLD = 8

Member = TypeVar("Member", Node, Pipe)


class Branch(BaseModel):
    """The ids in a branch, from its top down. Alike branches list theirs in the same order."""

    nodes: list[str]
    pipes: list[str]


Fold = list[Branch]
"""Alike branches of one consumer. The first is drawn, and stands for all."""


@dataclass(frozen=True)
class FoldedPlan:
    """What is drawn of a recording's plan."""

    recording: Recording
    plan: Recording
    """The drawn nodes and pipes alone."""
    folds: list[Fold]
    """A fold within a fold comes after it, and is given for its first branch only."""
    nodes: dict[str, list[Node]]
    pipes: dict[str, list[Pipe]]
    """By the id of what is drawn, all that it stands for."""


def folded_plan(recording: Recording, *, unfold: bool = False) -> FoldedPlan:
    """Fold alike branches, unless told not to. One in which the run ended badly is like no other."""
    folds = [] if unfold else list(_folds(recording))
    nodes = {node.id: [node] for node in recording.nodes}
    pipes = {pipe.id: [pipe] for pipe in recording.pipes}
    for fold in folds:
        _merge(nodes, [branch.nodes for branch in fold])
        _merge(pipes, [branch.pipes for branch in fold])
    plan = Recording(
        engine=recording.engine,
        outcome=recording.outcome,
        nodes=[members[0] for members in nodes.values()],
        pipes=[members[0] for members in pipes.values()],
    )
    return FoldedPlan(recording, plan, folds, nodes, pipes)


def ended_in(outcome: Outcome) -> set[str]:
    """The nodes that failed, were stopped, were last seen at work, or are suspected of filling memory."""
    named = (outcome.node, outcome.updating, outcome.last_seen, *(each.node for each in outcome.suspects))
    return {id for id in named if id is not None}


def _merge(members: dict[str, list[Member]], branches: list[list[str]]) -> None:
    for drawn, *hidden in zip(*branches, strict=True):
        for id in hidden:
            members[drawn] += members.pop(id)


def _folds(recording: Recording) -> Iterator[Fold]:
    branches = _Branches(recording)
    hidden: set[str] = set()
    for consumer in (None, *nx.topological_sort(plan_graph(recording).reverse(copy=False))):
        if consumer not in hidden:
            for fold in branches.alike_below(consumer):
                hidden.update(id for branch in fold[1:] for id in branch.nodes)
                yield fold


class _Branches:
    def __init__(self, recording: Recording) -> None:
        self._nodes = {node.id: node for node in recording.nodes}
        self._inputs = input_pipes(recording)
        self._outputs = Counter(pipe.sender for pipe in recording.pipes)
        self._unique = ended_in(recording.outcome)

    def alike_below(self, consumer: str | None) -> Iterable[Fold]:
        """The folds among a node's inputs or, for None, among the plan's sinks."""
        if consumer is None:
            tops = [Branch(nodes=[id], pipes=[]) for id in self._nodes if not self._outputs[id]]
        elif len(self._inputs[consumer]) >= FEWEST_TO_FOLD:
            only_outputs = (pipe for pipe in self._inputs[consumer] if self._outputs[pipe.sender] == 1)
            tops = [Branch(nodes=[pipe.sender], pipes=[pipe.id]) for pipe in only_outputs]
        else:
            return []
        by_shape: Mapping[Hashable, Fold] = defaultdict(list)
        for branch in map(self._grown, tops):
            by_shape[self._shape(branch)].append(branch)
        return [fold for fold in by_shape.values() if len(fold) >= FEWEST_TO_FOLD]

    def _grown(self, branch: Branch) -> Branch:
        """A node joins the branch once all of its outputs are known to lead into it."""
        outputs_seen: Counter[str] = Counter()
        for id in branch.nodes:  # The list grows as it is walked.
            for pipe in self._inputs[id]:
                branch.pipes.append(pipe.id)
                outputs_seen[pipe.sender] += 1
                if outputs_seen[pipe.sender] == self._outputs[pipe.sender]:
                    branch.nodes.append(pipe.sender)
        return branch

    def _shape(self, branch: Branch) -> Hashable:
        """A node of the branch goes by its place in it, and a shared one by its id."""
        places = {id: place for place, id in enumerate(branch.nodes)}
        return tuple(
            (
                node.id if node.id in self._unique else None,
                node.kind,
                node.style,
                node.op.type,
                tuple(places.get(pipe.sender, pipe.sender) for pipe in self._inputs[node.id]),
            )
            for node in map(self._nodes.__getitem__, branch.nodes)
        )
