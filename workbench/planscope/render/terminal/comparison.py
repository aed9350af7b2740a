"""A comparison of two recordings for a terminal. Users' text goes in as `Text`, which is never markup."""

from collections.abc import Callable, Iterator, Mapping

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from planscope.analysis.bounds import ENDINGS
from planscope.analysis.changes import Change
from planscope.analysis.compare import Comparison, NodeChange
from planscope.analysis.digests import ResultChange
from planscope.analysis.finding_changes import FindingChanges
from planscope.analysis.units import count, duration, plural, size
from planscope.recording.model import Recording, Status
from planscope.render.terminal.plan import MARKS
from plantext import printable

Format = Callable[[int | None], str]

VERDICT_STYLES = {"same": "green", "reordered": "green", "different": "bold red", "unknown": "dim"}
_SIGNS = {"same": (" ", ""), "changed": ("~", "cyan"), "added": ("+", "green"), "removed": ("-", "red")}


def comparison_text(comparison: Comparison, files: Mapping[str, tuple[str, Recording]]) -> RenderableType:
    """The output of `planscope diff`. `files` maps "A" and "B" to a file's name and its recording."""
    blocks: list[list[RenderableType]] = [
        [Text.assemble((f"{letter}  ", "bold"), _about(*file)) for letter, file in files.items()],
        [Text(printable(comparison.remark), "yellow")] if comparison.remark else [],
        [result_line(change) for change in comparison.results],
        [_totals(comparison)],
        [_nodes(comparison), _status_counts(comparison)],
        list(_changed_lines(comparison)),
        list(finding_lines(comparison, comparison.statuses)),
    ]
    return spaced(blocks)


def result_line(change: ResultChange) -> Text:
    """Whether one result is the same, by its digests."""
    return Text(change.sentence, VERDICT_STYLES[change.verdict])


def spaced(blocks: list[list[RenderableType]]) -> RenderableType:
    """The blocks that have something in them, with an empty line between each two."""
    parts: list[RenderableType] = []
    for block in filter(None, blocks):
        if parts:
            parts.append(Text())
        parts += block
    return Group(*parts)


def _about(file: str, recording: Recording) -> str:
    engine, status = recording.engine, recording.outcome.status
    facts = [
        recording.name,
        recording.tpch_scale and f"scale {recording.tpch_scale:g}",
        engine.name + (f" on {plural(engine.threads, 'thread')}" if engine.threads else ""),
        {"ok": None, "not-run": "not run"}.get(status, f"did not finish ({status})"),
    ]
    return printable(f"{file}: {', '.join(fact for fact in facts if fact)}")


def _table(first: str, *titles: str) -> Table:
    columns = (Column(title, justify="right", no_wrap=True) for title in titles)
    return Table(Column(first), *columns, box=None, pad_edge=False)


def _totals(comparison: Comparison) -> Table:
    is_comparable = comparison.wall_ns.is_comparable
    table = _table("", "A", "B", *(["change"] if is_comparable else []))
    for title, change, format in (
        ("elapsed", comparison.wall_ns, duration),
        ("busy", comparison.busy_ns, duration),
        ("  in Python functions", comparison.function_ns, duration),
        ("unattributed", comparison.unattributed_ns, _unattributed),
        ("bytes read", comparison.bytes_read, size),
        ("bytes written", comparison.bytes_written, size),
        ("peak held", comparison.peak_bytes, size),
        ("memory growth", comparison.peak_growth, size),
        ("peak memory", comparison.peak_resident, size),
        ("phases", comparison.phases, count),
        ("result rows", comparison.result_rows, count),
    ):
        if (change.before, change.after) != (None, None):
            cells = both_figures(change, format, comparison.statuses)
            table.add_row(title, *cells, *([_difference(change, format)] if is_comparable else []))
    return table


