"""A recording's plan, with the questions that several rules ask of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

import networkx as nx

from planscope.analysis.bounds import at_least, is_cut_short
from planscope.analysis.columns import temporary_columns
from planscope.analysis.operators import (
    is_fallback,
    is_grouping,
    is_operation,
    is_row_by_row,
    slice_of,
)
from planscope.recording.graph import input_pipes, plan_graph
from planscope.recording.model import Node, Pipe, Recording
from planscope.recording.operators import Aggregate, Operator, Project

MANY_ROWS = 10_000
"""Below this, no waste is worth a reader's time."""
MANY_BYTES = 500 * 10**6
"""Above this, what a node holds is worth a look even if it has good reason."""

_READS_ALL_FIRST = frozenset({"group-by", "reduce", "sort", "top-k", "bottom-k", "window"})
_ADDS_NO_ROWS = frozenset({"multiplexer", "sort", "slice", "with-row-index"})

Op = TypeVar("Op", bound=Operator)


class Plan:
    """The nodes of a recording, and the ways from one to another."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.has_run = recording.outcome.status != "not-run"
        self.is_cut_short = is_cut_short(recording)
        self.at_least = at_least(recording)
        """What a sentence puts before a count or a time of this run."""
        self.nodes = {node.id: node for node in recording.nodes}
        self.pipes_into = input_pipes(recording)
        self.pipes_from: dict[str, list[Pipe]] = {id: [] for id in self.nodes}
        for pipe in recording.pipes:
            self.pipes_from[pipe.sender].append(pipe)
        self.graph = plan_graph(recording)

    def is_switched_off(self, rule: str) -> bool:
        """Whether the query was planned without this rule of the optimizer."""
        optimizer = self.recording.optimizer
        return optimizer is not None and any(
            step.rule == rule and not step.enabled for step in optimizer.steps
        )

    @cached_property
    def temporaries(self) -> frozenset[str]:
        """The columns that the engine made for itself, which no code of the user's can name."""
        return frozenset(temporary_columns(self.recording))

    @cached_property
    def column_names(self) -> frozenset[str]:
        """The names of all the columns that are known, anywhere in the plan."""
        return frozenset(name for node in self.nodes.values() for name in node.columns or ())

    def with_operator(self, operator: type[Op]) -> list[tuple[Node, Op]]:
        """The nodes whose operator is of this type, each with that operator."""
        return [(node, node.op) for node in self.nodes.values() if isinstance(node.op, operator)]

    def of_kind(self, *kinds: str) -> list[Node]:
        """For a rule about an algorithm, such as `equi-join`, and not about what it computes."""
        return [node for node in self.nodes.values() if node.kind in kinds]

    def inputs(self, node: Node) -> list[Node]:
        """The nodes that send to this one, in the order of its ports."""
        return [self.nodes[pipe.sender] for pipe in self.pipes_into[node.id]]

    def consumers(self, node: Node) -> list[Node]:
        """The nodes that this one sends to."""
        return [self.nodes[pipe.receiver] for pipe in self.pipes_from[node.id]]

    def chain_before(self, node: Node) -> Iterator[Node]:
        """The node, its input, and so on, for as long as there is only one."""
        yield node
        while len(inputs := self.inputs(node)) == 1:
            yield (node := inputs[0])

    def chain_after(self, node: Node) -> Iterator[Node]:
        """The node's consumer, that one's consumer, and so on, for as long as there is only one."""
        while len(consumers := self.consumers(node)) == 1:
            yield (node := consumers[0])

    def next_operation(self, node: Node) -> Node | None:
        """The first node after this one that does not work row by row."""
        return next((later for later in self.chain_after(node) if not is_row_by_row(later)), None)

    def downstream(self, node: Node, follows: Callable[[Pipe], bool] = lambda _: True) -> list[Node]:
        """The nodes that are reached from this one along the pipes that `follows` accepts."""

        def neighbours(id: str) -> Iterator[str]:
            return (pipe.receiver for pipe in self.pipes_from[id] if follows(pipe))

        return [self.nodes[id] for _, id in nx.generic_bfs_edges(self.graph, node.id, neighbours)]

    def upstream(self, node: Node) -> list[Node]:
        """The nodes whose rows reach this one."""
        return [self.nodes[id] for id in sorted(nx.ancestors(self.graph, node.id))]

    def given_more_than(self, rows: int, node: Node) -> list[Node]:
        """The nodes after this one, as far as the stream stays larger than `rows`."""
        return self.downstream(node, lambda pipe: (self.rows_on(pipe) or 0) > rows)

    def rows_on(self, pipe: Pipe) -> int | None:
        """An engine may count rows by node only. A pipe has those of a sender with no other output."""
        if pipe.rows is None and len(self.pipes_from[pipe.sender]) == 1:
            return self.nodes[pipe.sender].metrics.rows_out
        return pipe.rows

    def rows_into(self, node: Node) -> list[int] | None:
        """For each input in turn, if all were counted."""
        rows = [self.rows_on(pipe) for pipe in self.pipes_into[node.id]]
        return None if None in rows else [count for count in rows if count is not None]

    def most_rows_from(self, node: Node) -> int | None:
        """A bound on what the node sends down one pipe, from the plan alone."""
        for earlier in self.chain_before(node):
            if isinstance(earlier.op, Aggregate) and is_grouping(earlier) and not earlier.op.keys:
                return 1
            kept = slice_of(earlier.op)
            if kept and kept.length is not None:
                return kept.length
            if earlier.traits.table:
                return earlier.traits.table.rows
            if not is_row_by_row(earlier) and earlier.kind not in _ADDS_NO_ROWS:
                break
        return None

    def is_small(self, pipe: Pipe) -> bool:
        """Whether the pipe is known to carry few rows."""
        rows = self.rows_on(pipe)
        rows = self.most_rows_from(self.nodes[pipe.sender]) if rows is None else rows
        return rows is not None and rows < MANY_ROWS

    def was_not_reached(self, node: Node) -> bool:
        """Whether the run ended before the node was given a row."""
        return self.recording.outcome.status != "ok" and node.metrics.rows_in == 0 and bool(self.inputs(node))

    def reads_all_first(self, node: Node) -> bool:
        """Whether it takes its whole input before it sends a row."""
        return node.family in _READS_ALL_FIRST

    def may_have_been_cut_short(self, node: Node) -> bool:
        """Whether the node's counts may be less than its inputs had to give."""
        streamed = self.downstream(node, lambda pipe: not self.reads_all_first(self.nodes[pipe.receiver]))
        return self.recording.outcome.status != "ok" or any(
            is_operation(later, "slice") for later in streamed
        )

    def fallbacks_behind(self, multiplexer: Node) -> list[Node]:
        """The red nodes that compute a column beside the multiplexer's other rows, which must wait for it."""
        readers = self.downstream(
            multiplexer,
            lambda pipe: pipe.sender == multiplexer.id or self.nodes[pipe.sender].kind == "select",
        )
        return [node for node in readers if is_fallback(node) and isinstance(node.op, Project)]

    def multiplexers_waiting_for(self, fallback: Node) -> list[Node]:
        """Those that keep their rows until this red node has its column."""
        return self._waiting_multiplexers.get(fallback.id, [])

    @cached_property
    def _waiting_multiplexers(self) -> dict[str, list[Node]]:
        waiting = defaultdict(list)
        for multiplexer in self.of_kind("multiplexer"):
            for fallback in self.fallbacks_behind(multiplexer):
                waiting[fallback.id].append(multiplexer)
        return waiting
