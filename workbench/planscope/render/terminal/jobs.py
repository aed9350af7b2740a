"""Several queries for a terminal. Users' text goes in as `Text`, which is never markup."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from planscope.analysis.bounds import ENDINGS
from planscope.analysis.changes import Change
from planscope.analysis.digests import WORDS, verdict_of
from planscope.analysis.jobs.comparison import JobComparison, QueryChange
from planscope.analysis.jobs.summary import QuerySummary, RunSummary
from planscope.analysis.units import count, duration, plural, size
from planscope.recording.model import Status
from planscope.render.terminal.comparison import (
    VERDICT_STYLES,
    both_figures,
    finding_lines,
    result_line,
    spaced,
)
from plantext import printable


def query_heading(query: QuerySummary) -> Text:
    """A line that names a query or a loop, above what is said of it."""
    facts = [query.flow, _rounds(query), query.wall_ns and duration(query.wall_ns), query.main_file]
    about = ", ".join(fact for fact in facts if fact)
    return Text.assemble((printable(query.place), "bold underline"), (f"  {printable(about)}", "dim"))


def job_comparison_text(comparison: JobComparison, names: tuple[str, str]) -> RenderableType:
    """The output of `planscope diff` for two runs of a job."""
    runs = zip("AB", names, (comparison.before, comparison.after), strict=True)
    return spaced(
        [
            [Text.assemble((f"{letter}  ", "bold"), _about(name, run)) for letter, name, run in runs],
            [Text(printable(comparison.remark), "yellow")] if comparison.remark else [],
            [_table(comparison)],
            *(list(_details(query)) for query in comparison.queries),
        ]
    )


def _about(name: str, run: RunSummary) -> str:
    facts = [run.script, plural(run.queries, "query"), run.engine]
    ending = f". It did not finish ({run.status}). {run.message or ''}" if run.status in ENDINGS else ""
    return printable(f"{name}: {', '.join(filter(None, facts))}{ending}".partition("\n")[0].rstrip())


def _table(comparison: JobComparison) -> Table:
    has_digests = any(query.results for query in comparison.queries)
    figures = (Column(title, justify="right") for title in ("time", "peak memory", "result rows"))
    table = Table(Column("query", overflow="fold"), *figures, box=None, pad_edge=False)
    if has_digests:
        table.add_column("result")
    for query in comparison.queries:
        changes = ((query.wall_ns, duration), (query.peak_rss, size), (query.result_rows, count))
        cells = [_cell(query, change, format) for change, format in changes]
        table.add_row(_title(query, comparison), *cells, *([_verdict(query)] if has_digests else []))
    statuses = comparison.before.status, comparison.after.status
    totals = _shift(comparison.wall_ns, duration, statuses), _shift(comparison.peak_rss, size, statuses)
    table.add_row(Text("  the whole job", "bold"), *totals)
    return table


def _verdict(query: QueryChange) -> Text:
    verdict = "unknown" if query.same_result is None else verdict_of(query.results)
    return Text(WORDS[verdict], VERDICT_STYLES[verdict])


def _title(query: QueryChange, comparison: JobComparison) -> Text:
    """A query that a run never reached has neither come nor gone."""
    sides = [side for side in (query.before, query.after) if side]
    places = " → ".join(dict.fromkeys(printable(side.place, 40) for side in sides))
    rounds = "→".join(dict.fromkeys(f"{len(side.files):,}" for side in sides))
    title = places + ("" if rounds == "1" else f", {rounds} rounds")
    if len(sides) == 2:
        return Text(f"  {title}")
    other, letter = (comparison.before, "A") if query.after else (comparison.after, "B")
    if other.status in ENDINGS:
        return Text.assemble(f"  {title}", (f" (not in what {letter} ran)", "dim"))
    return Text(f"+ {title}", "green") if query.after else Text(f"- {title}", "red")


def _cell(query: QueryChange, change: Change, format: Callable[[int | None], str]) -> str:
    if query.before and query.after:
        return _shift(change, format, query.statuses)
    return both_figures(change, format, query.statuses)[0 if query.before else 1]


def _shift(change: Change, format: Callable[[int | None], str], statuses: tuple[Status, Status]) -> str:
    before, after = both_figures(change, format, statuses)
    if before == after:
        return after
    return f"{before} → {after}" + (f" ({change.relative})" if change.relative else "")


def _details(query: QueryChange) -> Iterator[RenderableType]:
    before, after = query.before, query.after
    if before and after:
        lines = [Text(printable(query.remark), "yellow")] if query.remark else []
        lines += [result_line(each) for each in query.results if each.verdict in ("different", "unknown")]
        lines += finding_lines(query, query.statuses)
    else:
        findings = after.findings if after else []
        lines = [Text(f"Has a finding: {each.rule}. {printable(each.title)}.") for each in findings]
    if lines and after:
        yield Text.assemble((printable(after.place), "bold"), (f"  {printable(after.flow)}", "dim"))
        yield from (Text("  ") + line for line in lines)


def _rounds(query: QuerySummary) -> str | None:
    return plural(len(query.files), "round") if len(query.files) > 1 else None
