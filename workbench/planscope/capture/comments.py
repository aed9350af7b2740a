"""Finding the comments with which a user accepts a finding: `# planscope: ignore[rule]`, or `--` in SQL."""

import re

from planscope.capture import job_code
from planscope.recording.model import Recording
from planscope.recording.sources import Ignore

_IGNORE = re.compile(r"(?:#|--)\s*planscope:\s*ignore\b\s*(?:\[([^\]]*)\])?", re.IGNORECASE)


def ignores_in(recording: Recording) -> list[Ignore]:
    """Those on the lines of its calls. They are kept in the recording, whose reader opens no other file."""
    sources = [recording.source, *(step.source for step in recording.steps)]
    sources += [node.source for node in recording.nodes]
    lines: set[tuple[str, int]] = set()
    for source in filter(None, sources):
        lines.update((source.file, line) for line in range(source.line, (source.end_line or source.line) + 1))
        if source.caller:
            lines.add((source.caller.file, source.caller.line))
    return [
        Ignore(file=file, line=line, rules=re.findall(r"[\w-]+", (found[1] or "").lower()))
        for file, line in sorted(lines)
        for found in _IGNORE.finditer(job_code.line_of(file, line))
    ]
