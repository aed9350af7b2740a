"""What `planscope record` says, on stderr, once the script has ended."""

from collections.abc import Iterator
from pathlib import Path

import typer

from planscope.capture.polars.entry import Entry
from planscope.capture.script.running import ScriptRun
from planscope.cli.outputs import show
from planscope.cli.record_findings import show_findings
from planscope.cli.record_remarks import closing_line, how_to_compare, remarks
from planscope.render.terminal.script import QueryRow, queries_table


def summarize(run: ScriptRun, output: Path, *, streaming: bool) -> None:
    if rows := list(_rows(run)):
        typer.echo(err=True)
        show(queries_table(rows), to_stderr=True)
    for remark in remarks(run, streaming=streaming):
        typer.echo(f"\n{remark}", err=True)
    show_findings(run)
    if closing := closing_line(run, output):
        typer.echo(f"\n{closing}", err=True)
    if run.folder.holds_digests:
        typer.echo("They hold digests of your data. `planscope export --redact` leaves those out.", err=True)
    if comparison := how_to_compare(run, output):
        typer.echo(comparison, err=True)


def _rows(run: ScriptRun) -> Iterator[QueryRow]:
    follows_an_audit = False
    for entry in run.session.entries:
        saved, trace = run.folder.saved.get(entry), entry.trace
        resident = [sample.rss for sample in trace.memory if sample.rss]
        yield QueryRow(
            place=entry.place,
            engine=_engine(entry),
            status=trace.outcome.status if trace.outcome else "ok",
            wall_ns=trace.wall_ns,
            peak_before=entry.peak_before,
            held_before=resident[0] if resident else None,
            peak=max(resident, default=None),
            file=saved.file.name if saved else None,
            follows_an_audit=follows_an_audit,
        )
        follows_an_audit = entry.is_audited


def _engine(entry: Entry) -> str:
    if entry.streams is False:
        return f"polars {entry.function}" if not entry.is_a_query else "polars in-memory"
    return entry.engine
