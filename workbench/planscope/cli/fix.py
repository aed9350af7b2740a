"""`planscope fix`."""

import symtable
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from planscope.analysis.findings.finding import Edit
from planscope.analysis.naming import in_words
from planscope.analysis.units import plural
from planscope.cli.arguments import (
    DataOption,
    MemoryLimitOption,
    MorselRowsOption,
    ScaleOption,
    TableOption,
    ThreadsOption,
    checked_query,
    rules_in,
    tables_given,
)
from planscope.cli.exits import QUERY_FAILED, fail, refusing_bad_input
from planscope.cli.outputs import show
from planscope.cli.progress import showing
from planscope.cli.recordings import RECORDINGS_HELP, run_given
from planscope.fixes import Fixes
from planscope.fixes.choosing import Offer, edited_texts, offers_for
from planscope.fixes.texts import write_edits
from planscope.fixes.verify import RUNS, Verdict, prove
from planscope.queries.job import Options, Progress
from planscope.queries.query_file import SUFFIXES, in_gallery
from planscope.queries.trials import Trials
from planscope.render.terminal.fixes import diff_text, offer_text, short_name
from plantext import printable


def fix(
    subjects: Annotated[
        list[str],
        typer.Argument(
            metavar="RECORDINGS|QUERY",
            help=f"{RECORDINGS_HELP} Or a query's file, which is run with and without each fix.",
        ),
    ],
    write: Annotated[
        bool, typer.Option("--write", help="Make the edits that keep the result, in your files.")
    ] = False,
    rule: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULE,...", help="Only the fixes of these rules, also if they change the result."
        ),
    ] = None,
    table: TableOption = None,
    data: DataOption = None,
    scale: ScaleOption = None,
    threads: ThreadsOption = None,
    morsel_rows: MorselRowsOption = None,
    memory_limit: MemoryLimitOption = None,
) -> None:
    rules = rules_in(rule or [], "--rule")
    queries = [each for each in subjects if in_gallery(each) or Path(each).suffix.lower() in SUFFIXES]
    settings = {"--threads": threads, "--morsel-rows": morsel_rows, "--memory-limit": memory_limit}
    settings |= {"--scale": scale, "--table": table or None, "--data": data}  # type: ignore[dict-item]
    with refusing_bad_input():
        if not queries:
            if given := [name for name, value in settings.items() if value is not None]:
                fail(f"{given[0]} is a setting for a run, and {printable(subjects[0])} holds recordings.")
            return _fix_recordings(subjects, rules, write=write)
        if len(subjects) > 1:
            fail(f"{printable(queries[0])} is a query. Name one query, or any number of recordings.")
        options = Options(
            threads=threads,
            morsel_rows=morsel_rows,
            memory_limit=memory_limit,
            scale=scale,
            tables=tables_given(table, data),
        )
        return _fix_query(queries[0], options, rules, write=write)


def _fix_recordings(subjects: list[str], rules: set[str], *, write: bool) -> None:
    recordings = [query.recording for query in run_given(subjects).queries]
    fixes = Fixes(recordings, from_disk=True)
    recordings.sort(key=lambda each: each.outcome.status == "ok")  # What ended the job comes first.
    findings = [finding for recording in recordings for finding in fixes.findings(recording)]
    places = {each.source.file for each in findings if each.source}
    if changed := [printable(short_name(name)) for name in fixes.changed_files if name in places]:
        have = "has" if len(changed) == 1 else "have"
        fail(f"{in_words(changed)} {have} changed since the recording. Record the job again.")
    offers = offers_for(findings, rules)
    edits = _report(offers, {}, rules, len(findings))
    if _finish(fixes.texts, edits, write=write):
        typer.echo(
            "To confirm it, record the job again with --digest, and compare with `planscope diff`.", err=True
        )


