"""The raw log, plan and metrics of one Polars query."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planscope.capture.polars.blame import files
from planscope.capture.polars.blame.sizes import FileSize
from planscope.capture.polars.log import Passage
from planscope.capture.polars.operators.context import FunctionCall, ListLength
from planscope.capture.polars.steps.calls import TracedCall
from planscope.recording.model import CodeLine, MemorySample, Outcome


@dataclass
class Trace:
    """Times are in nanoseconds from the query's start."""

    version: str | None = None
    call: CodeLine | None = None
    """The user's line that started it."""
    budget: str | None = None
    """The megabytes past which Polars was reported to spill, as they were given."""
    folder: str | None = None
    """The process's working directory, from which the plan's paths start."""
    file_sizes: dict[str, FileSize] | None = None
    """By their whole paths, if the query ran on another machine. No file is looked at then."""
    dot: bytes | None = None
    physical: bytes | None = None
    logical: bytes | None = None
    metrics: bytes | None = None
    calls: list[FunctionCall] = field(default_factory=list)
    lists: list[ListLength] = field(default_factory=list)
    types: dict[str, list[str]] = field(default_factory=dict)
    functions: list[dict[str, Any]] = field(default_factory=list)
    """The tap's measurements of the Python functions that Polars called."""
    written: dict[str, int] = field(default_factory=dict)
    """The bytes in the files that the query has written, by the path that its sink has."""
    steps: list[TracedCall] = field(default_factory=list)
    """The calls that built the query, as far as they were traced."""
    log: list[Passage] = field(default_factory=list)
    is_logged: bool = True
    """False if the log was not asked for, because it would have been too long."""
    memory: list[MemorySample] = field(default_factory=list)
    thinned_to_ns: int | None = None
    has_overlapped: bool = False
    """Whether another streaming query ran at the same time."""
    wall_ns: int | None = None
    outcome: Outcome | None = field(default_factory=lambda: Outcome(status="incomplete"))
    """None if the query has ended, and Polars reported no error."""

    def size_of(self, source: str, file_format: str | None) -> FileSize | None:
        """Of a file that the plan scans."""
        path = Path(self.folder or "") / source
        return (
            files.size_of(path, file_format)
            if self.file_sizes is None
            else self.file_sizes.get(path.as_posix())
        )
