"""Several recordings together: which of them make up one run of a job."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

from planscope.recording.jobs import Job, JobEnd
from planscope.recording.model import Recording, Status

_INTERRUPTED = 130
_WORST_FIRST: tuple[Status, ...] = ("killed", "cancelled", "error", "incomplete", "not-run", "ok")


class Query(Protocol):
    """What must be known of a recorded query to find its run."""

    @property
    def job(self) -> Job | None:
        """Its place in a script's run, if `planscope record` made it."""

    @property
    def status(self) -> Status:
        """How it ended."""


class SavedQuery(NamedTuple):
    """A recording, and the file that it was read from."""

    file: Path
    recording: Recording

    @property
    def job(self) -> Job | None:
        """Its place in a script's run, if `planscope record` made it."""
        return self.recording.job

    @property
    def status(self) -> Status:
        """How it ended."""
        return self.recording.outcome.status


Q = TypeVar("Q", bound=Query, covariant=True)


@dataclass(frozen=True)
class Run(Generic[Q]):
    """The queries of one run of a job, in their order. There is at least one."""

    queries: tuple[Q, ...]
    is_whole: bool = True
    """False for files that were named one by one. They need not be all that the job recorded."""

    @property
    def job(self) -> Job | None:
        """The first query's, which names the run and its script."""
        return self.queries[0].job

    @property
    def end(self) -> JobEnd | None:
        """None while the script runs, and if its end was not recorded."""
        return next((each.job.end for each in self.queries if each.job and each.job.end), None)

    @property
    def status(self) -> Status:
        """How the job ended. A script that caught a query's error and went on may still be `ok`."""
        worst, end = worst_status(self.queries), self.end
        if self.job is None or not self.is_whole:
            return worst
        if end is None:
            return "killed" if worst == "killed" else "incomplete"
        if end.message is not None:
            return "cancelled" if end.code == _INTERRUPTED else "killed"
        if end.code:
            return "error"
        is_all_there = end.queries <= len(self.queries) and all(
            q.status != "incomplete" for q in self.queries
        )
        return "ok" if is_all_there else "incomplete"


def worst_status(queries: Iterable[Query]) -> Status:
    """It is `ok` only if they all are."""
    return min((each.status for each in queries), key=_WORST_FIRST.index)


def most_telling(recordings: Sequence[Recording], most: int) -> list[int]:
    """The indexes of those that ended badly and then of the slowest, in the order in which they ran."""

    def interest(index: int) -> tuple[bool, int]:
        recording = recordings[index]
        return recording.outcome.status not in ("ok", "not-run"), recording.wall_ns or 0

    return sorted(sorted(range(len(recordings)), key=interest, reverse=True)[:most])


def runs_of(queries: Iterable[Q]) -> list[Run[Q]]:
    """Sort a folder's recordings, given in the order of their names, into runs. The latest run comes last.

    Recordings that name no run are taken for one, except that a killed query ends its run.
    """
    groups: dict[str | int, list[Q]] = {}
    kills = 0
    for query in queries:
        groups.setdefault(query.job.run if query.job else kills, []).append(query)
        kills += query.job is None and query.status == "killed"
    runs = [Run(tuple(group)) for group in groups.values()]
    return sorted(runs, key=lambda run: run.job.started if run.job else "")


def run_before(runs: list[Run[Q]], run: Run[Q]) -> Run[Q] | None:
    """The last earlier run of the same script or, if the script may have been renamed, the last of any."""
    earlier = runs[: next(index for index, each in enumerate(runs) if each is run)]
    alike = [each for each in earlier if each.job and run.job and each.job.script == run.job.script]
    return (alike or earlier)[-1] if earlier else None
