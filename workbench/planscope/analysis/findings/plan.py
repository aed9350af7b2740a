"""A recording's plan, with the questions that several rules ask of it."""

import re
from collections.abc import Callable, Iterator

import networkx as nx

from planscope.recording.graph import input_pipes, plan_graph
from planscope.recording.model import Node, Pipe, Recording

MANY_ROWS = 10_000
"""Below this, no waste is worth a reader's time."""
MANY_BYTES = 500 * 10**6
"""Above this, what a node holds is worth a look even if it has good reason."""

PROJECTIONS = frozenset({"select", "with-columns", "simple-projection"})
ROW_BY_ROW = PROJECTIONS | {"filter"}
AGGREGATES = frozenset({"group-by", "sorted-group-by", "reduce"})
_LIMIT = re.compile(r"(?:length:|k:|slice: .* length) (\d{1,20})")
_READS_ALL_FIRST = frozenset({"group-by", "reduce", "sort", "top-k", "bottom-k", "window"})


def is_fallback(node: Node) -> bool:
    return node.style == "in-memory-fallback"


def is_join(node: Node) -> bool:
    return node.kind.endswith("-join")


def has_line(node: Node, *labels: str) -> bool:
    """Whether the node's detail has a line such as `slice: ...`."""
    return any(line.partition(":")[0] in labels for line in node.detail)


class Plan:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.has_run = recording.outcome.status != "not-run"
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

    def of_kind(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes.values() if node.kind in kinds]

    def inputs(self, node: Node) -> list[Node]:
        return [self.nodes[pipe.sender] for pipe in self.pipes_into[node.id]]

    def consumers(self, node: Node) -> list[Node]:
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

    def next_step(self, node: Node) -> Node | None:
        """The first node after this one that does not work row by row."""
        return next((later for later in self.chain_after(node) if later.kind not in ROW_BY_ROW), None)

    def downstream(self, node: Node, follows: Callable[[Pipe], bool] = lambda _: True) -> list[Node]:
        """The nodes that are reached from this one along the pipes that `follows` accepts."""

        def neighbours(id: str) -> Iterator[str]:
            return (pipe.receiver for pipe in self.pipes_from[id] if follows(pipe))

        return [self.nodes[id] for _, id in nx.generic_bfs_edges(self.graph, node.id, neighbours)]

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
            if earlier.kind == "reduce":
                return 1
            if earlier.kind in ("slice", "top-k", "bottom-k") or has_line(earlier, "slice"):
                for limit in filter(None, map(_LIMIT.fullmatch, earlier.detail)):
                    return int(limit[1])
            if earlier.traits.table:
                return earlier.traits.table.rows
            if earlier.kind not in ROW_BY_ROW | {"multiplexer", "sort", "slice", "with-row-index"}:
                break
        return None

    def is_small(self, pipe: Pipe) -> bool:
        rows = self.rows_on(pipe)
        rows = self.most_rows_from(self.nodes[pipe.sender]) if rows is None else rows
        return rows is not None and rows < MANY_ROWS

    def was_not_reached(self, node: Node) -> bool:
        """Whether the run ended before the node was given a row."""
        return self.recording.outcome.status != "ok" and node.metrics.rows_in == 0 and bool(self.inputs(node))

    def may_have_been_cut_short(self, node: Node) -> bool:
        """Whether the node's counts may be less than its inputs had to give."""
        streamed = self.downstream(
            node, lambda pipe: self.nodes[pipe.receiver].family not in _READS_ALL_FIRST
        )
        return self.recording.outcome.status != "ok" or any(later.kind == "slice" for later in streamed)

    def fallbacks_behind(self, multiplexer: Node) -> list[Node]:
        """The red nodes that compute a column beside the multiplexer's other rows, which must wait for it."""
        readers = self.downstream(
            multiplexer,
            lambda pipe: pipe.sender == multiplexer.id or self.nodes[pipe.sender].kind == "select",
        )
        return [node for node in readers if node.kind == "columnar-function" or node.detail[:1] == ["select"]]

    def multiplexers_waiting_for(self, fallback: Node) -> list[Node]:
        return [fork for fork in self.of_kind("multiplexer") if fallback in self.fallbacks_behind(fork)]
