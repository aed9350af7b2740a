"""The waits of each phase for the viewer, as what differs from those of the phase before."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from planscope.analysis.blocked import Waits


def packed_waits(waits: Sequence[Waits]) -> list[dict[str, Any]]:
    """Most of a large plan waits for the same thing from phase to phase. The viewer unpacks this."""
    at_first = Waits(next={}, first={}, causes={}, choice=None)
    return [
        {
            "next": _difference(before.next, now.next),
            "first": _difference(before.first, now.first),
            "causes": _difference(before.causes, now.causes),
            "choice": now.choice,
        }
        for before, now in pairwise([at_first, *waits])
    ]


def _difference(before: Mapping[str, str | None], now: Mapping[str, str | None]) -> dict[str, Any]:
    return {
        "changed": dict(sorted(now.items() - before.items())),
        "removed": sorted(before.keys() - now.keys()),
    }
