"""Phrases that several rules use."""

from collections.abc import Iterable

from morselflow.text import listing, printable
from planscope.analysis.figures import plural, size
from planscope.recording.model import Node


def names(columns: Iterable[str]) -> str:
    return listing((printable(name, 40) for name in columns), limit=4)


def workload(node: Node) -> str:
    """A sentence, with a leading space, on what the node took in and held. Nothing if that is not known."""
    rows, peak = node.metrics.rows_in, node.metrics.peak_bytes
    parts = [f"took in {plural(rows, 'row')}"] if rows else []
    parts += [f"held up to {size(peak)}"] if peak else []
    return f" It {' and '.join(parts)}." if parts else ""
