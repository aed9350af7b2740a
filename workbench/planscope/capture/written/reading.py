"""From Polars' frames to their steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgpack
import polars as pl

from planscope.capture.tap.tracing import TracedCall, tracer
from planscope.capture.written import calls
from planscope.capture.written.calls import Place
from planscope.capture.written.encoding import (
    Document,
    Graft,
    Tree,
    UnreadableError,
    Writer,
    document_of,
    untraced,
)
from planscope.capture.written.node import Slot, Written
from planscope.capture.written.references import target_in

_TABLE_FIELDS = ("df", "on_columns")


def read_frames(frames: Sequence[pl.LazyFrame]) -> list[Written]:
    """The last step of each frame. What the frames have in common is the same nodes in each.

    Raises `UnreadableError` if Polars cannot write a plan down, as when it has a column of Python objects.
    """
    return _Reader().read(frames)


@dataclass
class _Visit:
    """A serialized step on the way to becoming a node."""

    plan: Tree
    place: Place
    fields: dict[str, Tree] = field(default_factory=dict)
    slots: dict[str, Any] = field(default_factory=dict)
    inputs: list[_Visit] | None = None

    @property
    def key(self) -> tuple[int, Place]:
        return id(self.plan), self.place


class _Reader:
    def __init__(self) -> None:
        self._equal: dict[object, Written] = {}
        """Polars shares a frame's inputs, but copies its last step for each use. Here they are one again."""

    def read(self, frames: Sequence[pl.LazyFrame]) -> list[Written]:
        if not frames:
            return []
        document = document_of(frames[0] if len(frames) == 1 else pl.concat(frames))
        try:
            root = document.plans[document.root]
            plans = [root] if len(frames) == 1 else root["Union"]["inputs"]
            made: dict[object, Written] = {}
            return [
                self._node(document, _visit(plan, tracer().call_of(frame)), made)
                for plan, frame in zip(plans, frames, strict=True)
            ]
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise UnreadableError(f"its form is not known ({type(error).__name__}: {error})") from error

    def _node(self, document: Document, last: _Visit, made: dict[object, Written]) -> Written:
        stack = [last]
        while stack:
            visit = stack[-1]
            if visit.key in made:
                stack.pop()
            elif visit.inputs is None:
                stack += reversed(_open(document, visit))
            else:
                made[visit.key] = self._made(visit, tuple(made[each.key] for each in visit.inputs))
        return made[last.key]

    def _made(self, visit: _Visit, inputs: tuple[Written, ...]) -> Written:
        [kind] = visit.plan
        call, is_last = visit.place.call, visit.place.is_last
        key = (kind, msgpack.packb(visit.fields, default=id), inputs, call)
        if key not in self._equal:
            node = Written(kind, visit.fields, inputs, visit.slots, call, is_last)
            self._equal[key] = self._resolved(node) if kind == "PipeWithSchema" else node
        return self._equal[key]

    def _resolved(self, node: Written) -> Written:
        """The steps that a `pipe_with_schema` stands for."""
        callback = target_in(node.fields["callback"])
        if isinstance(callback, Graft) and isinstance(callback.origin, pl.DataFrame):
            return Written("DataFrameScan", {"df": callback.origin, "schema": None}, call=node.call)
        if isinstance(callback, Graft):
            return callback.origin if isinstance(callback.origin, Written) else self.read([callback.frame])[0]
        try:
            inputs = [_standing_for(each)._ldf for each in node.inputs]
            frame = untraced(callback((inputs, [dict(each.schema) for each in node.inputs])))
        except Exception:  # Polars raises it again, in its own way, when the node is asked for its schema.
            return node
        return self.read([frame])[0]


def _standing_for(node: Written) -> pl.LazyFrame:
    writer = Writer()
    return writer.frame(writer.graft(Graft(node.frame(), origin=node)))


def _visit(plan: Tree, call: TracedCall | None) -> _Visit:
    [(kind, contents)] = plan.items()
    has_inputs = any(name.startswith(("input", "relations")) for name in contents)
    return _Visit(plan, calls.place_of(call, kind, has_inputs=has_inputs))


def _open(document: Document, visit: _Visit) -> list[_Visit]:
    """Part a step's arguments from its inputs, and return those."""
    [contents] = visit.plan.values()
    plans: list[Tree] = []

    def with_slots(value: Tree, is_inline: bool) -> Any:
        if isinstance(value, list):
            return [with_slots(each, is_inline) for each in value]
        if _is_key(value) or is_inline:
            plans.append(document.plans[value["idx"]] if _is_key(value) else value)
            return Slot(len(plans) - 1, is_inline=not _is_key(value))
        return value

    for name, value in contents.items():
        if name in _TABLE_FIELDS:
            visit.fields[name] = document.tables[value["idx"]]
            continue
        known = len(plans)
        shape = with_slots(value, is_inline=name == "inputs")
        if len(plans) > known:
            visit.slots[name] = shape
        else:
            visit.fields[name] = value
    visit.inputs = []
    for plan, call in zip(plans, calls.calls_before(visit.place, len(plans)), strict=True):
        within = calls.place_within(visit.place, next(iter(plan)))
        visit.inputs.append(_Visit(plan, within) if within else _visit(plan, call))
    return visit.inputs


def _is_key(value: Tree) -> bool:
    return isinstance(value, dict) and value.keys() == {"idx", "version"}
