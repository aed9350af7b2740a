"""Sampling the process's memory, and what each node holds, while a query runs."""

import threading
from collections.abc import Callable
from typing import Self

import psutil

from morselflow.runtime.graph import Graph
from morselflow.runtime.observer import Observer, PhasePlan
from planscope.recording.model import MemorySample

_FIRST_INTERVAL_SECONDS = 0.01
_MOST_SAMPLES = 400


class MemorySampler(Observer):
    """Samples at each edge of a phase and on a timer. As a run grows, the samples are thinned out."""

    def __init__(self, graph: Graph, now: Callable[[], int]) -> None:
        self.samples: list[MemorySample] = []
        self._graph, self._now = graph, now
        self._process = psutil.Process()
        self._interval = _FIRST_INTERVAL_SECONDS
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._timer = threading.Thread(
            target=self._sample_until_stopped, name="planscope-memory", daemon=True
        )

    def __enter__(self) -> Self:
        self._sample()
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._timer.join()

    def phase_started(self, phase: PhasePlan) -> None:
        self._sample()

    def phase_ended(self) -> None:
        self._sample()

    def _sample_until_stopped(self) -> None:
        while not self._stopped.wait(self._interval):
            self._sample()

    def _sample(self) -> None:
        with self._lock:
            held = {node.id: size for node in self._graph.nodes if (size := node.compute.memory.held)}
            samples = [
                *self.samples,
                MemorySample(t_ns=self._now(), rss=self._process.memory_info().rss, by_node=held),
            ]
            if len(samples) > _MOST_SAMPLES:  # Keeping the higher of each pair keeps the peaks.
                samples = [max(samples[at : at + 2], key=_height) for at in range(0, len(samples), 2)]
                self._interval *= 2
            self.samples = samples


def _height(sample: MemorySample) -> tuple[int, int]:
    return sample.rss or 0, sum((sample.by_node or {}).values())
