"""The figures on a node's box, as the viewer and the pictures both show them.

"≥" marks a lower bound, and "≈" an estimate. What the recording does not know is None.
"""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Literal

from pydantic import BaseModel

from planscope.analysis.times import unattributed
from planscope.recording.model import Node, Recording, Source
from plantext import printable

MemoryBasis = Literal["held", "growth", "buffered", "built"]
"""The node's own count, the process's growth while it worked, a sort's buffer, or a join's build side."""

_NO_BREAK = "\N{NO-BREAK SPACE}"
_AT_LEAST = f"≥{_NO_BREAK}"
_ABOUT = f"≈{_NO_BREAK}"
_MAX_FILE_NAME = 40


class NodeFigures(BaseModel):
    """Of one node, or of several that are drawn as one."""

    busy_ns: int | None
    share: float | None
    """Of all nodes' busy time and the run's unattributed time together, from 0 to 1."""
    memory_bytes: int | None
    memory_basis: MemoryBasis | None
    time: str | None
    percent: str | None
    memory: str | None
    """None too for a node that held nothing."""
    place: str | None
    """Such as "etl.py:7", or "probably etl.py:7"."""


class Figures:
    """Works out the figures of one recording's nodes."""

    def __init__(self, recording: Recording) -> None:
        self._nodes = {node.id: node for node in recording.nodes}
        self._is_bound = has_lower_bounds(recording)
        busy_ns = sum(node.metrics.busy_ns or 0 for node in recording.nodes)
        self._whole_ns = busy_ns + (unattributed(recording).run_ns or 0)

    def of(self, ids: Sequence[str]) -> NodeFigures:
        """Times add up. Peaks need not coincide, so the largest stands for them all, as a lower bound."""
        nodes = [self._nodes[id] for id in ids]
        times = [node.metrics.busy_ns for node in nodes if node.metrics.busy_ns is not None]
        busy_ns = sum(times) if times else None
        share = busy_ns / self._whole_ns if busy_ns is not None and self._whole_ns else None
        time_sign = _AT_LEAST if self._is_bound or len(times) < len(nodes) else ""

        memories = [memory for node in nodes if (memory := _memory_of(node))]
        memory_bytes, basis = max(memories) if memories else (None, None)
        is_exact = basis == "held" and not self._is_bound and sum(size > 0 for size, _ in memories) == 1
        memory_sign = _ABOUT if basis == "growth" else "" if is_exact else _AT_LEAST

        places = {_place_text(node.source) if node.source else None for node in nodes}
        return NodeFigures(
            busy_ns=busy_ns,
            share=share,
            memory_bytes=memory_bytes,
            memory_basis=basis,
            time=None if busy_ns is None else time_sign + _in_units(busy_ns, ("ns", "µs", "ms", "s")),
            percent=None if share is None else percent(share),
            memory=memory_sign + _in_units(memory_bytes, ("B", "kB", "MB", "GB", "TB"))
            if memory_bytes
            else None,
            place=places.pop() if len(places) == 1 else None,
        )


def figures_by_node(recording: Recording) -> dict[str, NodeFigures]:
    """Each node's own figures."""
    figures = Figures(recording)
    return {node.id: figures.of([node.id]) for node in recording.nodes}


def has_lower_bounds(recording: Recording) -> bool:
    """Whether its figures are those of its last report, and not of its end."""
    return recording.outcome.status in ("killed", "incomplete")


def rows_text(recording: Recording, rows: int | None) -> str | None:
    """A pipe's figure, such as "9,120" or "1.25M"."""
    if rows is None:
        return None
    text = f"{rows:,}" if rows < 10_000 else _in_units(rows, ("", "K", "M", "B", "T"), space="")
    return _AT_LEAST + text if has_lower_bounds(recording) else text


def _memory_of(node: Node) -> tuple[int, MemoryBasis] | None:
    quantities = node.quantities
    if node.metrics.peak_bytes is not None:
        return node.metrics.peak_bytes, "held"
    if quantities.memory_growth_bytes is not None:
        return quantities.memory_growth_bytes, "growth"
    in_memory = quantities.partitions_in_memory
    if quantities.sorted_runs or (in_memory is not None and in_memory != quantities.partitions):
        return None  # Some of what it took in went to disk.
    if quantities.bytes_buffered is not None:
        return quantities.bytes_buffered, "buffered"
    if quantities.bytes_built_on is not None:
        return quantities.bytes_built_on, "built"
    return None


def _place_text(source: Source) -> str:
    # A Windows path splits at both kinds of slash, and a recording may come from either system.
    file = printable(PureWindowsPath(source.file).name or source.file, _MAX_FILE_NAME)
    return f"{'probably ' if source.inferred else ''}{file}:{source.line}"


def percent(share: float) -> str:
    """Such as "43%". Only nothing is "0%", and only the whole is "100%"."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{int(share * 100 + 0.5)}%"


def _in_units(value: float, units: Sequence[str], space: str = _NO_BREAK) -> str:
    """To three significant digits, in units that are a thousand apart."""
    if value == 0:
        return "0"
    step = 0
    while value >= 999.5 and step < len(units) - 1:
        value /= 1000
        step += 1
    return f"{float(f'{value:.3g}'):,.10g}{space}{units[step]}"
