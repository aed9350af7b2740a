"""Rewrites for a step that works group by group, and has more rows than fit in memory."""

import re
from collections.abc import Mapping, Sequence

from planscope.analysis.findings.rewrites.writing import Columns, Rewrite, listed, quoted
from planscope.recording.model import Node

WINDOWS = ("window", "scalar-window")
_JOINS_BY_KEY = ("equi-join", "semi-join", "anti-join")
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
    if not (piece := _piece("lf", text or "", columns, can_hash=can_hash)):
        return None
    return Rewrite(
        "Split the rows by their keys, and take this step, here `step`, on one piece at a time.",
        _loop({"rows": piece}),
        "Every group is whole in one piece, so only the order differs. The input is read once for each.",
    )


def join_in_pieces(node: Node, inputs: Sequence[Columns], *, can_hash: bool) -> Rewrite | None:
    if node.kind not in _JOINS_BY_KEY or not node.subject or len(inputs) != 2:
        return None
    pairs = [key.split(" = ") for key in node.subject.split(", ")]
    left, right = (
        _piece(frame, ", ".join(pair[end] for pair in pairs), columns, can_hash=can_hash)
        for frame, end, columns in zip(("lf", "other"), (0, -1), inputs, strict=True)
    )
    if not (left and right):
        return None
    return Rewrite(
        "If both inputs are large, split them by their keys, and join, here in `step`, one piece at a time.",
        _loop({"left": left, "right": right}),
        "Only the order differs, provided that the keys have the same types on both sides.",
    )


def _piece(frame: str, text: str, columns: Columns, *, can_hash: bool) -> str | None:
    """Code for the frame's rows that belong to `piece`, if `text` lists keys that can tell."""
    if not (keys := listed(text, columns)):
        return None
    if not can_hash and not columns.get(text, "").startswith(("Int", "UInt")):
        return None
    number = f"pl.struct({keys}).hash()" if can_hash else f"pl.col({keys}).fill_null(0)"
    return f"{frame}.filter({number} % {_PIECES} == piece)"


def _loop(pieces: Mapping[str, str]) -> str:
    return "\n".join(
        [
            f"for piece in range({_PIECES}):",
            *(f"    {name} = {code}" for name, code in pieces.items()),
            f'    step({", ".join(pieces)}).sink_parquet(f"piece-{{piece}}.parquet")',
            'lf = pl.scan_parquet("piece-*.parquet")',
        ]
    )
