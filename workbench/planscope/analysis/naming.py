"""What to call a node in a sentence."""

from collections import Counter
from collections.abc import Iterable, Sequence

from planscope.analysis.columns import TEMPORARY_NAME
from planscope.analysis.operators import is_scan
from planscope.recording.model import Node
from planscope.recording.operators import (
    Aggregate,
    Join,
    JoinKey,
    Operator,
    Project,
    Scan,
    Sort,
    Window,
)
from planscope.recording.spelling import brief
from planscope.recording.wording import operation_of
from plantext import printable

_MAX_NAME = 36

# What a kind is called, and the word that leads to its keys. Any other kind goes by its own name.
_NOUNS = {
    "multi-scan": ("scan", None),
    "equi-join": ("join", "on"),
    "semi-join": ("semi-join", "on"),
    "anti-join": ("anti-join", "on"),
    "group-by": ("group-by", "on"),
    "sort": ("sort", "by"),
    "asof-join": ("as-of join", "on"),
    "range-join": ("range join", "on"),
    "sorted-group-by": ("sorted group-by", "on"),
    "dynamic-group-by": ("dynamic group-by", "on"),
    "rolling-group-by": ("rolling group-by", "on"),
    "streaming-python-scan": ("Python scan", None),
    "window": ("window", "over"),
    "rolling-fixed-window-function": ("rolling window", None),
    "input-independent-select": ("select of constants", None),
    "merge-sorted": ("sorted merge", None),
    "rle": ("run-length encoder", None),
    "rle_id": ("run numbering", None),
    "strptime-infer": ("date parsing", None),
    "with-row-index": ("row index", None),
    "scalar-window": ("window", "over"),
    "top-k": ("top-k", None),
    "in-memory-sink": ("sink", None),
    "partition-keyed": ("partitioned sink", None),
    "partition-file-size": ("partitioned sink", None),
    "in-memory-source": ("in-memory table", None),
}


def name_of(node: Node) -> str:
    """Such as "the lineitem scan", "the join on o_orderkey" or "the multiplexer"."""
    if table := table_of(node):
        return f"the {printable(table, _MAX_NAME)} scan"
    noun, link = _NOUNS.get(node.family, (printable(node.family, _MAX_NAME), None))
    keys = keys_of(node.op)
    if not (link and keys):
        return f"the {noun}"
    more = f" (and {len(keys) - 1} more)" if len(keys) > 1 else ""
    return f"the {noun} {link} {printable(keys[0], _MAX_NAME)}{more}"


def table_of(node: Node) -> str | None:
    """The name of the table, if the node scans files."""
    return node.op.table if is_scan(node) and isinstance(node.op, Scan) else None


def keys_of(op: Operator) -> list[str]:
    """What it groups, joins, sorts or partitions by, as text. Two equal keys go by the left one."""
    match op:
        case Aggregate(time_windows=windows) if windows and windows.index is not None:
            return [windows.index]
        case Aggregate():
            return [brief(key) if TEMPORARY_NAME.fullmatch(name) else name for name, key in op.keys.items()]
        case Join():
            return [_join_key(key) for key in op.keys]
        case Sort():
            return [brief(key.expression) for key in op.keys]
        case Window():
            return [brief(key) for key in op.partition_by] or ["all rows"]
    return []


def _join_key(key: JoinKey) -> str:
    if key.comparison in ("==", "nearest"):
        return brief(key.left)
    return f"{brief(key.left)} {key.comparison or 'with'} {brief(key.right)}"


def operation_name(op: Operator) -> str | None:
    """What to call the whole step that a red node runs, such as "group-by". Its kind does not say."""
    if isinstance(op, Project):
        return None
    operation = operation_of(op)
    return "whole query" if operation == "whole-query" else operation


def in_words(names: Sequence[str]) -> str:
    """Such as "a, b and c", "a (2 of them) and b", or "a, b and 4 others"."""
    counts = Counter(names)
    phrases = [name if count == 1 else f"{name} ({count} of them)" for name, count in counts.items()]
    if len(phrases) > 3:
        phrases[2:] = [f"{sum(list(counts.values())[2:])} others"]
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the names in the rest of the text alone."""
    return text[0].upper() + text[1:]


def paragraph(sentences: Iterable[str | None]) -> str:
    """Each sentence with its capital and its full stop. Those that are None are left out."""
    return " ".join(f"{capitalized(text)}." for text in sentences if text)
