"""Rewrites for a step that works group by group, and has more rows than fit in memory."""

import re

from planscope.analysis.findings.rewrites.writing import Columns, Rewrite, listed, quoted
from planscope.recording.model import Node

WINDOWS = ("window", "scalar-window")
_PIECES = 8
_AGGREGATE_OVER = re.compile(
    r'[^=]+ = (?:col\("(?P<column>[^"\\]+)"\)\.(?P<method>sum|mean|min|max|count)\(\)|len\(\))'
    r'\.over\(\[?(?P<keys>col\("[^"]+"\)(?:, col\("[^"]+"\))*)\]?\)'
)


def aggregate_first(node: Node) -> Rewrite | None:
    """For a window that only hands each row an aggregate of its group."""
    found = [_AGGREGATE_OVER.fullmatch(line) for line in node.detail]
    windows = [window for window in found if window]
    if node.family not in WINDOWS or None in found or len({window["keys"] for window in windows}) != 1:
        return None
    keys = ", ".join(map(quoted, re.findall(r'col\("([^"]+)"\)', windows[0]["keys"])))
    aggregates = ", ".join(dict.fromkeys(map(_aggregate, windows)))
    return Rewrite(
        "Compute the groups' values in a query of their own, and join them on in place of the window.",
        f"groups = lf.group_by({keys}).agg({aggregates}).collect()\n"
        f'lf = lf.join(groups.lazy(), on=[{keys}], nulls_equal=True, build_side="force_right")',
        "The rows are the same, in any order. The input is read twice, and only the groups are held.",
    )


def _aggregate(window: re.Match[str]) -> str:
    column, method = window["column"], window["method"]
    if column is None:
        return 'pl.len().alias("group_len")'
    return f"pl.col({quoted(column)}).{method}().alias({quoted(f'{column}_{method}')})"


def in_pieces(node: Node, columns: Columns, *, can_hash: bool) -> Rewrite | None:
    """`columns` are those of the node's input."""
    text = node.subject if node.family in ("group-by", *WINDOWS) else None
    if node.detail[:1] in (["group-by"], ["unique"]) and len(node.detail) > 1:
        text = node.detail[1].partition(": ")[2]
    if not (text and (keys := listed(text, columns))):
        return None
    if can_hash:
        number = f"pl.struct({keys}).hash()"
    elif "Int" in columns.get(text, "")[:4]:
        number = f"pl.col({keys}).fill_null(0)"
    else:
        return None
    return Rewrite(
        "Split the rows by their keys, and take this step, here `step`, on one piece at a time.",
        f"for piece in range({_PIECES}):\n"
        f"    rows = lf.filter({number} % {_PIECES} == piece)\n"
        '    step(rows).sink_parquet(f"piece-{piece}.parquet")\n'
        'lf = pl.scan_parquet("piece-*.parquet")',
        "Every group is whole in one piece, so only the order differs. The input is read once for each.",
    )
