"""What Polars' plans leave out of their text: the options of a call such as `rank`, and columns' types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

_CHILDREN = ("input", "arguments", "by", "left", "right", "expr", "function", "predicate", "truthy", "falsy")


def details_of(frames: Sequence[Any]) -> dict[str, Any]:
    """`calls` has the name, the column and the options of each call. `types` has each name's types.

    This optimizes each frame once more, through the interface that Polars keeps for its GPU engine.
    """
    calls: list[list[object]] = []
    types: dict[str, set[str]] = {}
    for frame in frames:
        with suppress(Exception):  # The interface is private, and what was found so far still holds.
            plan = frame._ldf.visit()
            for _ in _visiting(plan):
                for name, dtype in plan.get_schema().items():
                    types.setdefault(name, set()).add(str(dtype))
                calls += _calls(plan)
    return {"calls": calls, "types": {name: sorted(found) for name, found in types.items()}}


def _visiting(plan: Any) -> Iterator[None]:
    """Move the visitor to each node in turn."""
    waiting, seen = [plan.get_node()], set()
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            plan.set_node(node)
            waiting += plan.get_inputs()
            yield


def _calls(plan: Any) -> Iterator[list[object]]:
    waiting = [root.node for root in plan.get_exprs()]
    while waiting:
        with suppress(NotImplementedError):  # Polars does not show a Python function, for one.
            expression = plan.view_expression(waiting.pop())
            for attribute in _CHILDREN:
                value = getattr(expression, attribute, None)
                waiting += [id for id in (value if isinstance(value, list) else [value]) if type(id) is int]
            name, *options = getattr(expression, "function_data", [None])
            if isinstance(name, str) and expression.input:
                operand = plan.view_expression(expression.input[0])
                column = operand.name if type(operand).__name__ == "Column" else None
                yield [name, column, [each if isinstance(each, bool) else str(each) for each in options]]
