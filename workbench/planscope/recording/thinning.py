"""Keeping a run of many phases from growing as phases times nodes.

Before each phase, an engine updates the state of every node, and in a large plan most of those calls change
nothing. A short run keeps them all. A long run only counts them, and adds what they cost to the next entry in
which the node does something, so that the entries still add up to the node's totals.
"""

from operator import attrgetter

from planscope.recording.differences import replaced_keys
from planscope.recording.model import Metrics, Phase, Update

MOST_DETAILED_ENTRIES = 20
"""A run with more entries in `phases` than this is a long run."""
_QUICK_NS = 1_000_000

_UPDATE_COSTS = ("busy_ns", "cpu_ns", "state_updates")
_COUNTERS = [name for name in Metrics.model_fields if name != "peak_bytes"]
_costs_of = attrgetter(*_UPDATE_COSTS)
_work_of = attrgetter(*(name for name in _COUNTERS if name not in _UPDATE_COSTS))


def at_rest(metrics: Metrics) -> Metrics:
    """The node's metrics for an entry in which it holds as much and adds nothing. Unknown stays unknown."""
    zeros = {name: 0 for name in _COUNTERS if getattr(metrics, name) is not None}
    return Metrics(**zeros, peak_bytes=metrics.peak_bytes)


class PhaseHistory:
    """Collects a run's entries as they end, and thins them all once the run has become long."""

    def __init__(self) -> None:
        self._entries: list[Phase] = []
        self._latest: Phase | None = None
        """It is thinned only when another follows, since the last entry takes all the deferred costs."""
        self._states: dict[str, str | None] = {}
        self._deferred: dict[str, dict[str, int]] = {}
        """For each node, what its calls have cost since the last entry in which it did something."""
        self._resting: dict[str, Metrics] = {}

    def append(self, phase: Phase) -> None:
        """Add the next entry, which is not changed."""
        earlier, self._latest = self._latest, phase
        if earlier is None:
            return
        self._entries.append(earlier)
        if len(self._entries) == MOST_DETAILED_ENTRIES:
            self._entries = [self._thinned(entry) for entry in self._entries]
        elif len(self._entries) > MOST_DETAILED_ENTRIES:
            self._entries[-1] = self._thinned(earlier)

    def entries(self) -> list[Phase]:
        """All of them so far."""
        if self._latest is None:
            return []
        metrics = dict(self._latest.metrics)
        for id, costs in self._deferred.items():
            metrics[id] = _with_costs(metrics.get(id, self._resting[id]), costs)
        return [*self._entries, self._latest.model_copy(update={"metrics": metrics})]

    def _thinned(self, phase: Phase) -> Phase:
        calls = phase.updates or []
        kept = [call for call in calls if self._is_notable(call)]
        active = {*phase.running, *(call.node for call in kept)}
        metrics = dict(phase.metrics)
        for id in dict.fromkeys([*replaced_keys(self._resting, metrics), *(metrics.keys() & active)]):
            added = metrics[id]
            if id in active or any(_work_of(added)):
                metrics[id] = _with_costs(added, self._deferred.pop(id, {}))
            else:
                metrics[id] = self._defer(id, added)
        return phase.model_copy(
            update={
                "metrics": metrics,
                "updates": None if phase.updates is None else kept,
                "updates_left_out": phase.updates_left_out + len(calls) - len(kept),
            }
        )

    def _is_notable(self, call: Update) -> bool:
        has_new_state = call.state != self._states.get(call.node)
        self._states[call.node] = call.state
        return bool(call.changes) or has_new_state or (call.busy_ns or 0) >= _QUICK_NS

    def _defer(self, id: str, added: Metrics) -> Metrics:
        """Put off what an idle node's calls cost. Its entries share one object while it holds the same."""
        costs = self._deferred.setdefault(id, {})
        for name in _UPDATE_COSTS:
            if cost := getattr(added, name):
                costs[name] = costs.get(name, 0) + cost
        if not any(_costs_of(added)):
            self._resting[id] = added
        elif id not in self._resting or self._resting[id].peak_bytes != added.peak_bytes:
            self._resting[id] = at_rest(added)
        return self._resting[id]


def _with_costs(metrics: Metrics, costs: dict[str, int]) -> Metrics:
    if not costs:
        return metrics
    return metrics.model_copy(
        update={name: (getattr(metrics, name) or 0) + cost for name, cost in costs.items()}
    )
