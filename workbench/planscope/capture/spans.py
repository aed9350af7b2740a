"""Writing down which thread worked for which node, and when."""

import threading
from itertools import groupby
from typing import NamedTuple

from morselflow.runtime.executor import Poll
from morselflow.runtime.graph import Graph
from morselflow.runtime.observer import Observer, PhasePlan
from planscope.recording.model import Span

MOST_SPANS = 5_000
_FINEST_GRAIN_NS = 1 << 17


class _Work(NamedTuple):
    thread: int
    start_ns: int
    period: int
    """Counts the edges of phases. Work is never merged across one."""
    node: str | None
    busy_ns: int
    cpu_ns: int
    polls: int


class SpanLog(Observer):
    """Keeps every poll of a short run. As a run grows, it adds up each node's polls over longer stretches."""

    def __init__(self, graph: Graph, origin_ns: int) -> None:
        self.grain_ns: int | None = None
        self._origin_ns = origin_ns
        self._ids: dict[object, str] = {node.compute: node.id for node in graph.nodes}
        self._work: list[_Work] = []
        self._made: dict[_Work, Span] = {}
        """A live run is asked for its spans several times a second, and most have not changed."""
        self._limit = MOST_SPANS
        self._period = 0
        self._lock = threading.Lock()

    def phase_started(self, phase: PhasePlan) -> None:
        self._period += 1

    def phase_ended(self) -> None:
        self._period += 1

    def task_polled(self, poll: Poll) -> None:
        start_ns, node = poll.started_ns - self._origin_ns, self._ids.get(poll.owner)
        with self._lock:
            self._work.append(
                _Work(poll.thread, start_ns, self._period, node, poll.elapsed_ns, poll.cpu_ns, 1)
            )
            if len(self._work) > self._limit:
                self._thin(start_ns)

    def so_far(self) -> list[Span]:
        with self._lock:
            work = sorted(self._work, key=lambda each: each.start_ns)
        made = self._made = {each: self._made.get(each) or _span(each) for each in work}
        return list(made.values())

    def _thin(self, now_ns: int) -> None:
        grain = self.grain_ns or _FINEST_GRAIN_NS
        while len(work := _merged(self._work, grain)) > MOST_SPANS // 2 and grain < now_ns:
            grain *= 2
        # One span for each thread, node and period is the least there can be, and may pass the limit.
        self._work, self.grain_ns, self._limit = work, grain, max(MOST_SPANS, 2 * len(work))


def _span(work: _Work) -> Span:
    thread, start_ns, _, node, busy_ns, cpu_ns, polls = work
    return Span(thread=thread, node=node, start_ns=start_ns, busy_ns=busy_ns, cpu_ns=cpu_ns, polls=polls)


def _merged(work: list[_Work], grain_ns: int) -> list[_Work]:
    """Within each stretch, one span a node. They are laid end to end, so a thread's never overlap."""
    merged = []
    in_order = sorted(work, key=lambda each: (each.thread, each.start_ns))
    for (thread, period, _), group in groupby(
        in_order, lambda w: (w.thread, w.period, w.start_ns // grain_ns)
    ):
        stretch = list(group)
        sums: dict[str | None, tuple[int, int, int]] = {}
        for each in stretch:
            busy_ns, cpu_ns, polls = sums.get(each.node, (0, 0, 0))
            sums[each.node] = busy_ns + each.busy_ns, cpu_ns + each.cpu_ns, polls + each.polls
        start_ns = stretch[0].start_ns
        for node, (busy_ns, cpu_ns, polls) in sums.items():
            merged.append(_Work(thread, start_ns, period, node, busy_ns, cpu_ns, polls))
            start_ns += busy_ns
    return merged
