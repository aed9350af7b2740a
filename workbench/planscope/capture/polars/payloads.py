"""Reading what Polars hands to its query observer: its plans and its metrics, as MessagePack."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

import msgpack
from pydantic import BaseModel, TypeAdapter

from planscope.capture.polars.steps import MisfitError, Step
from planscope.recording.model import StyleName

_T = TypeVar("_T")

_FALLBACKS = ("InMemoryMap", "InMemoryJoin", "InMemoryAsOfJoin", "InMemoryIEJoin", "ColumnarFunction")
_MEMORY_INTENSIVE = (
    *("InMemorySource", "InMemorySink", "InputIndependentSelect", "NegativeSlice", "Sort", "GroupBy"),
    *("EquiJoin", "SemiAntiJoin", "CrossJoin", "RangeJoin", "Multiplexer", "Gather", "MergeSorted", "Window"),
)


class PlanNode(BaseModel):
    id: int
    input_ids: list[int]
    properties: dict[str, Any]

    @property
    def type(self) -> str:
        return str(self.properties.get("type"))


class _Custom(BaseModel):
    key: str
    value: int | None = None


class NodeMetrics(BaseModel):
    phys_node_key: int
    rows_received: int
    rows_sent: int
    morsels_received: int
    morsels_sent: int
    total_time_ns: int
    total_polls: int
    total_state_updates: int
    done: bool
    io_total_bytes_received: int = 0
    io_total_bytes_sent: int = 0
    custom: list[_Custom] = []


class _QueryMetrics(BaseModel):
    num_threads: int | None = None


class Snapshot(BaseModel):
    query: _QueryMetrics = _QueryMetrics()
    nodes: list[NodeMetrics]


_PLAN = TypeAdapter(list[PlanNode])
_SNAPSHOT: TypeAdapter[Snapshot | list[NodeMetrics]] = TypeAdapter(Snapshot | list[NodeMetrics])


def read_plan(payload: bytes) -> list[PlanNode]:
    return _read(payload, _PLAN)


def read_metrics(payload: bytes) -> Snapshot:
    metrics = _read(payload, _SNAPSHOT)
    return Snapshot(nodes=metrics) if isinstance(metrics, list) else metrics


def _read(payload: bytes, shape: TypeAdapter[_T]) -> _T:
    try:
        return shape.validate_python(msgpack.unpackb(payload))
    except ValueError:
        raise MisfitError("they are in a form that this planscope does not know") from None


def enrich(steps: Sequence[Step], physical: Sequence[PlanNode]) -> None:
    """Give the DOT's steps the observer's properties. Raises MisfitError unless both show the same graph."""
    nodes = {node.id: node for node in _drawn(physical)}
    edges = {step.key: [source.key for source in step.inputs] for step in steps}
    if edges != {key: node.input_ids for key, node in nodes.items()}:
        raise MisfitError("they show another graph than the DOT does")
    for step in steps:
        step.properties = nodes[step.key].properties


def undrawn_steps(physical: Sequence[PlanNode]) -> list[Step]:
    """The plan without its DOT. Kinds and colours are worked out from the nodes' types."""
    nodes = _drawn(physical)
    steps = {node.id: Step(node.id, _kind(node), _style(node), properties=node.properties) for node in nodes}
    for node in nodes:
        if not steps.keys() >= set(node.input_ids):
            raise MisfitError("a node has an input that is not in the plan")
        steps[node.id].inputs = [steps[key] for key in node.input_ids]
    return list(steps.values())


def _drawn(physical: Sequence[PlanNode]) -> list[PlanNode]:
    return [node for node in physical if node.type != "SinkMultiple"]


def _kind(node: PlanNode) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", node.type).lower()


def _style(node: PlanNode) -> StyleName:
    if node.type in _FALLBACKS:
        return "in-memory-fallback"
    return "memory-intensive" if node.type in _MEMORY_INTENSIVE else "generic"
