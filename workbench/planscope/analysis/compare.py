"""What changed from one recording to another."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from planscope.analysis.changes import Change, total, why_not_comparable
from planscope.analysis.digests import ResultChange, result_changes, verdict_of
from planscope.analysis.finding_changes import FindingChanges, finding_changes
from planscope.analysis.fingerprints import fingerprint_of, likeness, result_rows, why_split
from planscope.analysis.matching import match_nodes
from planscope.analysis.memory import resident_sizes
from planscope.analysis.signatures import signatures_of
from planscope.analysis.times import time_in_functions, unattributed
from planscope.recording.model import Metrics, Node, Recording, Status, StyleName, phase_count
from planscope.recording.operators import Sink

NodeStatus = Literal["same", "changed", "added", "removed"]


class NodeChange(BaseModel):
    """One node, in either recording or in both."""

    status: NodeStatus
    """Of what the node does. Its metrics may differ even where that is the same."""
    a: str | None
    b: str | None
    """Its id in each recording."""
    kind: str
    style: StyleName
    subject: str | None
    lines_removed: list[str]
    lines_added: list[str]
    """For a changed node: the lines of its detail that went and came, and its build side."""
    rows_out: Change
    busy_ns: Change
    peak_bytes: Change


class Comparison(FindingChanges):
    """Two recordings side by side: `a` is before, and `b` is after."""

    nodes: list[NodeChange]
    """Those of `b` in its order, and then those that only `a` has."""
    statuses: tuple[Status, Status]
    """A run that did not finish would have gone on, so its figures are lower bounds."""
    engines: tuple[str, str]
    remark: str | None
    """Why no gain or loss is worked out, or why one may mislead."""
    same_result: bool | None
    """None unless both recordings have a digest of their result. Its order does not count here."""
    results: list[ResultChange]
    wall_ns: Change
    busy_ns: Change
    function_ns: Change
    """The part of the busy time that was measured in Python functions. It is None if neither run has any."""
    unattributed_ns: Change
    """It is None where it is negligible."""
    bytes_read: Change
    bytes_written: Change
    """By the scans of files, and by the sinks. It is None unless all of them report it."""
    peak_bytes: Change
    """The most that all nodes held together in any memory sample."""
    peak_growth: Change
    """How far the process's resident memory rose above its start. Every engine has this."""
    peak_resident: Change
    """With what the process held before, such as the results of earlier queries."""
    result_rows: Change
    phases: Change


def compare(a: Recording, b: Recording) -> Comparison:
    """Pair the nodes of two recordings, and set their metrics and findings side by side."""
    pairs = match_nodes(a, b)
    partners = {pairs[node.id]: node for node in a.nodes if node.id in pairs}
    in_a, in_b = signatures_of(a), signatures_of(b)
    edited = {other for one, other in pairs.items() if Counter(in_a[one]) != Counter(in_b[other])}
    statuses, engines = (a.outcome.status, b.outcome.status), (a.engine.name, b.engine.name)
    prints = fingerprint_of(a), fingerprint_of(b)
    caveat = why_not_comparable(statuses, engines) or why_split(prints)
    fair = caveat is None
    nodes = [_node_change(partners.get(node.id), node, node.id in edited, fair) for node in b.nodes]
    nodes += [_node_change(node, None, False, fair) for node in a.nodes if node.id not in pairs]
    is_related = likeness(*prints) > 0

    def change(value: Callable[[Recording], int | None]) -> Change:
        return Change(before=value(a), after=value(b), is_comparable=fair)

    calls_python = any(node.functions for node in (*a.nodes, *b.nodes))
    return Comparison(
        nodes=nodes,
        statuses=statuses,
        engines=engines,
        remark=caveat or (None if is_related else "These look like two different queries."),
        same_result=same_result(a, b),
        results=result_changes(a, b),
        wall_ns=change(lambda run: run.wall_ns),
        busy_ns=change(lambda run: total([node.metrics.busy_ns for node in run.nodes])),
        function_ns=change(lambda run: _function_time(run) if calls_python else None),
        unattributed_ns=change(lambda run: unattributed(run).run_ns),
        bytes_read=change(_bytes_read),
        bytes_written=change(_bytes_written),
        peak_bytes=change(_peak),
        peak_growth=change(_growth),
        peak_resident=change(lambda run: max(resident_sizes(run), default=None)),
        result_rows=change(result_rows),
        phases=change(lambda run: phase_count(run) if run.phases else None),
        **dict(finding_changes(a, b, pairs)),
    )


def same_result(a: Recording, b: Recording) -> bool | None:
    """Whether both runs gave the same result. It is None unless both have a digest of it."""
    verdict = verdict_of(result_changes(a, b))
    return None if verdict == "unknown" else verdict != "different"


def _node_change(a: Node | None, b: Node | None, is_edited: bool, is_comparable: bool) -> NodeChange:
    shown = b or a
    assert shown is not None
    removed, added = (_lines_only_in(a, b), _lines_only_in(b, a)) if a and b and is_edited else ([], [])
    old_side, new_side = (node.quantities.build_side if node else None for node in (a, b))
    has_other_side = bool(old_side and new_side and old_side != new_side)
    if has_other_side:
        removed.append(f"built on: {old_side}")
        added.append(f"built on: {new_side}")
    in_both: NodeStatus = "changed" if is_edited or has_other_side else "same"
    before, after = (node.metrics if node else Metrics() for node in (a, b))
    return NodeChange(
        status="added" if a is None else "removed" if b is None else in_both,
        a=a.id if a else None,
        b=b.id if b else None,
        kind=shown.kind,
        style=shown.style,
        subject=shown.subject,
        lines_removed=removed,
        lines_added=added,
        rows_out=Change(before=before.rows_out, after=after.rows_out, is_comparable=is_comparable),
        busy_ns=Change(before=before.busy_ns, after=after.busy_ns, is_comparable=is_comparable),
        peak_bytes=Change(before=before.peak_bytes, after=after.peak_bytes, is_comparable=is_comparable),
    )


def _lines_only_in(node: Node, other: Node) -> list[str]:
    """The lines to show for an edit. Whether there was one is decided by the operators."""
    shared = set(other.detail)
    return [line for line in node.detail if line not in shared]


def _function_time(recording: Recording) -> int | None:
    has_unmeasured = any(node.traits.python and not node.functions for node in recording.nodes)
    return None if has_unmeasured else time_in_functions(recording)


def _bytes_read(recording: Recording) -> int | None:
    scans = (node for node in recording.nodes if node.traits.table and node.traits.table.files)
    return total([node.quantities.bytes_read for node in scans])


def _bytes_written(recording: Recording) -> int | None:
    sinks = (node for node in recording.nodes if isinstance(node.op, Sink) and node.op.format != "memory")
    return total([node.quantities.bytes_written for node in sinks])


def _peak(recording: Recording) -> int | None:
    return max((sample.held for sample in recording.memory if sample.held is not None), default=None)


def _growth(recording: Recording) -> int | None:
    resident = resident_sizes(recording)
    return max(resident) - resident[0] if resident else None
