"""The traced calls behind a query, in the form in which they are sent."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .calls import Call, Instruction
from .tracing import TracedCall, tracer

_MAX_STEPS = 3_000
MAX_EXPRESSION_LENGTH = 20_000


def steps_of(query: Call) -> list[dict[str, object]]:
    """Each call after its inputs, and last the one that ran the query. Empty if there are too many."""
    traced = tracer()
    frames = [traced.call_of(frame) for frame in query.frames if hasattr(frame, "_ldf")]
    if not any(frame.instruction for frame in frames):
        return []
    last = frames[0]
    if len(frames) > 1 or not ("sink" in last.builder or last.builder == "collect_all"):
        builder = "collect_all" if len(frames) > 1 else "sink"
        last = TracedCall(query.function or "collect", builder, query.instruction)
        last.inputs = frames
    numbers = _numbered(last)
    positions: dict[int, list[Any]] = {}
    return [
        {
            "method": call.method,
            "builder": call.builder,
            "inputs": [numbers[each] for each in call.inputs],
            "place": call.instruction and _place_of(call.instruction, positions),
            "caller": traced.caller_of(call),
            "expressions": _texts(call.expressions),
            "options": call.options,
        }
        for call in numbers
    ]


def step_ids(frames: Sequence[TracedCall]) -> dict[TracedCall, str]:
    """The ids that a recording gives the calls behind these frames. Only a call with a place has one."""
    last = TracedCall("", "")
    last.inputs = list(frames)
    placed = (call for call in _numbered(last) if call.instruction)
    return {call: f"s{number}" for number, call in enumerate(placed, 1)}


def _place_of(instruction: Instruction, positions: dict[int, list[Any]]) -> dict[str, object]:
    """`positions` remembers each piece of code's, by its id. Python has them from 3.11 on."""
    code, offset, line = instruction
    if id(code) not in positions:
        positions[id(code)] = list(getattr(code, "co_positions", list)())
    span = positions[id(code)][offset // 2] if positions[id(code)] else None
    return {"file": code.co_filename, "line": line, "span": None if span is None or None in span else span}


def _numbered(last: TracedCall) -> dict[TracedCall, int]:
    numbers: dict[TracedCall, int] = {}
    entered: set[TracedCall] = set()
    stack = [last]
    while stack:
        call = stack[-1]
        if call in entered:
            numbers.setdefault(stack.pop(), len(numbers))
        else:
            entered.add(call)
            stack += [each for each in reversed(call.inputs) if each not in entered]
        if len(entered) > _MAX_STEPS:
            return {}
    return numbers


def _texts(expressions: Sequence[Any]) -> list[str]:
    with suppress(Exception):
        return [each.to_str()[-MAX_EXPRESSION_LENGTH:] for each in expressions]
    return []
