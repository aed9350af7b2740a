"""serial-bottleneck: a node that takes its morsels one at a time does much of the query's work.

This is the one rule that needs times. It goes by the threads' own clocks where it can, which other load on
the machine hardly moves.
"""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Diagnostic
from planscope.analysis.findings.plan import MANY_ROWS, Plan
from planscope.analysis.findings.rule import rule
from planscope.analysis.naming import name_of
from planscope.analysis.units import ratio
from planscope.recording.model import Node

_SHARE = 1 / 3
_FEWEST_ROWS = 10 * MANY_ROWS

_LESS_INPUT = "Give it fewer rows, by aggregating or filtering first where that leaves the answer as it is."
# The kinds that must see rows in order, by the start of their names.
_SERIAL = {
    "is-first-distinct": 'To keep the first row of each value, unique(keep="first") runs on every thread. '
    "Without maintain_order, which brings this node back, it gives the same rows in any order.",
    "sorted-group-by": "If the aggregates are sums, counts, means or extremes, leave out the sort before it: "
    "a hashed group-by runs on every thread. The groups then come out in any order.",
    "dynamic-group-by": "If the windows do not overlap, group_by() on dt.truncate() runs on every thread. "
    "The groups then come out in any order.",
    **dict.fromkeys(("cum_", "rolling-", "ewm-", "rle", "shift", "interpolate"), _LESS_INPUT),
    **dict.fromkeys(("forward_fill", "backward_fill", "asof-join", "merge-sorted"), _LESS_INPUT),
}


@rule(needs=("rows", "busy-time"), varies=True)
def serial_bottleneck(plan: Plan) -> Iterator[Diagnostic]:
    """Each serial node that takes many rows and over a third of the query's time."""
    if plan.is_cut_short:  # The work that was still to come is not known.
        return
    total = sum(map(_work, plan.nodes.values()))
    for node in plan.nodes.values():
        advice = next((text for kind, text in _SERIAL.items() if node.kind.startswith(kind)), None)
        rows, work = node.metrics.rows_in or 0, _work(node)
        if advice and rows >= _FEWEST_ROWS and work > _SHARE * total > 0:
            yield Diagnostic(
                node,
                f"{name_of(node)} does {work / total:.0%} of the work on one thread",
                f"It must take its {rows:,} rows in order, so no number of threads makes this query "
                f"more than {ratio(total / work)} times as fast as one.",
                advice,
            )


def _work(node: Node) -> int:
    return (node.metrics.busy_ns if node.metrics.cpu_ns is None else node.metrics.cpu_ns) or 0
