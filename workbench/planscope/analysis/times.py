"""The time of a run that its nodes account for, and the rest.

A node's busy time is summed over threads, and can exceed the time that passed. So the rest is a lower bound:
the time that would be left even if no two nodes had ever worked at once.
"""

from collections.abc import Mapping

from pydantic import BaseModel

from planscope.recording.model import Phase, Recording
from planscope.recording.thinning import MOST_DETAILED_ENTRIES

_NOTABLE_SHARE = 0.1
_NOTABLE_NS = 50_000_000
"""Every run spends a little time in no node, as on being scheduled. Less than both of these is not shown."""


class Unattributed(BaseModel):
    """Elapsed time that no node's busy time explains. It is None where it is unknown or negligible."""

    run_ns: int | None = None
    phases_ns: list[int | None] = []
    """For each entry of the recording's phases, with the state updates before it."""


def unattributed(recording: Recording) -> Unattributed:
    """The rest is planning, waiting for a disk, a network or a core, or Python that was not measured."""
    busy = {node.id: node.metrics.busy_ns for node in recording.nodes if node.metrics.busy_ns is not None}
    if not busy or len(busy) < len(recording.nodes):
        return Unattributed()
    phases, wall_ns = recording.phases, recording.wall_ns
    spans = [_elapsed(phase, wall_ns if phase is phases[-1] else None) for phase in phases]
    is_long = len(phases) > MOST_DETAILED_ENTRIES
    rests = [
        max(0, span - _most_busy(phase, busy, is_thinned=is_long and phase is not phases[-1]))
        for phase, span in zip(phases, spans, strict=True)
    ]
    in_phases = [_if_notable(rest, span) for rest, span in zip(rests, spans, strict=True)]
    if wall_ns is None:
        return Unattributed(phases_ns=in_phases)
    planning = (phases[0].update_start_ns or 0) if phases else 0
    rest = max(wall_ns - sum(busy.values()), planning + sum(rests))
    return Unattributed(run_ns=_if_notable(rest, wall_ns), phases_ns=in_phases)


def time_in_functions(recording: Recording) -> int:
    """That of all the Python functions that were measured."""
    return sum(use.busy_ns for node in recording.nodes for use in node.functions)


def _elapsed(phase: Phase, run_end_ns: int | None) -> int:
    start = phase.start_ns if phase.update_start_ns is None else phase.update_start_ns
    end = run_end_ns if phase.end_ns is None else phase.end_ns
    return 0 if start is None or end is None else end - start


def _most_busy(phase: Phase, totals: Mapping[str, int], *, is_thinned: bool) -> int:
    """A node whose share of its total is not known may have spent all of it in this phase."""
    running = set(phase.running)
    # In a thinned entry, the others did nothing, and there may be thousands of them.
    at_work = running.union(each.node for each in phase.updates or ()) if is_thinned else phase.metrics
    known = ((id, phase.metrics[id].busy_ns) for id in at_work if id in phase.metrics)
    shares = {id: busy_ns for id, busy_ns in known if busy_ns is not None}
    updates = (each for each in phase.updates or () if each.node not in shares and each.node not in running)
    return (
        sum(shares.values())
        + sum(totals[id] for id in running - shares.keys())
        + sum(update.busy_ns or 0 for update in updates)
    )


def _if_notable(rest_ns: int, whole_ns: int) -> int | None:
    return rest_ns if rest_ns >= max(_NOTABLE_NS, _NOTABLE_SHARE * whole_ns) else None
