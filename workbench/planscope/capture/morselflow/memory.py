"""Sampling the process's memory, and what each node holds, while a query runs."""

import os
import threading
import time
from bisect import insort
from collections.abc import Callable, Mapping
from typing import Self

from morselflow.runtime.executor import Poll
from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.memory import MemoryAccount
from morselflow.runtime.observer import Ends, Observer, PhasePlan
from planscope.capture.gauge import ResidentGauge
from planscope.recording.model import MemorySample

_FIRST_INTERVAL_SECONDS = 0.02
MOST_SAMPLES = 400
_NEW_HIGH = 1.01
_RSS_LASTS_NS, _RSS_LASTS_BYTES = 3_000_000, 1_000_000
"""Asking the system is slow, so samples that are this close, in time and in bytes held, share its answer."""


class MemorySampler(Observer):
    """Samples at each edge of a phase, on a timer, and at each new high. A long run's are thinned out."""

    def __init__(self, graph: Graph, now: Callable[[], int]) -> None:
        self.samples: list[MemorySample] = []
        self._graph, self._now = graph, now
        self._nodes: dict[object, GraphNode] = {node.compute: node for node in graph.nodes}
        self._noted = dict.fromkeys(graph.nodes, (0, 0))
        """What each node held, and its peak, after it last worked."""
        self._accounts = {node.id: node.compute.memory for node in graph.nodes}
        self._watched = dict(self._accounts)
        """The nodes that are at work, hold something or have spilled. The others have nothing to show."""
        self._total = self._highest = 0
        self._climbing: MemorySample | None = None
        self._rss = self._rss_until_ns = self._held_at_rss = 0
        self._interval = _FIRST_INTERVAL_SECONDS
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._timer = threading.Thread(
            target=self._sample_until_stopped, name="planscope-memory", daemon=True
        )

    def __enter__(self) -> Self:
        self._gauge = ResidentGauge(os.getpid())
        self._sample(self._accounts)
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._timer.join()
        self._gauge.close()

    @property
    def thinned_to_ns(self) -> int | None:
        return round(self._interval * 1e9) if self._interval > _FIRST_INTERVAL_SECONDS else None

    def node_updated(self, node: GraphNode, far: Ends, own: Ends, elapsed_ns: int) -> None:
        if node.id not in self._watched:
            with self._lock:
                self._watched[node.id] = node.compute.memory
        self._after_work(node)

    def task_polled(self, poll: Poll) -> None:
        if node := self._nodes.get(poll.owner):
            self._after_work(node)

    def phase_started(self, phase: PhasePlan) -> None:
        with self._lock:
            self._watched.update((node.id, node.compute.memory) for node in phase.running)
        self._sample(self._watched)

    def phase_ended(self) -> None:
        sample = self._sample(self._watched, afresh=True)
        with self._lock:
            for id in self._watched.keys() - (sample.by_node or {}).keys() - (sample.spilled or {}).keys():
                del self._watched[id]

    def _after_work(self, node: GraphNode) -> None:
        """The timer would miss a peak that comes and goes within one call, as a fallback's does."""
        held, peak = node.compute.memory.held, node.compute.memory.peak
        if self._noted[node] == (held, peak):
            return
        with self._lock:
            was_held, old_peak = self._noted[node]
            others, most = self._total - was_held, peak if peak > old_peak else held
            self._noted[node], self._total = (held, peak), others + held
            if others + most <= self._highest * _NEW_HIGH:
                return
            sample = self._take(self._watched, node if most > held else None)
            if (sample.held or 0) <= self._highest:  # Another thread's node has let go of something.
                return
            if most > held:
                sample = self._backdated(sample, node)
            if self.samples[-1] is self._climbing:  # Of a steady climb, only the top is needed.
                self.samples = self.samples[:-1]
            self._highest, self._climbing = sample.held or 0, sample
            self._keep(sample)

    def _backdated(self, sample: MemorySample, node: GraphNode) -> MemorySample:
        """A peak that is over belongs where it happened. What the process held long ago is not known."""
        ago_ns = time.perf_counter_ns() - node.compute.memory.peak_at_ns
        rss = sample.rss if ago_ns < self._interval * 1e9 else None
        t_ns = max(self._now() - ago_ns, self.samples[0].t_ns + 1)
        later = next((each for each in self.samples if each.t_ns > t_ns), sample)  # Totals must never fall.
        return sample.model_copy(
            update={"t_ns": t_ns, "rss": rss, "spilled": later.spilled, "read_back": later.read_back}
        )

    def _sample_until_stopped(self) -> None:
        while not self._stopped.wait(self._interval):
            if self._now() > self.samples[-1].t_ns:  # The clock of a paused run stands still.
                self._sample(self._accounts, afresh=True)  # Any node may be in a long state update.

    def _sample(self, accounts: Mapping[str, MemoryAccount], *, afresh: bool = False) -> MemorySample:
        with self._lock:
            if afresh:
                self._rss_until_ns = 0
            sample = self._take(accounts)
            self._highest = max(self._highest, sample.held or 0)
            self._keep(sample)
            return sample

    def _take(self, accounts: Mapping[str, MemoryAccount], at_peak: GraphNode | None = None) -> MemorySample:
        """`at_peak` is shown with what it held at its peak, which is over."""
        held, working, spilled, read_back = {}, {}, {}, {}
        for id, account in accounts.items():
            if size := account.held:
                held[id] = size
                if account.working:
                    working[id] = account.working
            if account.disk.written:
                spilled[id], read_back[id] = account.disk.written, account.disk.read
        if at_peak:
            account = at_peak.compute.memory
            held[at_peak.id], working[at_peak.id] = account.peak, account.working_at_peak
        return MemorySample(
            t_ns=self._now(),
            rss=self._resident(sum(held.values())),
            by_node=held,
            # Another thread may have moved on between the two readings.
            working={id: min(size, held[id]) for id, size in working.items() if size},
            spilled=spilled,
            read_back=read_back,
        )

    def _resident(self, held: int) -> int:
        now_ns = time.perf_counter_ns()
        if now_ns >= self._rss_until_ns or abs(held - self._held_at_rss) > _RSS_LASTS_BYTES:
            self._rss, self._held_at_rss = self._gauge.read().total, held
            self._rss_until_ns = now_ns + _RSS_LASTS_NS
        return self._rss

    def _keep(self, sample: MemorySample) -> None:
        samples = self.samples.copy()  # Another thread may be reading them.
        insort(samples, sample, key=lambda each: each.t_ns)
        if len(samples) > MOST_SAMPLES:
            samples = halved(samples)
            self._interval *= 2
        self.samples = samples


def halved(samples: list[MemorySample]) -> list[MemorySample]:
    """The fuller of each pair. The first and the last sample stay, and so does the process's peak."""
    places = range(len(samples))
    fullness = [(sample.rss or 0) if sample.held is None else sample.held for sample in samples]
    kept = {max(places[at : at + 2], key=fullness.__getitem__) for at in places[::2]}
    kept |= {0, places[-1], max(places, key=lambda place: samples[place].rss or 0)}
    return [samples[place] for place in sorted(kept)]
