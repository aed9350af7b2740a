"""Sentences on a recorded script: how it ended, what could not be recorded, and what to do next."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from planscope.analysis.jobs.comparison import matched_queries
from planscope.analysis.jobs.summary import examined
from planscope.analysis.units import plural, size
from planscope.capture.folders import ListedFile, listed_runs, loaded
from planscope.capture.polars.assembly import is_before_2
from planscope.capture.polars.entry import Entry
from planscope.capture.script.running import ScriptRun
from planscope.cli.outputs import for_a_shell
from planscope.recording.reading import RecordingError
from planscope.recording.runs import Run, run_before
from planscope.recording.sources import place_text
from plantext import listing, printable

_ERRORS_SHOWN = 5
_CALLS_SHOWN = 5


def remarks(run: ScriptRun, *, streaming: bool) -> Iterator[str]:
    session = run.session
    yield from _bytes_moved(run)
    if run.death:
        cut_short = [entry for entry in session.entries if entry.was_cut_short]
        places = ", ".join(printable(entry.place or "an unknown line") for entry in cut_short)
        yield f"{run.death} " + (f"It was in the query at {places}." if places else "No query was running.")
        for read in {entry.function for entry in cut_short if entry.is_a_read}:
            yield (
                f"{printable(str(read))} loads a whole table at once. Start from a scan_* function, and stay "
                "lazy until collect() or sink_*, so that the rows stream and the query can be recorded."
            )
    yield from _errors(session.entries)
    if unstreamed := sum(entry.streams is False and entry.is_a_query for entry in session.entries):
        remedy = 'Pass --streaming, and leave out any engine="in-memory".'
        if streaming or not is_before_2(session.version):
            remedy = 'Leave out any engine="in-memory".'
        yield (
            f"{plural(unstreamed, 'query')} ran on the in-memory engine of Polars {session.version}, "
            f"which has no phases to record. {remedy}"
        )
    if session.missed:
        yield f"{plural(session.missed, 'query')} ran with background=True, which Polars does not report on."
    if session.unaudited:
        calls = (f"{method}() at {Path(file).name}:{line}" for method, file, line in session.unaudited)
        yield (
            f"Not audited, since they are calls on a DataFrame: {printable(listing(calls, _CALLS_SHOWN))}. "
            "To audit them, begin with .lazy() or a scan, and end with .collect()."
        )


def _bytes_moved(run: ScriptRun) -> Iterator[str]:
    """Not every scan reports its bytes, and a query that ended early has only those of its last report."""
    saved = run.folder.saved.values()
    totals = {
        "scans read": sum(each.bytes_read for each in saved),
        "sinks wrote": sum(each.bytes_written for each in saved),
    }
    if parts := [f"{what} at least {size(total)}" for what, total in totals.items() if total]:
        yield f"The recorded {', and the '.join(parts)}."


def _errors(entries: Sequence[Entry]) -> list[str]:
    """Polars' traceback shows only the line that ran the query."""
    sentences = []
    for entry in entries:
        if (outcome := entry.trace.outcome) and outcome.source:
            cause = printable((outcome.message or "").partition("\n")[0], 200)
            query, call = printable(entry.place or "an unknown line"), printable(place_text(outcome.source))
            sentences.append(f"The query at {query} failed {call}: {cause}")
    return sentences[-_ERRORS_SHOWN:]


def closing_line(run: ScriptRun, output: Path) -> str | None:
    session, folder = run.session, run.folder
    if folder.saved:
        after = f", numbered after the {folder.earlier} from before" if folder.earlier else ""
        where = for_a_shell(output)
        audits = ", audits included" if any(each.is_audited for each in session.entries) else ""
        return (
            f"The script peaked at {size(session.peak or None)}{audits}. "
            f"{plural(len(folder.saved), 'recording')} in {where}{after}. "
            f"To step through: planscope ui {where}"
        )
    has_been_told = session.missed or any(each.was_cut_short or each.is_a_query for each in session.entries)
    return None if has_been_told else f"Nothing was recorded: {_why_nothing_ran(run)}"


def how_to_compare(run: ScriptRun, output: Path) -> str | None:
    """The `diff` command for this run and the one before, if the folder has one."""
    folder = run.folder
    if not (folder.earlier and folder.saved) or folder.errors:
        return None
    try:
        runs = listed_runs(output)
        earlier = run_before(runs, runs[-1])
        files = _files_to_compare(earlier, runs[-1]) if earlier else None
    except (OSError, RecordingError):
        return None
    arguments = " ".join(map(for_a_shell, files or [output]))
    return f"To compare with the run before: planscope diff {arguments}" if earlier else None


def _files_to_compare(earlier: Run[ListedFile], latest: Run[ListedFile]) -> tuple[Path, Path] | None:
    """Those of the job's only query, or of the one that was killed last time, if this run has it too."""
    if earlier.status != "killed" and (len(earlier.queries), len(latest.queries)) != (1, 1):
        return None
    for match in matched_queries(examined(loaded(earlier)), examined(loaded(latest))):
        for one, other in match.pairs:
            if one.status == "killed" or len(latest.queries) == 1:
                return one.file, other.file
    return None


def _why_nothing_ran(run: ScriptRun) -> str:
    if run.session.pid is None:
        return "that Python did not load the recorder. It must heed PYTHONPATH and import `site`."
    if run.code:
        hint = (
            "" if run.death else " If it needs the packages of another environment, pass that with --python."
        )
        return f"the script ended with code {run.code} before it ran a streaming query.{hint}"
    elsewhere = "Queries in the processes that a script starts are not seen: record their own script."
    if run.session.version is None:
        return (
            "the script ran no streaming query, and did not import Polars. If Polars is in another "
            f"environment, pass that with --python. {elsewhere}"
        )
    return (
        "the script ran no streaming query. read_* and a DataFrame's methods run at once, on the "
        "in-memory engine: start from scan_* or .lazy(), end with collect() or sink_*, and on Polars 1 pass "
        f"--streaming. {elsewhere}"
    )
