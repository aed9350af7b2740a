"""large-join-sample: to choose its build side, a join keeps millions of rows that it will only stream.

Polars reads up to ten million rows of each input before it chooses, however small the other one is.
morselflow stops soon after the smaller input ends, and reports no sample.
"""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.naming import name_of
from planscope.recording.model import Node
from planscope.recording.operators import (
    Side,
)

_FEWEST_ROWS = 2_000_000
_LOPSIDED = 3


@rule(needs=("run",))
def large_join_sample(plan: Plan) -> Iterator[Diagnostic]:
    """Each join whose sample of one input is large, and far larger than the other."""
    for node in plan.of_kind("equi-join"):
        if not (sample := needless_sample(node)):
            continue
        rows, smaller = max(sample), _smaller_side(sample)
        yield Diagnostic(
            node,
            f"{name_of(node)} keeps {rows:,} rows in order to choose its build side",
            f"Its sample has {sample[0]:,} left, {sample[1]:,} right, "
            "and is held until those rows have been joined.",
            f"If the {smaller} input is always the smaller, say so with build_side=, here and in other such "
            "joins. No sample is then taken.",
            costs_time=False,
        )


def needless_sample(join: Node) -> tuple[int, int] | None:
    """The rows sampled from the left input and the right, if far fewer would have told which is smaller."""
    sample = join.quantities.rows_sampled
    if sample is None:
        return None
    fewer, more = sorted(sample)
    return sample if fewer > 0 and more >= max(_FEWEST_ROWS, _LOPSIDED * fewer) else None


def _smaller_side(sample: tuple[int, int]) -> Side:
    left, right = sample
    return "left" if left < right else "right"
