"""A query's steps for a terminal. Users' text goes in as `Text`, which is never markup."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from planscope.analysis.step_lines import JoinPicture, SideBar, StepLine
from planscope.analysis.units import count
from plantext import printable

_BAR_WIDTH = 20
_STEP_WIDTH = 76
# The marks differ in shape too, for output without colour.
_PARTS = {
    "once": ("█", "green", "met one"),
    "several": ("▓", "yellow", "met several"),
    "none": ("░", "", "met none"),
    "null_key": ("·", "red", "null key"),
}


def steps_table(lines: Sequence[StepLine], *, is_audited: bool) -> RenderableType:
    """With an audit, each step has its counts. Without, it has the nodes that do its work."""
    if not lines:
        return Text("The calls that built this query were not traced, so it has no steps.")
    figures = ("rows in", "rows out") if is_audited else ()
    table = Table(
        Column("line", style="dim", no_wrap=True),
        Column("step", max_width=_STEP_WIDTH, overflow="fold"),
        *(Column(title, justify="right", no_wrap=True) for title in figures),
        Column("nodes", style="dim", max_width=12),
        box=None,
        pad_edge=False,
    )
    for line in lines:
        cells = [_rows_in(line.rows_in), "" if line.rows_out is None else count(line.rows_out)]
        nodes = " ".join(line.nodes[:2]) + (" …" if len(line.nodes) > 2 else "")
        table.add_row(
            Text(printable(line.place or "")),
            Group(*_step(line)),
            *(cells if is_audited else ()),
            Text(nodes),
        )
    return table if is_audited else Group(table, Text(), Text("With --audit, each step also has its rows."))


def _rows_in(rows: Sequence[int | None]) -> str:
    known = [each for each in rows if each is not None]
    if len(known) < len(rows):
        return ""
    return "\n".join(map(count, known)) if len(known) <= 2 else count(sum(known))


def _step(line: StepLine) -> Iterator[RenderableType]:
    yield Text(printable(line.code, _STEP_WIDTH), "bold" if line.findings else "")
    details = Table.grid(Column(width=2), Column(overflow="fold"))
    for change in line.changes:
        details.add_row("", Text(printable(change), "dim"))
    for join in line.joins:
        for text in _join(join):
            details.add_row("", text)
    for title in line.findings:
        details.add_row(Text("!", "bold yellow"), Text(printable(title), "yellow"))
    if details.row_count:
        yield details


def _join(join: JoinPicture) -> Iterator[Text]:
    for side in join.sides:
        keys = f" on {side.keys}" if side.keys else ""
        yield Text.assemble(f"{side.name:<6}", _bar(side), printable(f" {count(side.rows)}{keys}"))
        parts = [(mark, style, f" {count(rows)} {words}  ") for mark, style, words, rows in _parts(side)]
        if parts:
            yield Text.assemble(
                " " * 6, *(each for mark, style, text in parts for each in ((mark, style), text))
            )
        yield from (Text(" " * 6 + printable(remark)) for remark in side.remarks)


def _parts(side: SideBar) -> list[tuple[str, str, str, int]]:
    return [(*look, getattr(side, name)) for name, look in _PARTS.items() if getattr(side, name)]


def _bar(side: SideBar) -> Text:
    """Each part has at least one mark, since a few rows are what one is looking for."""
    parts = _parts(side)
    widths = [max(round(_BAR_WIDTH * rows / side.rows), 1) for *_, rows in parts]
    if widths:
        widths[widths.index(max(widths))] += _BAR_WIDTH - sum(widths)
    return Text.assemble(
        *((mark * width, style) for (mark, style, *_), width in zip(parts, widths, strict=True))
    )
