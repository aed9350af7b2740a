"""A query's place in the run of a script. Times here count from the start of the script."""

from pydantic import Field

from planscope.recording.part import Part
from planscope.recording.sources import Source
from planscope.recording.urls import UserText


class UnrecordedCall(Part):
    """Work that has no plan to record, such as a slow `read_csv` or a method of a DataFrame."""

    function: UserText | None = None
    source: Source | None = None
    is_query: bool = False
    """Whether it is a lazy query that ran on the in-memory engine."""
    start_ns: int
    wall_ns: int
    peak_rss: int | None = None


class JobEnd(Part):
    """How the script ended."""

    code: int
    """As a shell reports it: 128 and the number for a signal."""
    message: UserText | None = None
    """Why it ended, unless it exited by itself."""
    wall_ns: int
    peak_rss: int | None = None
    queries: int
    """How many recordings it made."""
    unrecorded: list[UnrecordedCall] = Field(default_factory=list)


class RecorderProcess(Part):
    """The `planscope record` that writes a run. While it lives, the run is going on."""

    pid: int
    started: float
    """In seconds since 1970."""


class Job(Part):
    """The run of a script that a query was part of."""

    run: str
    """Equal for the recordings of one run, and for no others."""
    script: UserText
    """The name of its file or module. Its arguments are not kept."""
    started: str
    """In ISO 8601, with the time zone."""
    recorder: RecorderProcess | None = None
    start_ns: int
    """When the query began."""
    peak_rss_before: int | None = None
    """The most resident memory between the query before and this one."""
    end: JobEnd | None = None
    """Only the run's last recording has it, once the script has ended."""
