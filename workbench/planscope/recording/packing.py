"""A recording as it is in a file, where an entry holds only what differs from the entry before.

`packed` and `unpacked` undo each other exactly. `ports` and `states` are always written as changes. The other
parts that grow with the plan are written as changes in a long run, and whole in a short one.
"""


# The packed classes widen the types of some fields.
# mypy: disable-error-code="assignment"

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, PlainSerializer, PlainValidator

from planscope.recording.differences import changes_between
from planscope.recording.model import MemorySample, Metrics, Part, Phase, Recording
from planscope.recording.thinning import MOST_DETAILED_ENTRIES, at_rest

Value = TypeVar("Value")

_ID_LISTS = ("runnable", "expensive")
_BYTES_BY_NODE = ("by_node", "spilled", "read_back")


class IdChanges(Part):
    """How a list of nodes differs from that of the entry before. The list is in the order of `nodes`."""

    added: list[str]
    removed: list[str]


class ByteChanges(Part):
    """How the nodes' bytes differ from those of the sample before. None is for a node that has left it."""

    changes: dict[str, int | None]


class PackedPhase(Phase):
    """A phase whose `ports` and `states` hold only what differs from the entry before."""

    states: dict[str, str | None] = Field(default_factory=dict)
    """None is for a node that no longer has a state."""
    metrics: dict[str, Metrics | None] = Field(default_factory=dict)
    """A node that is left out added nothing, and held as much as before. None means that it is not known."""
    runnable: list[str] | IdChanges | None = None
    expensive: list[str] | IdChanges | None = None


class PackedSample(MemorySample):
    """A memory sample, which may hold only what differs from the sample before."""

    by_node: dict[str, int] | ByteChanges | None = None
    spilled: dict[str, int] | ByteChanges | None = None
    read_back: dict[str, int] | ByteChanges | None = None


class PackedRecording(Recording):
    """One run of one query, as it is saved."""

    version: Literal[1, 2] = 2
    """A file of version 1 has the same shape, with every entry whole."""
    phases: list[PackedPhase] = Field(default_factory=list)
    memory: list[PackedSample] = Field(default_factory=list)


def packed(recording: Recording) -> PackedRecording:
    """The form in which it is written."""
    is_long = len(recording.phases) > MOST_DETAILED_ENTRIES
    phases = list(_packed_phases(recording, is_long))
    samples = list(_packed_samples(recording.memory, is_long))
    return PackedRecording.model_from(recording, phases=phases, memory=samples)


def unpacked(saved: PackedRecording) -> Recording:
    """The recording in which every entry is whole."""
    phases = list(_unpacked_phases(saved))
    samples = list(_unpacked_samples(saved.memory))
    return Recording.model_from(saved, phases=phases, memory=samples)


def _received(value: Any) -> Recording:
    return value if isinstance(value, Recording) else unpacked(PackedRecording.model_validate(value))


SentPacked = Annotated[Recording, PlainValidator(_received), PlainSerializer(packed)]
"""For a field of a message: a whole Recording in Python, and a packed one in JSON."""


def _changed(before: Mapping[str, Value], changes: Mapping[str, Value | None]) -> dict[str, Value]:
    after = dict(before)
    _change(after, changes)
    return after


def _change(values: dict[str, Value], changes: Mapping[str, Value | None]) -> None:
    for key, value in changes.items():
        if value is None:
            values.pop(key, None)
        else:
            values[key] = value


def _packed_phases(recording: Recording, is_long: bool) -> Iterator[PackedPhase]:
    order = _order_of_nodes(recording)
    before = Phase(running=[], ports={})
    resting: dict[str, Metrics] = {}
    for phase in recording.phases:
        parts: dict[str, Any] = {}
        parts["ports"] = changes_between(before.ports, phase.ports)
        parts["states"] = changes_between(before.states, phase.states)
        if is_long:
            parts["metrics"] = changes_between(resting, phase.metrics)
            resting = _changed(phase.metrics, _at_rest(parts["metrics"]))
            for name in _ID_LISTS:
                parts[name] = _packed_ids(getattr(before, name), getattr(phase, name), order)
        else:
            parts["metrics"] = {id: None for id in before.metrics if id not in phase.metrics} | phase.metrics
        yield PackedPhase.model_from(phase, **parts)
        before = phase


def _unpacked_phases(saved: PackedRecording) -> Iterator[Phase]:
    order = _order_of_nodes(saved)
    before = Phase(running=[], ports={})
    resting: dict[str, Metrics] = {}
    for entry in saved.phases:
        parts: dict[str, Any] = {}
        parts["ports"] = before.ports | entry.ports
        parts["states"] = _changed(before.states, entry.states)
        parts["metrics"] = _changed(resting, entry.metrics)
        for name in _ID_LISTS:
            if isinstance(ids := getattr(entry, name), IdChanges):
                parts[name] = _unpacked_ids(getattr(before, name) or [], ids, order)
        before = Phase.model_from(entry, **parts)
        yield before
        _change(resting, _at_rest(entry.metrics))


def _at_rest(listed: Mapping[str, Metrics | None]) -> dict[str, Metrics | None]:
    return {id: None if metrics is None else at_rest(metrics) for id, metrics in listed.items()}


def _order_of_nodes(recording: Recording) -> dict[str, int]:
    return {node.id: place for place, node in enumerate(recording.nodes)}


def _packed_ids(
    before: list[str] | None, after: list[str] | None, order: Mapping[str, int]
) -> list[str] | IdChanges | None:
    """The changes, if they are fewer than the ids and give the same list back."""
    if not before or not after:
        return after
    old, new = set(before), set(after)
    if len(old ^ new) >= len(after):
        return after
    changes = IdChanges(
        added=[id for id in after if id not in old], removed=[id for id in before if id not in new]
    )
    return changes if _unpacked_ids(before, changes, order) == after else after


def _unpacked_ids(before: list[str], changes: IdChanges, order: Mapping[str, int]) -> list[str]:
    ids = {*before, *changes.added}.difference(changes.removed)
    return sorted(ids, key=lambda id: order.get(id, -1))


def _packed_samples(samples: Sequence[MemorySample], is_long: bool) -> Iterator[PackedSample]:
    before = MemorySample(t_ns=0)
    for sample in samples:
        parts: dict[str, Any] = {}
        for name in _BYTES_BY_NODE:
            earlier, now = getattr(before, name), getattr(sample, name)
            if is_long and earlier and now:
                parts[name] = ByteChanges(changes=changes_between(earlier, now))
        yield PackedSample.model_from(sample, **parts)
        before = sample


def _unpacked_samples(samples: Sequence[PackedSample]) -> Iterator[MemorySample]:
    before = MemorySample(t_ns=0)
    for sample in samples:
        parts: dict[str, Any] = {}
        for name in _BYTES_BY_NODE:
            if isinstance(held := getattr(sample, name), ByteChanges):
                parts[name] = _changed(getattr(before, name) or {}, held.changes)
        before = MemorySample.model_from(sample, **parts)
        yield before
