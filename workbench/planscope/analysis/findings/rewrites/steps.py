"""Rewrites of a whole step, such as a group-by or a join."""

import re
from collections.abc import Callable, Mapping

from planscope.analysis.findings.rewrites.writing import (
    SAME,
    Columns,
    Rewrite,
    chain,
    function_name,
    listed,
    quoted,
)
from planscope.recording.model import Node

TO_A_FILE = Rewrite(
    "Write the result to a file as it is made, in place of collect(), and scan that file.",
    'lf.sink_parquet("result.parquet")',
    SAME,
)


def _map_frame(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite:
    schema = "" if node.columns == columns else "schema=schema, "
    return Rewrite(
        "If each row that the function returns depends on one row alone, say so.",
        f"lf.map_batches({function_name(node)}, {schema}streamable=True)",
        "It is then called on each morsel, so one that looks at other rows gives wrong answers.",
    )


def _group_by(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    if not (keys := listed(options.get("keys", ""), columns)):
        return None
    return Rewrite(
        "Sort by the keys first, and keep the aggregation as it is: the groups then pass one after another.",
        chain(f"sort({keys}, maintain_order=True)", f"group_by({keys}, maintain_order=True)"),
        "The values are the same, but the groups come out in the order of their keys.",
    )


def _unique(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    if not (subset := listed(options.get("subset", ""), columns)):
        return None
    return Rewrite(
        "If the order of the rows does not matter, leave out maintain_order. "
        "If it does, number the rows and sort those that are kept.",
        chain('with_row_index("_row")', f'unique([{subset}], keep="last")', 'sort("_row")', 'drop("_row")'),
        SAME,
    )


def _join(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    rewrite = Rewrite(
        "Leave out validate=, and check the keys in a query of their own.",
        None,
        "Without the check, a repeated key multiplies rows where it would have raised an error.",
    )
    return rewrite if "validate" in options else None


def _asof_join(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    keys = "by" in options and listed(
        f"{options['by']}, {options.get('on', '').partition(' = ')[0]}", columns
    )
    idea = "Sort the left input like this, and the right one by its own keys, just before the join."
    return Rewrite(idea, f"lf.sort({keys})", "The rows come out in that order.") if keys else None


def _dynamic_group_by(node: Node, options: Mapping[str, str], columns: Columns) -> Rewrite | None:
    found = re.fullmatch(r"(.+), every: (\d+[a-z]+), period: \2", options.get("index", ""))
    keys = listed(options.get("keys", ""), columns)
    if not (found and keys and columns.get(found[1], "").startswith("Date")):
        return None
    return Rewrite(
        "The windows do not overlap, so group by the start of each, and keep the aggregation as it is.",
        f'lf.group_by({keys}, pl.col({quoted(found[1])}).dt.truncate("{found[2]}"))',
        "The groups come out in any order, and are the same only if offset, closed, label, start_by and "
        "include_boundaries were left at their defaults.",
    )


STEPS: dict[str, Callable[[Node, Mapping[str, str], Columns], Rewrite | None]] = {
    "map": _map_frame,
    "group-by": _group_by,
    "unique": _unique,
    "join": _join,
    "asof-join": _asof_join,
    "dynamic-group-by": _dynamic_group_by,
}
