"""Whether two runs gave the same results, by their digests. `capture/tap/digests/sums.py` explains those."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import PurePath
from typing import Literal

from pydantic import BaseModel

from planscope.analysis.units import plural
from planscope.recording.digests import ColumnDigest, Digest, Point, RowSums
from planscope.recording.model import Recording
from plantext import listing, printable

Verdict = Literal["same", "reordered", "different", "unknown"]
WORST_FIRST: list[Verdict] = ["different", "unknown", "reordered", "same"]

TOLERANCE = 1e-9
FLOAT32_TOLERANCE = 1e-5
"""The share of its size by which a float may differ and count as equal."""
_QUIET_COUNT = 1_000
"""The noise of more floats than this adds up, with the root of their number, to more than the tolerance."""
WORDS: dict[Verdict, str] = {
    "same": "the same",
    "reordered": "the same but for order",
    "different": "different",
    "unknown": "not compared",
}


class ResultChange(BaseModel):
    """How one result of a query compares between two runs."""

    name: str
    """Such as "Result", or the name of a sink's file."""
    verdict: Verdict
    reason: str
    """What differs, or else how many rows agree, and how closely."""

    @property
    def sentence(self) -> str:
        """Such as "Result: different (3 rows, then 4)"."""
        return printable(f"{self.name}: {WORDS[self.verdict]} ({self.reason})")


def result_changes(a: Recording, b: Recording) -> list[ResultChange]:
    """One for each result of the query. There are none if neither run kept digests."""
    pairs = list(zip_longest(a.digests or [], b.digests or []))
    changes = []
    for number, (ours, theirs) in enumerate(pairs, start=1):
        target = (theirs or ours).target
        name = PurePath(target).name if target else "Result" if len(pairs) == 1 else f"Result {number}"
        if ours and theirs:
            verdict, reason = compare_digests(ours, theirs)
        else:
            verdict, reason = _without_a_digest("B", b) if ours else _without_a_digest("A", a)
        changes.append(ResultChange(name=name, verdict=verdict, reason=reason))
    return changes


def verdict_of(changes: Sequence[ResultChange]) -> Verdict:
    """The worst of them."""
    found = {change.verdict for change in changes}
    return next((verdict for verdict in WORST_FIRST if verdict in found), "unknown")


def compare_digests(a: Digest, b: Digest) -> tuple[Verdict, str]:
    """The verdict, and its reason."""
    if not (a.in_order and b.in_order and a.in_any_order and b.in_any_order):
        return "unknown", f"{'A' if a.problem else 'B'} has no digest: {a.problem or b.problem}"
    rows = a.rows or 0
    ours, theirs = ({column.name: column for column in side.columns} for side in (a, b))
    differences = _differences_in_shape(a, b, ours, theirs)
    if differences:
        return "different", "; ".join(differences)
    if changed := [name for name in ours if not _is_same_column(ours[name], theirs[name])]:
        return "different", f"other values in {listing(changed)}"
    if not _are_same_rows(a.in_any_order, b.in_any_order, a.columns):
        return "different", "other values in the same rows"
    reason = plural(rows, "row")
    if floats := [column for column in a.columns if column.floats]:
        finest = max(_allowance(column, a.in_any_order.sum) for column in floats)
        reason += f", floats within {finest:.0e}".replace("e-0", "e-")
    is_in_order = list(ours) == list(theirs) and _are_same_rows(a.in_order, b.in_order, a.columns)
    return "same" if is_in_order else "reordered", reason


def _without_a_digest(side: str, recording: Recording) -> tuple[Verdict, str]:
    if recording.digests:
        return "different", f"{side} has no such result"
    if recording.outcome.status != "ok":
        return "unknown", f"{side} did not finish"
    return "unknown", f"{side} was recorded without a digest"


def _differences_in_shape(
    a: Digest, b: Digest, ours: dict[str, ColumnDigest], theirs: dict[str, ColumnDigest]
) -> list[str]:
    found = [] if a.rows == b.rows else [f"{plural(a.rows or 0, 'row')}, then {b.rows:,}"]
    if gone := [name for name in ours if name not in theirs]:
        found.append(f"{listing(gone)} went")
    if new := [name for name in theirs if name not in ours]:
        found.append(f"{listing(new)} came")
    retyped = [name for name in ours if name in theirs and ours[name].type != theirs[name].type]
    return found + [f"{name} was {ours[name].type}, then {theirs[name].type}" for name in retyped]


def _is_same_column(a: ColumnDigest, b: ColumnDigest) -> bool:
    if a.hash != b.hash or not (a.floats and b.floats):
        return a.hash == b.hash
    ours, theirs = a.floats.sum, b.floats.sum
    if a.floats.small_sum and b.floats.small_sum:
        ours, theirs = a.floats.small_sum, b.floats.small_sum
    return _turn(ours, theirs) <= _allowance(a, ours)


def _are_same_rows(a: RowSums, b: RowSums, columns: Sequence[ColumnDigest]) -> bool:
    allowances = [_allowance(column, a.sum) for column in columns if column.floats]
    return a.hash == b.hash and (not allowances or _turn(a.sum, b.sum) <= math.hypot(*allowances))


def _turn(a: Point, b: Point) -> float:
    """The change in one float, as a share of its size, that would move a sum so far."""
    return math.dist(a, b) / (2 * math.pi)


def _allowance(column: ColumnDigest, total: Point) -> float:
    """Rows that are alike point the same way, so their noise adds up in full. The sum's length shows that."""
    assert column.floats
    spread = max(math.sqrt(column.floats.count), math.hypot(*total))
    tolerance = FLOAT32_TOLERANCE if column.floats.is_single else TOLERANCE
    return tolerance * max(1, spread / math.sqrt(_QUIET_COUNT))
