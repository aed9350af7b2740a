"""A redacted node's text for people, written from its redacted types."""

from planscope.recording.facts import facts_of
from planscope.recording.model import Node
from planscope.recording.operators import FallbackCause, Other, Scan
from planscope.recording.spelling import spelt
from planscope.recording.wording import lines_of, operation_of, subject_of
from plantext import printable, rows

_MAX_LINE = 2_000
_CAUSES = {
    "whole-column": "{} needs the whole column at once",
    "whole-group": "{} needs all the rows of a group at once",
    "python-function": "{} calls a Python function that is not marked as working row by row",
    "unknown-schema": "the columns of map_batches are unknown until it has run",
    "join-validation": "validate= checks the keys of a whole side",
    "keep-last": 'unique(keep="last", maintain_order=True) orders rows by where each key is last seen',
    "sorted-within-groups": "the rows are sorted only within each group",
    "no-streaming-node": "{} has no streaming node",
    "delegated": "another library evaluates {}, which is not known to go row by row",
}


def write_text(node: Node) -> None:
    """Fill in its `detail`, `subject` and `facts`, and a red node's `reason`."""
    lines = [*lines_of(node.op), *_table_lines(node)]
    subject = subject_of(node.op)
    if node.family in ("in-memory-map", "in-memory-join") and (operation := operation_of(node.op)):
        lines, subject = [operation, *lines], operation
    node.detail = [printable(line, _MAX_LINE) for line in lines]
    node.subject = subject
    node.facts, node.inferred_facts = facts_of(node.quantities)
    if node.style == "in-memory-fallback":
        node.reason = _reason(node)


def _table_lines(node: Node) -> list[str]:
    table = node.traits.table
    if not isinstance(node.op, Scan) or table is None or node.columns is None:
        return []
    if node.op.format == "memory":
        height = [] if table.rows is None else [rows(table.rows)]
        return [*height, f"columns: {', '.join(node.columns)}"]
    read = [name for name in node.columns if name != node.op.row_index]
    return [] if table.columns is None else [f"project: {len(read)} of {table.columns} columns"]


def _reason(node: Node) -> str:
    operation = node.op.operation if isinstance(node.op, Other) else None
    if operation == "count":
        return "counts a file's rows between two phases, and holds none of them"
    action = "runs the whole query in memory" if operation == "whole-query" else "holds its whole input"
    causes = ", and ".join(map(_cause, node.fallback_causes))
    return printable(f"{action}, because {causes}", _MAX_LINE) if causes else action


def _cause(cause: FallbackCause) -> str:
    what = "its operation" if cause.expression is None else spelt(cause.expression)
    if cause.polars_streams:
        return f"{what} has no streaming form here (Polars streams it)"
    return _CAUSES[cause.type].format(what)
