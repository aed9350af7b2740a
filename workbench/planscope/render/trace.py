"""A run in the Trace Event format, which Perfetto and chrome://tracing open. Its times are microseconds."""

import json
import math
from collections.abc import Iterator
from typing import Any

from planscope.recording.model import Node, Recording

Event = dict[str, Any]

_PHASES, _UPDATES, _FIRST_THREAD = 1, 2, 3


def trace(recording: Recording) -> str:
    events = [*_track_names(recording), *_phases(recording), *_spans(recording), *_memory(recording)]
    return json.dumps({"traceEvents": [{"pid": 1, **event} for event in events], "displayTimeUnit": "ms"})


def _track_names(recording: Recording) -> Iterator[Event]:
    yield {"ph": "M", "name": "process_name", "args": {"name": recording.name or recording.engine.name}}
    threads = {_FIRST_THREAD + span.thread: f"Thread {span.thread + 1}" for span in recording.spans or []}
    for track, name in {_PHASES: "Phases", _UPDATES: "State updates", **threads}.items():
        yield {"ph": "M", "name": "thread_name", "tid": track, "args": {"name": name}}


def _phases(recording: Recording) -> Iterator[Event]:
    nodes = {node.id: node for node in recording.nodes}
    for number, phase in enumerate(recording.phases, start=1):
        end_ns = recording.wall_ns if phase.end_ns is None else phase.end_ns
        if phase.update_start_ns is not None and phase.start_ns is not None:
            yield _slice(
                "Between phases", _PHASES, phase.update_start_ns, phase.start_ns - phase.update_start_ns
            )
        if phase.running and phase.start_ns is not None and end_ns is not None:
            waits = {
                _label(nodes[id]): metrics.model_dump(include={"input_wait_ns", "output_wait_ns"})
                for id in phase.running
                if (metrics := phase.metrics.get(id))
            }
            name = f"Phase {number}"
            if phase.inferred:
                name += " (inferred)"
            if phase.end_ns is None:
                name += " (unfinished)"
            yield _slice(name, _PHASES, phase.start_ns, end_ns - phase.start_ns, waits=waits)
        for update in phase.updates or []:
            if update.start_ns is not None and update.busy_ns is not None:
                name = _label(nodes[update.node])
                yield _slice(
                    name,
                    _UPDATES,
                    update.start_ns,
                    update.busy_ns,
                    cpu_ns=update.cpu_ns,
                    changes=update.changes,
                )


def _spans(recording: Recording) -> Iterator[Event]:
    labels: dict[str | None, str] = {node.id: _label(node) for node in recording.nodes}
    for span in recording.spans or []:
        name, track = labels.get(span.node, "between lanes"), _FIRST_THREAD + span.thread
        yield _slice(name, track, span.start_ns, span.busy_ns, cpu_ns=span.cpu_ns, polls=span.polls)


def _memory(recording: Recording) -> Iterator[Event]:
    holders = {id for sample in recording.memory for id in sample.by_node or {}}
    labels = {node.id: _label(node) for node in recording.nodes if node.id in holders}
    for sample in recording.memory:
        counter = {"ph": "C", "ts": _microseconds(sample.t_ns)}
        if sample.rss is not None:
            yield {**counter, "name": "Resident", "args": {"bytes": sample.rss}}
        if sample.by_node is not None and labels:
            yield {
                **counter,
                "name": "Bytes held by",
                "args": {label: sample.by_node.get(id, 0) for id, label in labels.items()},
            }


def _slice(name: str, track: int, start_ns: int, length_ns: int, **args: object) -> Event:
    return {
        "ph": "X",
        "name": name,
        "tid": track,
        "ts": _microseconds(start_ns),
        "dur": _microseconds(length_ns),
        "args": args,
    }


def _microseconds(nanoseconds: int) -> float:
    """Perfetto multiplies by 1000 and truncates. A float just below the value would lose a nanosecond."""
    value = nanoseconds / 1000
    return math.nextafter(value, math.inf) if value * 1000 < nanoseconds else value


def _label(node: Node) -> str:
    return " ".join(filter(None, (node.kind, node.subject, f"({node.id})")))