def both_figures(change: Change, format: Format, statuses: tuple[Status, Status]) -> list[str]:
    """The figure before and the one after. That of a run which ended early is a lower bound."""
    return [
        f"≥ {format(value)}" if status in ENDINGS and value is not None else format(value)
        for value, status in zip((change.before, change.after), statuses, strict=True)
    ]


def _unattributed(nanoseconds: int | None) -> str:
    return "" if nanoseconds is None else duration(nanoseconds)


def _difference(change: Change, format: Format) -> str:
    if not change.delta:
        return ""
    share = f" ({change.relative})" if change.relative and format is not count else ""
    return f"{'+' if change.delta > 0 else '-'}{format(abs(change.delta))}{share}"


def _nodes(comparison: Comparison) -> Table:
    has_peaks = any(
        (node.peak_bytes.before, node.peak_bytes.after) != (None, None) for node in comparison.nodes
    )
    table = _table("node", "rows out", "busy", "peak") if has_peaks else _table("node", "rows out", "busy")
    for node in comparison.nodes:
        figures = [(node.rows_out, count), (node.busy_ns, duration)]
        if has_peaks:
            figures.append((node.peak_bytes, size))
        cells = [
            _cell(node, *both_figures(change, format, comparison.statuses)) for change, format in figures
        ]
        table.add_row(_title(node), *cells)
    return table


def _cell(node: NodeChange, before: str, after: str) -> str:
    if node.status == "removed":
        return before
    if node.status == "added" or before == after:
        return after
    unit = before.removeprefix("≥ ").partition(" ")[2]
    return f"{before.removesuffix(f' {unit}') if after.endswith(f' {unit}') else before} → {after}"


def _ids(node: NodeChange) -> str:
    return printable("→".join(dict.fromkeys(id for id in (node.a, node.b) if id is not None)))


def _title(node: NodeChange) -> Text:
    sign, colour = _SIGNS[node.status]
    mark, mark_colour, _ = MARKS[node.style]
    return Text.assemble(
        (f"{sign} ", colour),
        (f"{mark} ", mark_colour),
        (printable(node.kind.partition("[")[0].removeprefix("multi-")), f"bold {colour}"),  # Room is short.
        (f" {_ids(node)}", "dim"),
        f" {printable(node.subject, 48)}" if node.subject else "",
        no_wrap=True,
        overflow="ellipsis",
    )


def _status_counts(comparison: Comparison) -> Text:
    statuses = [node.status for node in comparison.nodes]
    if set(statuses) == {"same"}:
        return Text("\nBoth plans have the same nodes.")
    parts = (
        Text.assemble((sign.strip() and f"{sign} ", colour), f"{statuses.count(status):,} {status}")
        for status, (sign, colour) in _SIGNS.items()
        if status in statuses
    )
    return Text("\n") + Text("   ").join(parts)


def _changed_lines(comparison: Comparison) -> Iterator[Text]:
    for node in comparison.nodes:
        if node.status == "changed":
            yield Text.assemble((printable(node.kind), "bold"), (f" {_ids(node)}", "dim"))
            yield from (Text(f"  - {printable(line, 200)}", "red") for line in node.lines_removed)
            yield from (Text(f"  + {printable(line, 200)}", "green") for line in node.lines_added)


def finding_lines(changes: FindingChanges, statuses: tuple[Status, Status]) -> Iterator[Text]:
    """A line for each finding that only one run has. A run that ended early may not have come to a fault."""
    a_ended_early, b_ended_early = map(ENDINGS.get, statuses)
    for label, style, findings in (
        ("Finding gone", "bold green", changes.findings_gone),
        ("New finding", "bold yellow", changes.findings_new),
        ("Not found in what B ran" if b_ended_early else "Only in A", "bold", changes.findings_only_before),
        ("Not found in what A ran" if a_ended_early else "Only in B", "bold", changes.findings_only_after),
    ):
        for finding in findings:
            yield Text.assemble((f"{label}: ", style), f"{finding.rule}. {printable(finding.title)}.")
