"""A script's queries for a terminal. Users' text goes in as `Text`, which is never markup."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from planscope.analysis.units import duration, plural, size
from plantext import printable

_MOST_ROWS = 60
_NOTABLE_RISE = 1.25


class QueryRow(NamedTuple):
    place: str | None
    engine: str
    status: str
    wall_ns: int | None
    peak_before: int | None
    """The process's most since the query before."""
    held_before: int | None
    peak: int | None
    file: str | None
    follows_an_audit: bool = False
    """If so, `peak_before` may be the audit's."""


def queries_table(rows: Sequence[QueryRow]) -> RenderableType:
    numbers = (Column(title, justify="right", no_wrap=True) for title in ("time", "held before", "peak"))
    texts = (Column(title, overflow="fold") for title in ("query", "engine", "status"))
    table = Table(*texts, *numbers, Column("recording", overflow="fold"), box=None, pad_edge=False)
    shown, left_out = _rows_to_show(rows), 0
    for index, row in enumerate(rows):
        if index not in shown:
            left_out += 1
            continue
        if left_out:
            table.add_row(Text(plural(left_out, "other"), "dim"))
        left_out = 0
        for cells in _cells(row):
            table.add_row(*cells)
    return table


def _rows_to_show(rows: Sequence[QueryRow]) -> set[int]:
    """The rows that fit in the table: the last, those that went wrong, and the slowest."""

    def interest(index: int) -> tuple[bool, bool, int]:
        return index == len(rows) - 1, rows[index].status != "ok", rows[index].wall_ns or 0

    return set(sorted(range(len(rows)), key=interest)[-_MOST_ROWS:])


def _cells(row: QueryRow) -> Iterator[list[Text]]:
    if row.peak_before and row.held_before and row.peak_before > _NOTABLE_RISE * row.held_before:
        what = "audit, or after it" if row.follows_an_audit else "between queries"
        yield [Text(cell, "dim") for cell in (what, "", "", "", "", size(row.peak_before))]
    yield [
        Text(printable(row.place or "unknown", 40)),
        Text(row.engine),
        Text(row.status, "" if row.status == "ok" else "bold red"),
        Text(duration(row.wall_ns)),
        Text(size(row.held_before)),
        Text(size(row.peak)),
        Text(printable(row.file)) if row.file else Text("none", "dim"),
    ]
