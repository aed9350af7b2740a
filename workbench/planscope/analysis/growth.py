"""Left joins that gave more rows than they took. A plain run's counts show these, with no audit."""

from collections.abc import Iterator
from typing import NamedTuple

from planscope.recording.graph import input_pipes
from planscope.recording.model import Node, Recording
from planscope.recording.operators import Join


class Growth(NamedTuple):
    """The rows of a left join's inputs and of its output, as it ran."""

    node: Node
    left: int
    right: int
    rows: int


def left_join_growth(recording: Recording) -> Iterator[Growth]:
    """Only of a run that finished, since other counts are lower bounds."""
    if recording.outcome.status != "ok":
        return
    pipes, nodes = input_pipes(recording), {node.id: node for node in recording.nodes}
    for node in recording.nodes:
        if isinstance(node.op, Join) and node.op.how == "left" and len(pipes[node.id]) == 2:
            left, right = (_rows(nodes[pipe.sender], pipe.rows) for pipe in pipes[node.id])
            rows = node.metrics.rows_out
            if left is not None and right is not None and rows is not None and rows > left:
                yield Growth(node, left, right, rows)


def _rows(sender: Node, counted: int | None) -> int | None:
    """An engine may count rows by node only. A multiplexer sends all that it takes to each output."""
    if counted is not None:
        return counted
    return sender.metrics.rows_in if sender.kind == "multiplexer" else sender.metrics.rows_out
