"""A plan and its metrics for a terminal. Users' text goes in as `Text`, which is never markup."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from planscope.analysis.alike import FoldedPlan, folded_plan
from planscope.analysis.bounds import ENDINGS, lower_bounds_remark
from planscope.analysis.figures import Figures
from planscope.analysis.outliers import outliers_among
from planscope.analysis.times import unattributed
from planscope.analysis.units import count, duration, plural, size
from planscope.recording.graph import input_pipes
from planscope.recording.model import Node, Recording, StyleName, phase_count
from planscope.recording.sources import place_text
from planscope.render.folds import detail_of, known_sum, outlier_lines, title_of
from plantext import printable

# The marks differ in shape too, for output without colour.
MARKS: dict[StyleName, tuple[str, str, str]] = {
    "generic": ("○", "", "streaming"),
    "memory-intensive": ("◐", "yellow", "memory-intensive"),
    "in-memory-fallback": ("●", "red", "in-memory fallback"),
}
_FOLD_KEY = (
    "A row marked \N{MULTIPLICATION SIGN} has the sums of that many alike nodes, and the largest peak."
)
_MAX_INDENT = 36
_MAX_LINE = 200


class _Row(NamedTuple):
    nodes: list[Node]
    """One node, or the alike ones that are shown as one."""
    lead: str
    """The guide lines before the node's title."""
    under: str
    """Those before any further line about it."""
    repeated: bool


def plan_text(recording: Recording, *, unfold: bool = False) -> RenderableType:
    """The plan from its sinks down, with all that each node says about itself."""
    lines = []
    for row in _rows(folded_plan(recording, unfold=unfold)):
        detail = detail_of(row.nodes)
        lines.append(_title(row, with_subject=not detail))
        if not row.repeated:
            lines += [Text.assemble((row.under, "dim"), printable(line, _MAX_LINE)) for line in detail]
    return Group(*lines, Text(), _legend())


def metrics_table(recording: Recording, *, unfold: bool = False) -> RenderableType:
    """The plan from its sinks down, with each node's totals. Alike branches share their rows."""
    drawn = folded_plan(recording, unfold=unfold)
    has_spilled = any(node.metrics.spilled_bytes for node in recording.nodes)
    titles = ["rows in", "rows out", "busy", "peak"]
    if has_spilled:
        titles.append("spilled")
    has_bytes = any(map(_bytes_moved, drawn.nodes.values()))
    if has_bytes:
        titles.append("files")
    columns = (Column(title, justify="right", no_wrap=True) for title in titles)
    table = Table(Column("node"), *columns, box=None, pad_edge=False)
    for row in _rows(drawn):
        title = _title(row, with_subject=True)
        title.no_wrap, title.overflow = True, "ellipsis"
        metrics = [node.metrics for node in row.nodes]
        cells = [
            count(known_sum(each.rows_in for each in metrics)),
            count(known_sum(each.rows_out for each in metrics)),
            duration(known_sum(each.busy_ns for each in metrics)),
            size(max((each.peak_bytes for each in metrics if each.peak_bytes is not None), default=None)),
        ]
        if has_spilled:
            cells.append(size(known_sum(each.spilled_bytes for each in metrics)))
        if has_bytes:
            cells.append(_bytes_moved(row.nodes))
        table.add_row(title, *(() if row.repeated else cells))
    if rest := unattributed(recording).run_ns:
        table.add_row(Text("unattributed", "dim"), "", "", duration(rest))
    remark = lower_bounds_remark(recording)
    footer = [_legend(), _summary(recording), *([Text(remark)] if remark else [])]
    return Group(table, Text(), *_about_folds(drawn), *footer)


