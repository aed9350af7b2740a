"""Findings that the user has accepted with a comment, `# planscope: ignore[rule]`."""

from collections.abc import Iterator

from planscope.analysis.findings.finding import Finding
from planscope.recording.model import Recording, Source
from planscope.recording.operators import Project, Scan


def is_ignored(finding: Finding, recording: Recording) -> bool:
    """Whether a comment that names its rule stands on a line of the call that it is about."""
    comments = [each for each in recording.ignores if finding.rule in each.rules]
    return any(
        _covers(source, comment.file, comment.line)
        or (
            source.caller is not None
            and (source.caller.file, source.caller.line) == (comment.file, comment.line)
        )
        for comment in comments
        for source in _calls_of(finding, recording)
    )


def _calls_of(finding: Finding, recording: Recording) -> Iterator[Source]:
    """One scan or projection may do the work of several calls, and the finding is about one of them."""
    if (own := finding.source) is None:
        return
    yield own
    for node in (node for node in recording.nodes if node.id == finding.node):
        is_one_call = not (own.inferred or isinstance(node.op, Project | Scan))
        for step in recording.steps:
            if (
                step.id in node.steps
                and step.source
                and (is_one_call or _covers(step.source, own.file, own.line))
            ):
                yield step.source


def _covers(source: Source, file: str, line: int) -> bool:
    return source.file == file and source.line <= line <= (source.end_line or source.line)
