"""morselflow's graph and its counters, read into the parts of a Recording."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

from morselflow.query import Query
from morselflow.runtime.graph import Graph, GraphNode
from morselflow.runtime.node import ComputeNode
from morselflow.types import type_name
from planscope.capture.morselflow.operators import fallback_causes_of, operator_of
from planscope.capture.morselflow.quantities import quantities_of, warnings_of
from planscope.capture.morselflow.steps import WrittenQuery
from planscope.capture.morselflow.traits import delegated_in, traits_of
from planscope.recording.facts import facts_of
from planscope.recording.model import KeyTraits, Metrics, Node, Pipe


class Counters(NamedTuple):
    """A node's figures that only ever grow, so that a phase's share is a difference."""

    rows_in: int = 0
    rows_out: int = 0
    morsels_in: int = 0
    morsels_out: int = 0
    busy_ns: int = 0
    cpu_ns: int = 0
    polls: int = 0
    state_updates: int = 0
    input_wait_ns: int = 0
    output_wait_ns: int = 0
    spilled_bytes: int = 0
    read_back_bytes: int = 0

    def since(self, earlier: "Counters") -> "Counters":
        return Counters._make(map(operator.sub, self, earlier))

    def as_metrics(self, peak_bytes: int) -> Metrics:
        return Metrics.model_validate(dict(zip(self._fields, self, strict=True), peak_bytes=peak_bytes))


def counters_of(node: GraphNode) -> Counters:
    """The node's totals so far."""
    own = node.compute.metrics
    return Counters(
        sum(pipe.received.rows for pipe in node.inputs),
        sum(pipe.sent.rows for pipe in node.outputs),
        sum(pipe.received.morsels for pipe in node.inputs),
        sum(pipe.sent.morsels for pipe in node.outputs),
        own.busy_ns,
        own.cpu_ns,
        own.polls,
        own.state_updates,
        own.input_wait_ns,
        own.output_wait_ns,
        node.compute.memory.disk.written,
        node.compute.memory.disk.read,
    )


def planned_nodes(query: Query, written: WrittenQuery) -> list[Node]:
    """All that is known of the nodes before they run."""
    return [
        Node(
            id=node.id,
            kind=node.compute.name,
            style=node.compute.style.value,
            op=operator_of(physical),
            fallback_causes=fallback_causes_of(physical),
            implementation=f"{type(node.compute).__module__}.{type(node.compute).__name__}",
            detail=list(node.description.detail),
            subject=node.description.subject,
            steps=written.steps_of(physical),
            source=written.source_of(physical),
            other_sources=written.other_sources_of(physical),
            columns={name: type_name(dtype, categories=False) for name, dtype in physical.schema.items()},
            traits=traits_of(physical),
            delegated=delegated_in(physical),
        )
        for physical, node in query.graph_nodes.items()
    ]


def nodes_of(graph: Graph, planned: Sequence[Node], totals: list[Counters] | None) -> list[Node]:
    """The planned nodes with what they have reported so far. `totals` is None if they have not run."""
    return [
        _with_reports(planned[node.index], node.compute, None if totals is None else totals[node.index])
        for node in graph.nodes
    ]


def _with_reports(planned: Node, compute: ComputeNode, totals: Counters | None) -> Node:
    traits = planned.traits.model_copy(update={"can_spill": compute.can_spill})
    report = compute.report
    if traits.table and report.scan and report.scan.rows is not None:
        size = {"rows": report.scan.rows, "pieces": report.scan.groups.total}
        traits.table = traits.table.model_copy(update=size)
    if report.repeated_keys:
        traits.repeated_keys = KeyTraits(**report.repeated_keys._asdict())
    quantities, warnings = quantities_of(report, compute.memory.working_at_peak), warnings_of(report)
    facts = facts_of(quantities, warnings)
    reports = {
        "reason": compute.reason,
        "quantities": quantities,
        "warnings": warnings,
        "facts": facts.texts,
        "inferred_facts": facts.inferred,
        "traits": traits,
        "metrics": Metrics() if totals is None else totals.as_metrics(compute.memory.peak),
    }
    return Node.model_validate(vars(planned) | reports)


def pipes_of(graph: Graph, *, has_run: bool) -> list[Pipe]:
    """The graph's pipes, with what they have carried if it has run."""
    return [
        Pipe(
            id=pipe.id,
            sender=graph.nodes[pipe.sender].id,
            send_port=pipe.send_port,
            receiver=graph.nodes[pipe.receiver].id,
            recv_port=pipe.recv_port,
            rows=pipe.sent.rows if has_run else None,
            morsels=pipe.sent.morsels if has_run else None,
        )
        for pipe in graph.pipes
    ]
