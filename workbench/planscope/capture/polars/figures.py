"""Polars' metrics, which are totals by node, and what follows from them exactly for pipes and phases."""

from collections.abc import Container, Mapping, Sequence
from itertools import product

from rich.filesize import decimal

from planscope.capture.polars.payloads import NodeMetrics
from planscope.capture.polars.steps import Wiring
from planscope.recording.model import Flow, Metrics, Node, Phase, Pipe

_CUSTOM = {"group_by.actual_groups": "groups", "group_by.estimated_groups": "groups, by Polars' estimate"}
_UNITS = ("rows", "morsels")
_NOT_UPDATED = Metrics(state_updates=0)


def add_totals(nodes: Mapping[str, Node], wiring: Wiring, measured: Mapping[str, NodeMetrics]) -> None:
    for id, told in measured.items():
        node = nodes[id]
        node.metrics = Metrics(
            rows_in=told.rows_received,
            rows_out=told.rows_sent,
            morsels_in=told.morsels_received,
            morsels_out=told.morsels_sent,
            busy_ns=told.total_time_ns,
            polls=told.total_polls,
            state_updates=told.total_state_updates,
        )
        for name, size in (("read", told.io_total_bytes_received), ("written", told.io_total_bytes_sent)):
            if size:
                node.facts[f"bytes {name}"] = decimal(size)
        for figure in told.custom:
            if figure.key in _CUSTOM and figure.value is not None:
                node.facts[_CUSTOM[figure.key]] = f"{figure.value:,}"
    for unit in _UNITS:
        _count_pipes(nodes, wiring, unit)


def _count_pipes(nodes: Mapping[str, Node], wiring: Wiring, unit: str) -> None:
    """A node's total is the sum over its pipes. So if all of them but one are known, that one is too."""
    sums = [
        (pipes, total)
        for way, by_node in (("out", wiring.outputs), ("in", wiring.inputs))
        for id, pipes in by_node.items()
        if (total := getattr(nodes[id].metrics, f"{unit}_{way}")) is not None
    ]
    for id, pipes in wiring.outputs.items():  # None of a multiplexer's outputs can carry more than its input.
        taken, sent = (getattr(nodes[id].metrics, f"{unit}_{way}") for way in ("in", "out"))
        if nodes[id].kind == "multiplexer" and taken is not None and sent == taken * len(pipes):
            for pipe in pipes:
                setattr(pipe, unit, taken)
    has_learnt = True
    while has_learnt:
        has_learnt = False
        for pipes, total in sums:
            unknown = [pipe for pipe in pipes if getattr(pipe, unit) is None]
            rest = total - sum(getattr(pipe, unit) or 0 for pipe in pipes)
            if len(unknown) == 1 and rest >= 0:
                setattr(unknown[0], unit, rest)
                has_learnt = True


def add_shares(nodes: Mapping[str, Node], wiring: Wiring, phases: Sequence[Phase]) -> None:
    """A pipe that was open in only one phase carried everything then. Otherwise the shares are unknown."""
    runs = [set(phase.running) for phase in phases]
    for pipe in wiring.pipes:
        open_in = [
            phase for phase, running in zip(phases, runs, strict=True) if is_open(pipe, phase, running)
        ]
        is_exact = len(open_in) == 1 and not open_in[0].inferred
        for phase in open_in:
            phase.flows[pipe.id] = Flow(rows=pipe.rows, morsels=pipe.morsels) if is_exact else Flow()
    for id, node in nodes.items():
        ways = (("in", wiring.inputs[id]), ("out", wiring.outputs[id]))
        shares = {
            f"{unit}_{way}": _shares(getattr(node.metrics, f"{unit}_{way}"), unit, pipes, phases)
            for unit, (way, pipes) in product(_UNITS, ways)
        }
        for phase, *own in zip(phases, *shares.values(), strict=True):
            known = phase.metrics.get(id, _NOT_UPDATED)
            phase.metrics[id] = known.model_copy(update=dict(zip(shares, own, strict=True)))


def is_open(pipe: Pipe, phase: Phase, running: Container[str]) -> bool:
    ports = phase.ports[pipe.id]
    return pipe.receiver in running and pipe.sender in running and ports.send == ports.recv == "ready"


def _shares(total: int | None, unit: str, pipes: Sequence[Pipe], phases: Sequence[Phase]) -> list[int | None]:
    """What each phase added to a node's total. A receiver that stops early takes less than was sent."""
    carried = [
        [getattr(phase.flows[pipe.id], unit) for pipe in pipes if pipe.id in phase.flows] for phase in phases
    ]
    shares = [None if None in counts else sum(counts) for counts in carried]
    if None in shares or sum(filter(None, shares)) == total:
        return shares
    return [(total if sum(map(bool, carried)) == 1 else None) if counts else 0 for counts in carried]
