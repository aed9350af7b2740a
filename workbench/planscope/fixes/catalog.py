"""Which fixers answer which finding. The first whose conditions hold gives the fix."""

from planscope.analysis.findings.finding import Finding
from planscope.analysis.findings.memory import gathers_every_row
from planscope.analysis.findings.plan import Plan
from planscope.analysis.findings.rules.large_join_sample import needless_sample
from planscope.analysis.operators import is_fallback
from planscope.fixes import sql
from planscope.fixes.fixers import columns, expressions, filters, joins, outputs, pieces, ranks, sorts, steps
from planscope.fixes.site import Fixer
from planscope.recording.model import Node
from planscope.recording.operators import Sink
from planscope.recording.suspects import Cause

FEWER_ROWS: tuple[Fixer, ...] = (
    columns.group_values_first,
    pieces.windows_in_pieces,
    columns.columns_apart,
    pieces.unique_in_pieces,
    pieces.sort_in_pieces,
    pieces.groups_in_pieces,
    pieces.time_windows_in_pieces,
    pieces.join_in_pieces,
    pieces.asof_join_in_pieces,
)
"""For a step that holds more rows than fit."""

_BY_CAUSE: dict[Cause, tuple[Fixer, ...]] = {
    "rows": FEWER_ROWS,
    "groups": FEWER_ROWS,
    "backlog": FEWER_ROWS,
    "join-sample": (joins.smaller_build_side, *FEWER_ROWS),
    "join-build": (joins.smaller_build_side, *FEWER_ROWS),
    "morsel": (outputs.smaller_morsels,),
    "file": (outputs.less_read_ahead,),
}
_BY_RULE: dict[str, tuple[Fixer, ...]] = {
    "in-memory-fallback": (
        expressions.streaming_expression,
        ranks.rank_by_sorting,
        ranks.quantile_by_sorting,
        steps.sorted_groups,
        steps.truncated_windows,
        steps.numbered_unique,
        steps.sorted_asof_join,
        steps.streamable_function,
    ),
    "full-sort": (sorts.needless_sort, sorts.head_after_sort, sorts.tail_as_head, sorts.best_row_per_key),
    "filter-not-pushed": (filters.filter_earlier, filters.inner_join),
    "join-explosion": (joins.range_as_key,),
    "large-build-side": (joins.smaller_build_side,),
    "large-join-sample": (joins.smaller_build_side,),
    "over-limit": FEWER_ROWS,
}
SQL_FIXERS: dict[str, tuple[sql.SqlFixer, ...]] = {
    "full-sort": (sql.needless_order_by,),
    "filter-not-pushed": (sql.inner_join, sql.where_before_windows),
}


def cause_of(plan: Plan, finding: Finding) -> Cause | None:
    """How its node filled memory, for a finding that says that it did."""
    if finding.rule != "out-of-memory":
        return None
    suspects = plan.recording.outcome.suspects
    return next((each.cause for each in suspects if each.node == finding.node), "rows")


def fixers_for(plan: Plan, finding: Finding, node: Node) -> tuple[Fixer, ...]:
    """Those for Python."""
    cause = cause_of(plan, finding)
    if isinstance(node.op, Sink) and (cause or finding.rule == "over-limit"):
        return outputs.sink_for_collect, outputs.smaller_row_groups
    if cause:
        return _BY_CAUSE.get("join-sample" if needless_sample(node) else cause, ())
    causes = node.fallback_causes
    is_a_gap = is_fallback(node) and bool(causes) and all(each.polars_streams for each in causes)
    is_untyped = any(each.type == "unknown-schema" for each in causes)
    return (
        ()
        if finding.rule == "in-memory-fallback" and (is_a_gap or is_untyped)
        else _BY_RULE.get(finding.rule, ())
    )


def fixers_ahead(node: Node) -> tuple[Fixer, ...]:
    """Those for a node that a killed run did not reach, if it would have held all its rows."""
    if isinstance(node.op, Sink):
        return outputs.sink_for_collect, outputs.row_groups_that_fit
    if node.kind == "equi-join":  # It would keep a sample of its larger input.
        return (joins.known_small_side,)
    if node.kind == "reduce":  # In a filter or beside other columns, the rows wait for its value.
        return (columns.group_values_first,)
    return FEWER_ROWS if gathers_every_row(node) else ()
