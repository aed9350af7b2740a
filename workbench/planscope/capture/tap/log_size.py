"""Whether Polars' log of a query would cost far more than the query.

An ordered union takes a phase for each input, and before each phase Polars logs an update of every node.
So the log of a concat grows as the square of its inputs.
"""

from __future__ import annotations

import re

MOST_UPDATES = 100_000

_UNION = re.compile(rb'^(\d+) \[label="ordered-union"', re.MULTILINE)
_RECEIVER = re.compile(rb"^\d+ -> (\d+);", re.MULTILINE)


def is_too_long(dot: bytes) -> bool:
    """`dot` is Polars' drawing of the plan, which has about as many nodes as edges."""
    unions, receivers = set(_UNION.findall(dot)), _RECEIVER.findall(dot)
    phases = sum(receiver in unions for receiver in receivers)
    return phases * len(receivers) > MOST_UPDATES
