"""repeated-scan: the same files are read several times, where once would do.

Two scans are often right: if one feeds a join whose result the other needs, a single pass would have to hold
every row. So two are reported only if they go the same way, and three or more always.
"""

from collections import defaultdict
from collections.abc import Iterator

from planscope.analysis.findings.finding import Fault
from planscope.analysis.findings.plan import AGGREGATES, MANY_ROWS, Plan, has_line
from planscope.analysis.findings.wording import names
from planscope.analysis.naming import is_scan, name_of
from planscope.recording.model import Node


def repeated_scan(plan: Plan) -> Iterator[Fault]:
    by_files: defaultdict[str, list[Node]] = defaultdict(list)
    for node in filter(is_scan, plan.nodes.values()):
        table = node.traits.table
        if table and table.files and not has_line(node, "slice"):
            by_files[table.files].append(node)
    for scans in by_files.values():
        first, *others = scans
        if _least_rows(scans) < MANY_ROWS:
            continue
        steps = [step for scan in scans if (step := plan.next_step(scan))]
        meet = len({step.id for step in steps}) == 1
        groupings = {
            (step.kind, *(line for line in step.detail if line.startswith("keys:"))) for step in steps
        }
        are_aggregated = len(groupings) == 1 and steps[0].kind in AGGREGATES
        if len(scans) < (2 if meet or are_aggregated else 3):
            continue
        read = [{*(scan.columns or ()), *(scan.traits.reads or ())} for scan in scans]
        again = sorted(name for name in set[str]().union(*read) if sum(name in each for each in read) > 1)
        if not again:  # A columnar file gives each scan its own columns, and nothing is decoded twice.
            continue
        differ = any((scan.detail, scan.columns) != (first.detail, first.columns) for scan in others)
        why = "differ in their filters or columns, so they " * differ
        yield Fault(
            others[0],
            f"{name_of(first)} is repeated: its files are read {len(scans)} times",
            f"The scans {names(scan.id for scan in scans)} {why}are not shared. "
            f"More than one decodes {names(again)}.",
            _advice(steps, meet, are_aggregated),
            burdens=scans,
        )


def _least_rows(scans: list[Node]) -> int:
    """Those of the files or, if the engine does not say, those that the scans were seen to send."""
    known = (scan.traits.table.rows for scan in scans if scan.traits.table)
    return next(
        (rows for rows in known if rows is not None), sum(scan.metrics.rows_out or 0 for scan in scans)
    )


def _advice(steps: list[Node], meet: bool, are_aggregated: bool) -> str:
    if are_aggregated:
        return (
            'Aggregate once, with each condition inside its aggregate: pl.col("x").filter(condition).sum(). '
            "A group with no row for a condition then gets 0 or null, where before it was missing."
        )
    if meet and steps and steps[0].kind.endswith("union"):
        return (
            "Scan once, with the conditions joined by |. The rows then come in the file's order, "
            "and one that meets several conditions comes once and not several times."
        )
    return (
        "A window or a group-by can often do the work of joining a table to itself. Otherwise collect() the "
        "rows and columns that all the readers need, which holds them in memory, and start each from that."
    )
