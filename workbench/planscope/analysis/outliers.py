"""Among alike nodes, those whose time, rows or memory is far from that of the others."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from planscope.analysis.bounds import is_cut_short
from planscope.analysis.figures import Figures
from planscope.analysis.units import plural
from planscope.recording.model import Node, Recording

_FACTOR = 5
_MOST_NAMED = 3


class Outliers(BaseModel):
    """The nodes that stand out in one way."""

    title: str
    """Such as "slowest"."""
    count: int
    named: list[tuple[str, str]]
    """The id and the figure of the few that stand out most, from the farthest on."""
    median: str


class _Reading(NamedTuple):
    value: int
    text: str
    node: str


def outliers_among(nodes: Sequence[Node], recording: Recording, figures: Figures) -> list[Outliers]:
    """Those with five times the median or more, and those with a fifth of its rows or fewer.

    A run that ended early has none, since some of the nodes had not done all their work.
    """
    if len(nodes) == 1 or is_cut_short(recording):
        return []
    times, rows, memory = [], [], []
    for node in nodes:
        own = figures.of([node.id])
        if own.busy_ns is not None and own.time is not None:
            times.append(_Reading(own.busy_ns, own.time, node.id))
        if own.memory_bytes is not None:
            memory.append(_Reading(own.memory_bytes, own.memory or "0", node.id))
        if node.metrics.rows_out is not None:
            rows.append(_Reading(node.metrics.rows_out, plural(node.metrics.rows_out, "row"), node.id))
    # Below these margins a difference is noise, whatever its ratio.
    return [
        *_standing_out("slowest", times, _above(margin=5_000_000)),
        *_standing_out("most rows", rows, _above(margin=10)),
        *_standing_out("fewest rows", rows, _below),
        *_standing_out("most memory", memory, _above(margin=1_000_000)),
    ]


def _above(margin: int) -> Callable[[int, int], bool]:
    return lambda value, median: value >= max(_FACTOR * median, median + margin)


def _below(value: int, median: int) -> bool:
    return value < median and _FACTOR * value <= median


def _standing_out(
    title: str, readings: list[_Reading], is_far: Callable[[int, int], bool]
) -> Iterator[Outliers]:
    if not readings:
        return
    median = sorted(readings)[(len(readings) - 1) // 2]
    far = [reading for reading in readings if is_far(reading.value, median.value)]
    far.sort(key=lambda reading: -abs(reading.value - median.value))
    if far:
        named = [(reading.node, reading.text) for reading in far[:_MOST_NAMED]]
        yield Outliers(title=title, count=len(far), named=named, median=median.text)
