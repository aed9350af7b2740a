"""large-join-sample: to choose its build side, a join keeps millions of rows that it will only stream.

Polars reads up to ten million rows of each input before it chooses, however small the other one is.
morselflow stops soon after the smaller input ends, and reports no sample.
"""

import re
from collections.abc import Iterator

from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import Plan
from planscope.analysis.naming import name_of
from planscope.recording.model import Node

_FEWEST_ROWS = 2_000_000
_LOPSIDED = 3
_SAMPLE = re.compile(r"(\d[\d,]{0,24}) left, (\d[\d,]{0,24}) right")


def large_join_sample(plan: Plan) -> Iterator[Fault]:
    for node in plan.of_kind("equi-join"):
        if not (sample := needless_sample(node)):
            continue
        rows, smaller = sample
        yield Fault(
            node,
            f"{name_of(node)} keeps {rows:,} rows in order to choose its build side",
            f"Its sample has {node.facts['rows sampled']}, and is held until those rows have been joined.",
            f"If the {smaller} input is always the smaller, say so, here and in other such joins. "
            "No sample is then taken. The rows are the same, though their order may not be.",
            f'lf.join(..., build_side="force_{smaller}")',
            costs_time=False,
        )


def needless_sample(join: Node) -> tuple[int, str] | None:
    """The rows sampled from the larger input, and the side of the smaller."""
    if not (found := _SAMPLE.fullmatch(join.facts.get("rows sampled", ""))):
        return None
    left, right = (int(digits.replace(",", "")) for digits in found.groups())
    fewer, more = sorted((left, right))
    is_needless = fewer > 0 and more >= max(_FEWEST_ROWS, _LOPSIDED * fewer)
    return (more, "left" if left < right else "right") if is_needless else None
