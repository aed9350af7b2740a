"""What a compute node reports of its run, as a recorded node's quantities and warnings."""

from morselflow.io.notes import Count
from morselflow.runtime.report import Report
from planscope.recording.facts import facts_of
from planscope.recording.operators import Side
from planscope.recording.quantities import Quantities, Share

_SIDES: tuple[Side, Side] = ("left", "right")


def quantities_of(report: Report, working_bytes: int = 0) -> Quantities:
    """The report's figures, and the working memory at the node's peak, under the recording's names."""
    quantities = Quantities(
        build_side=None if report.build_side is None else _SIDES[report.build_side],
        build_side_reason=report.build_side_reason,
        sorted_runs=report.sorted_runs,
        partitions=report.partitions,
        result_rows=report.result_rows,
    )
    if working_bytes:
        quantities.working_bytes, quantities.inferred = working_bytes, ["working_bytes"]
    if (scan := report.scan) is not None:
        quantities.files = Share(**scan.files._asdict())
        quantities.pieces = Share(**scan.groups._asdict())
        quantities.piece_name = scan.group_name
        quantities.rows_dropped_by_join_filters = scan.counts.get(Count.ROWS_DROPPED_BY_JOIN_FILTERS)
        quantities.values_made_null = scan.counts.get(Count.VALUES_MADE_NULL)
        quantities.lines_made_null = scan.counts.get(Count.LINES_MADE_NULL)
        quantities.bad_rows_dropped = scan.counts.get(Count.BAD_ROWS_DROPPED)
        quantities.blank_lines_skipped = scan.counts.get(Count.BLANK_LINES_SKIPPED)
        quantities.rows_truncated = scan.counts.get(Count.ROWS_TRUNCATED)
    return quantities


def warnings_of(report: Report) -> list[str]:
    """The warnings that a scan's readers gave, without their example values."""
    return list(report.scan.warnings) if report.scan else []


def facts_in(report: Report) -> dict[str, str]:
    """The quantities and the warnings, written out for people."""
    return facts_of(quantities_of(report), warnings_of(report)).texts
