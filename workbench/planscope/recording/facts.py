"""A node's quantities and warnings, written out as its facts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.filesize import decimal

from planscope.recording.quantities import Quantities, Share

COUNTS = {
    "rows_built_on": "rows built on",
    "estimated_keys": "keys, by Polars' estimate",
    "groups": "groups",
    "estimated_groups": "groups, by Polars' estimate",
    "sorted_runs": "sorted runs",
    "rows_dropped_by_join_filters": "rows dropped by join filters",
    "values_made_null": "values made null",
    "lines_made_null": "lines made null",
    "bad_rows_dropped": "bad rows dropped",
    "blank_lines_skipped": "blank lines skipped",
    "rows_truncated": "rows truncated",
}
"""The fact's name for each quantity that is a plain count."""

SIZES = {
    "bytes_built_on": "bytes built on",
    "estimated_table_bytes": "table, by Polars' estimate",
    "bytes_granted": "memory granted",
    "bytes_wanted": "memory wanted",
    "bytes_buffered": "bytes buffered",
    "bytes_read": "bytes read",
    "bytes_written": "bytes written",
    "memory_growth_bytes": "memory grew by",
    "working_bytes": "working memory, of the peak",
}
"""The fact's name for each quantity that is a number of bytes."""


class Facts(NamedTuple):
    """The values for a node's `facts` and `inferred_facts`."""

    texts: dict[str, str]
    inferred: list[str]


class _Fact(NamedTuple):
    quantity: str
    name: str
    text: str


def facts_of(quantities: Quantities, warnings: Sequence[str] = ()) -> Facts:
    """What a node found out, for people: `{"build side": "left"}`. Lessons claim facts by these names."""
    facts = [*_of_scan(quantities), *_of_join(quantities), *_of_others(quantities)]
    texts = {fact.name: fact.text for fact in facts}
    texts |= {f"warning {number}": warning for number, warning in enumerate(warnings, 1)}
    return Facts(texts, [fact.name for fact in facts if fact.quantity in quantities.inferred])


def _of_scan(quantities: Quantities) -> Iterator[_Fact]:
    yield from _of_share("files", "files", quantities.files)
    yield from _of_share("pieces", quantities.piece_name or "pieces", quantities.pieces)


def _of_share(quantity: str, parts: str, share: Share | None) -> Iterator[_Fact]:
    if share is None:
        return
    if share.read is not None:
        yield _Fact(quantity, f"{parts} read", _part_of(share.read, share.total))
    if share.skipped is not None:
        yield _Fact(quantity, f"{parts} skipped", f"{share.skipped:,}")


def _of_join(quantities: Quantities) -> Iterator[_Fact]:
    if quantities.rows_sampled:
        left, right = quantities.rows_sampled
        yield _Fact("rows_sampled", "rows sampled", f"{left:,} left, {right:,} right")
    if quantities.build_side:
        yield _Fact("build_side", "build side", quantities.build_side)
    if quantities.build_side_reason:
        yield _Fact("build_side_reason", "chosen because", quantities.build_side_reason)


def _of_others(quantities: Quantities) -> Iterator[_Fact]:
    for quantity, name in COUNTS.items():
        if (count := getattr(quantities, quantity)) is not None:
            yield _Fact(quantity, name, f"{count:,}")
    for quantity, name in SIZES.items():
        if (size := getattr(quantities, quantity)) is not None:
            yield _Fact(quantity, name, decimal(size))
    if quantities.partitions_in_memory is not None:
        in_memory = _part_of(quantities.partitions_in_memory, quantities.partitions)
        yield _Fact("partitions_in_memory", "partitions in memory", in_memory)
    elif quantities.partitions is not None:
        yield _Fact("partitions", "partitions", f"{quantities.partitions:,}")
    if quantities.result_rows is not None:
        heights = ", ".join(f"{rows:,}" for rows in quantities.result_rows)
        yield _Fact("result_rows", "rows in the result", heights)
    if quantities.runs_as_in_memory_map:
        yield _Fact("runs_as_in_memory_map", "runs as", "an in-memory map")


def _part_of(part: int, whole: int | None) -> str:
    return f"{part:,}" if whole is None else f"{part:,} of {whole:,}"