def ending_text(recording: Recording) -> Text | None:
    """How and where a run ended, if it ended early."""
    outcome, ending = recording.outcome, ENDINGS.get(recording.outcome.status)
    if ending is None:
        return None
    text = Text(f"The run {ending}", "bold red")
    id = outcome.node or outcome.updating or outcome.last_seen
    node = next((node for node in recording.nodes if node.id == id), None)
    if node:
        is_certain = not outcome.inferred and id != outcome.last_seen
        text.append(printable(f"{' in' if is_certain else ', probably in'} {node.kind} {node.id}"))
    if source := outcome.source or (node and node.source):
        text.append(printable(f" ({place_text(source)})"))
    lines = [Text(printable(line)) for line in (outcome.message or "").expandtabs(4).splitlines()]
    return Text("\n").join([text.append(":" if lines else "."), *lines])


def _about_folds(drawn: FoldedPlan) -> Iterator[Text]:
    if not drawn.folds:
        return
    yield Text(_FOLD_KEY, "dim")
    figures = Figures(drawn.recording)
    for members in drawn.nodes.values():
        if lines := list(outlier_lines(members, outliers_among(members, drawn.recording, figures))):
            yield Text(f"Outliers of {printable(title_of(members))}", "bold")
            yield from (Text(f"  {printable(line)}") for line in lines)
    yield Text()


def _bytes_moved(nodes: list[Node]) -> str:
    if (read := known_sum(node.quantities.bytes_read for node in nodes)) is not None:
        return f"{size(read)} read"
    written = known_sum(node.quantities.bytes_written for node in nodes)
    return "" if written is None else f"{size(written)} written"


def _rows(drawn: FoldedPlan) -> Iterator[_Row]:
    """A node's only input goes straight below it, so that a long chain does not drift to the right."""
    nodes = drawn.nodes
    inputs = input_pipes(drawn.plan)
    senders = {pipe.sender for pipe in drawn.plan.pipes}
    stack = [(id, "", "") for id in reversed(nodes) if id not in senders]
    seen = set()
    while stack:
        id, lead, indent = stack.pop()
        repeated = id in seen
        seen.add(id)
        below = [] if repeated else [pipe.sender for pipe in inputs[id]]
        yield _Row(nodes[id], _cut(lead), _cut(indent) + ("│   " if below else "    "), repeated)
        if len(below) == 1:
            stack.append((below[0], indent, indent))
        elif below:
            stack.append((below[-1], indent + "└─", indent + "  "))
            stack += [(sender, indent + "├─", indent + "│ ") for sender in reversed(below[:-1])]


def _cut(guides: str) -> str:
    return guides if len(guides) <= _MAX_INDENT else "…" + guides[1 - _MAX_INDENT :]


def _title(row: _Row, *, with_subject: bool) -> Text:
    node, *others = row.nodes
    mark, colour, _ = MARKS[node.style]
    title = Text.assemble(
        (row.lead, "dim"),
        (f"{mark} ", colour),
        (printable(title_of(row.nodes)), f"bold {colour}"),
        ("" if others else f" {printable(node.id)}", "dim"),
    )
    if row.repeated:
        title.append(" (see above)", "dim")
    elif with_subject and node.subject:
        subjects = {each.subject for each in row.nodes}
        title.append(f" {printable(node.subject, 48)}")
        if len(subjects) > 1:
            title.append(f" and {plural(len(subjects) - 1, 'other')}", "dim")
    return title


def _legend() -> Text:
    return Text("   ").join(
        Text.assemble((mark, colour), f" {name}") for mark, colour, name in MARKS.values()
    )


def _summary(recording: Recording) -> Text:
    if recording.outcome.status == "not-run":
        return Text("The query was not run.")
    phases = plural(phase_count(recording), "phase") if recording.phases else "Ran"
    time = "an unknown time" if recording.wall_ns is None else duration(recording.wall_ns)
    threads = recording.engine.threads
    on = f" on {plural(threads, 'thread')}" if threads else ""
    return Text(f"{phases} in {time}{on}{_whose_figures(recording)}")


def _whose_figures(recording: Recording) -> str:
    engine = recording.engine
    if engine.adapted_from is None:
        return ""
    library, count = printable(engine.adapted_from), sum(bool(node.delegated) for node in recording.nodes)
    helped = f", which evaluates calls in {plural(count, 'node')}" if count else ""
    return f". The figures are {printable(engine.name)}'s, for a query of {library}{helped}"
