"""Whether Polars would panic as it draws a plan, which it does at an expression of over 65,535 characters."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .planning import planned_again
from .steps import MAX_EXPRESSION_LENGTH

_LONGEST_SAFE_TEXT = 50_000


def is_too_wide(frames: Sequence[Any], steps: Sequence[dict[str, Any]]) -> bool:
    """The traced `steps` nearly always rule that out. If they do not, the optimized plan's text decides."""
    if steps and not _may_be_too_wide(steps):
        return False
    texts = planned_again(frames, "describe_optimized_plan")
    return any(len(line) > _LONGEST_SAFE_TEXT for text in texts for line in text.splitlines())


def _may_be_too_wide(steps: Sequence[dict[str, Any]]) -> bool:
    """Filters are merged into one, and as they move down they take in the expressions that they pass."""
    computed = merged = 0
    for step in steps:
        lengths = [len(text) for text in step["expressions"]]
        if MAX_EXPRESSION_LENGTH in lengths:
            return True
        if step["builder"] in ("filter", "_filter", "remove"):
            merged += sum(lengths) + computed
        else:
            computed += sum(lengths)
    return merged > _LONGEST_SAFE_TEXT
