"""Rows and memory that have grown since a baseline, told from the noise between two runs of one job."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx

from planscope.analysis.changes import total
from planscope.analysis.findings.plan import Plan
from planscope.analysis.jobs.comparison import Matched
from planscope.analysis.jobs.summary import JobQuery, summarize_run
from planscope.analysis.matching import match_nodes
from planscope.analysis.memory import resident_sizes
from planscope.analysis.operators import is_operation, slice_of
from planscope.recording.model import Node, Recording
from planscope.recording.operators import Join, Scan, Sink
from planscope.recording.runs import Run

PROCESS_NOISE_BYTES = 100 * 10**6
"""The allocator, the threads' timing and the moments of sampling move a process's peak by up to this."""
HELD_NOISE_BYTES = 20 * 10**6
"""The same for an engine that counts what its nodes hold."""


class GrownRows(NamedTuple):
    """A node of `query` that has more rows than it had. In a loop, the counts are sums."""

    query: JobQuery
    node: Node | None
    """None if only the rounds together give more."""
    before: int
    after: int


class GrownMemory(NamedTuple):
    """The job's peak, and the query that was running at it, if one was."""

    query: JobQuery | None
    what: str
    before: int
    after: int


def grown_rows(match: Matched, share: float) -> list[GrownRows]:
    """Where the growth starts. A node that only passes on what grew before it is left out."""
    before: Counter[tuple[str, str]] = Counter()
    after: Counter[tuple[str, str]] = Counter()
    shown: dict[tuple[str, str], tuple[JobQuery, Node]] = {}
    for one, other in match.pairs:
        for node, old, new in _steady_counts(one.recording, other.recording):
            key = node.id, node.kind
            before[key] += old
            after[key] += new
            shown.setdefault(key, (other, node))
    grown = [
        GrownRows(*shown[key], before[key], after[key])
        for key in shown
        if after[key] > before[key] * (1 + share)
    ]
    if grown:
        return [each for each in grown if not _follows_from(grown, each, share)]
    old, new = (
        total(each.fingerprint.result_rows for each in side) or 0 for side in (match.before, match.after)
    )
    has_other_rounds = match.before and match.after and len(match.pairs) < len(match.after)
    return (
        [GrownRows(match.after[0], None, old, new)]
        if has_other_rounds and 0 < old * (1 + share) < new
        else []
    )


def _steady_counts(a: Recording, b: Recording) -> Iterator[tuple[Node, int, int]]:
    """Each node of `b` with its rows in both runs, unless timing can decide how many it gets."""
    plan_a, plan_b = Plan(a), Plan(b)
    pairs = [(plan_a.nodes[one], plan_b.nodes[other]) for one, other in match_nodes(a, b).items()]
    # A join hands the keys of its build side to the scans of the other, so these depend on its choice.
    turned = [new for old, new in pairs if old.quantities.build_side != new.quantities.build_side]
    unsteady_a, unsteady_b = _unsteady(plan_a, []), _unsteady(plan_b, turned)
    for old, new in pairs:
        counts = _rows_of(old), _rows_of(new)
        if (
            old.id not in unsteady_a
            and new.id not in unsteady_b
            and counts[0] is not None
            and counts[1] is not None
        ):
            yield new, counts[0], counts[1]


def _unsteady(plan: Plan, turned: list[Node]) -> set[str]:
    """The ids of the nodes that another may stop early, or whose rows it filters as the query runs."""
    stoppers = [
        node
        for node in plan.nodes.values()
        if (slice_of(node.op) and not isinstance(node.op, Scan))
        or (isinstance(node.op, Join) and 0 in (plan.rows_into(node) or ()))
    ]
    ids = {node.id for node in plan.nodes.values() if is_operation(node, "multiplexer")}
    for node in stoppers:
        ids |= _streaming_into(plan, node)
    for node in turned:
        ids |= nx.ancestors(plan.graph, node.id)
    return ids


def _streaming_into(plan: Plan, node: Node) -> set[str]:
    """Those before it, as far as one that must read all its input first. That one may be stopped too."""

    def senders(id: str) -> Iterator[str]:
        if id == node.id or not plan.reads_all_first(plan.nodes[id]):
            yield from (pipe.sender for pipe in plan.pipes_into[id])

    return {id for _, id in nx.generic_bfs_edges(plan.graph, node.id, senders)}


def _rows_of(node: Node) -> int | None:
    return node.metrics.rows_in if isinstance(node.op, Sink) else node.metrics.rows_out


def _follows_from(grown: list[GrownRows], later: GrownRows, share: float) -> bool:
    assert later.node
    earlier = nx.ancestors(Plan(later.query.recording).graph, later.node.id)
    return any(
        later.after * each.before <= later.before * each.after * (1 + share)
        for each in grown
        if each.node and each.node.id in earlier
    )


def grown_memory(a: Run[JobQuery], b: Run[JobQuery], share: float) -> GrownMemory | None:
    """It goes by the whole job's peak. That of one query depends on what the ones before it left behind."""
    runs = (a, b)
    if all("node-memory" in each.recording.engine.reports for run in runs for each in run.queries):
        what, noise, peak_of = "the nodes held", HELD_NOISE_BYTES, _held
    elif a.job and b.job:
        what, noise, peak_of = "the process held", PROCESS_NOISE_BYTES, _resident
    else:  # The process was planscope's own, or a test's, and what it held before says nothing.
        what, noise, peak_of = "the process grew by", PROCESS_NOISE_BYTES, _growth
    before, after = (max(map(peak_of, run.queries)) for run in runs)
    query: JobQuery | None = max(b.queries, key=peak_of)
    is_audited = any(each.recording.audit for run in runs for each in run.queries)  # That is in a job's peak.
    if peak_of is _resident and all(run.is_whole for run in runs) and not is_audited:
        in_queries = after
        before, after = (summarize_run(run).peak_rss or 0 for run in runs)
        query = query if in_queries >= after - noise else None
    has_figures = all(any(each.recording.memory for each in run.queries) for run in runs)
    if has_figures and after > max(before * (1 + share), before + noise):
        return GrownMemory(query, what, before, after)
    return None


def _held(query: JobQuery) -> int:
    return max((sample.held or 0 for sample in query.recording.memory), default=0)


def _resident(query: JobQuery) -> int:
    return query.peak_rss or 0


def _growth(query: JobQuery) -> int:
    sizes = resident_sizes(query.recording)
    return max(sizes) - sizes[0] if sizes else 0
