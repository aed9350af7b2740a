"""A recording in a few lines of plain text, as a REPL prints it."""

from collections.abc import Sequence

from planscope.analysis.findings import findings_of
from planscope.analysis.units import duration, plural
from planscope.recording.model import Recording, phase_count
from planscope.recording.runs import most_telling
from planscope.recording.sources import place_text
from plantext import printable

MOST_QUERIES = 10
_MOST_FINDINGS = 3
_LONGEST_LINE = 200


def headline_of(recording: Recording) -> str:
    """Such as `job.py:7 on polars: ok in 1.20 s, 9 nodes, 3 phases`."""
    name = recording.name or (
        place_text(recording.source).removeprefix("at ") if recording.source else "a query"
    )
    took = "" if recording.wall_ns is None else f" in {duration(recording.wall_ns)}"
    parts = [f"{recording.outcome.status}{took}", plural(len(recording.nodes), "node")]
    if phases := phase_count(recording):
        parts.append(plural(phases, "phase"))
    return printable(f"{name} on {recording.engine.name}: {', '.join(parts)}", _LONGEST_LINE)


def summary_of(recording: Recording) -> str:
    """The headline, why the query ended if it did so badly, and the costliest findings."""
    findings = findings_of(recording)
    details = (recording.outcome.message or "").splitlines()[:1]
    for finding in findings[:_MOST_FINDINGS]:
        place = f" {place_text(finding.source)}" if finding.source else ""
        details.append(f"{finding.rule}{place}: {finding.title}")
    if more := len(findings[_MOST_FINDINGS:]):
        details.append(f"and {more} more in .findings")
    lines = (f"\n  {printable(detail, _LONGEST_LINE)}" for detail in details)
    return f"Recording of {headline_of(recording)}{''.join(lines)}"


def summary_of_several(recordings: Sequence[Recording]) -> str:
    """Of many, those that ended badly and the slowest."""
    if not recordings:
        return (
            "No streaming query was recorded. Start from scan_* or .lazy(), and end with collect() or "
            'sink_*. On Polars 1, write collect(engine="streaming").'
        )
    lines = [summary_of(recordings[index]) for index in most_telling(recordings, MOST_QUERIES)]
    if more := len(recordings) - len(lines):
        lines.append(f"and {more} more in .recordings")
    return "\n".join(lines)