def _fix_query(query: str, options: Options, rules: set[str], *, write: bool) -> None:
    file = checked_query(query, options)
    if write and file.folder is None:
        fail(f"{printable(query)} is in the gallery, which --write does not change. Copy it to a file first.")
    if not file.is_sql and not _may_set_a_query(file.text):
        fail(
            f"{printable(query)} sets no `query`, and `fix` never runs a script. "
            f"Record it first: planscope record {printable(query)} -o runs, and then planscope fix runs"
        )
    with TemporaryDirectory(prefix="planscope-") as scratch, Trials(file, options, Path(scratch)) as trials:
        total = 1
        with showing(lambda: Progress(f"Running {file.name}", trials.finished / total)):
            if error := trials.run({}).error:
                fail(error, QUERY_FAILED)
            recording = trials.last_recording()
            if options.scale is not None and recording.tpch_scale is None:
                fail(f"--scale sizes the gallery's data, which {file.file} does not read.")
            fixes = Fixes(
                [recording], None if file.folder else {file.file: file.text}, from_disk=bool(file.folder)
            )
            findings = fixes.findings(recording)
            offers = offers_for(findings, rules)
            tried = [
                number for number, offer in enumerate(offers) if offer.status in ("chosen", "needs-rule")
            ]
            versions = [edited_texts(fixes.texts, offers[number].fix.edits) for number in tried]
            total += RUNS * (len(versions) + 1)
            verdicts = dict(zip(tried, prove(trials.run, versions) if versions else [], strict=True))
        edits = _report(offers, verdicts, rules, len(findings))
        chosen = [offer for offer in offers if offer.fix.edits and set(offer.fix.edits) <= set(edits)]
        if len(chosen) > 1 and not rules:
            [together] = prove(trials.run, [edited_texts(fixes.texts, edits)], runs=1)
            if not together.keeps_result:
                fail(
                    f"Each fix keeps the result, but not all together. {together.sentences[0]}", QUERY_FAILED
                )
            typer.echo(f"Together: {together.sentences[0]}\n", err=True)
    _finish(fixes.texts, edits, write=write)


def _may_set_a_query(text: str) -> bool:
    """A query's file leaves a frame named `query`, and a script collects or sinks its own."""
    try:
        symbols = symtable.symtable(text, "", "exec")
    except (SyntaxError, ValueError):
        return True  # Running it gives the error, with its line.
    own = [each for each in symbols.get_symbols() if each.get_name() == "query"]
    return any(each.is_assigned() or each.is_imported() for each in own)


def _report(
    offers: Sequence[Offer], verdicts: Mapping[int, Verdict], rules: set[str], findings: int
) -> list[Edit]:
    """Say what each fix does, and return the edits of those that are to be made."""
    if not offers:
        known = f"{plural(findings, 'finding')}, and no fix{' of that rule' if rules else ''} is known."
        typer.echo(f"{known} `planscope check` has advice." if findings else "No findings.", err=True)
    edits: list[Edit] = []
    for number, offer in enumerate(offers):
        remark = _why_left_out(offer, verdicts.get(number), is_named=bool(rules))
        show(offer_text(number + 1, offer, verdicts.get(number), remark), to_stderr=True)
        edits += offer.fix.edits if remark is None else []
    return edits


def _why_left_out(offer: Offer, verdict: Verdict | None, *, is_named: bool) -> str | None:
    naming = f"To make it anyway, add --rule {offer.findings[0].rule}."
    if offer.status == "overlaps":
        return "An earlier fix changes the same call. Make that one, and see whether this finding remains."
    if verdict and verdict.result == "failed":
        return "It did not run."
    if offer.status == "needs-rule":
        what = "the result" if offer.fix.effect == "differs" else "an order that the query relies on"
        return f"It may change {what}. {naming}"
    if verdict and not verdict.keeps_result and not is_named:
        return f"The runs did not show that it keeps the result. {naming}"
    return None


def _finish(texts: Mapping[str, str], edits: Sequence[Edit], *, write: bool) -> bool:
    """Print the diff, and write it if asked. Returns whether a file was changed."""
    after = edited_texts(texts, edits)
    for line, colour in diff_text(texts, after):
        typer.secho(line, fg=colour)
    if not after:
        if write:
            typer.echo("No file was changed.", err=True)
        return False
    names = in_words([printable(short_name(name)) for name in after])
    if write:
        write_edits(edits, dict(texts))
    typer.echo(f"\nChanged {names}." if write else f"\nTo change {names} in this way, add --write.", err=True)
    return write
