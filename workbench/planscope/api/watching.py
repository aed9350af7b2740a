"""`planscope.watch`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from planscope.api.recording import Recording, with_methods
from planscope.capture.watching import ProcessTap, tapping
from planscope.data.audit.in_a_job import audit_after_run
from planscope.render.html.notebook import notebook_frame
from planscope.render.summary import summary_of_several


class Seen:
    """What `planscope.watch` gives to its block. In a notebook, it draws its recordings."""

    def __init__(self, tap: ProcessTap) -> None:
        self._tap = tap
        self._since_ns = time.monotonic_ns()
        self._until_ns: int | None = None
        self._recordings: dict[int, Recording] = {}

    @property
    def recordings(self) -> list[Recording]:
        """Of the block's queries that have ended, in the order in which they started."""
        plain = self._tap.recordings(self._since_ns, self._until_ns)
        for recording in plain:
            if id(recording) not in self._recordings:
                self._recordings[id(recording)] = with_methods(recording)
        return [self._recordings[id(recording)] for recording in plain]

    def _repr_html_(self) -> str | None:
        recordings = self.recordings
        return notebook_frame(recordings) if recordings else None

    def __repr__(self) -> str:
        return summary_of_several(self.recordings)


@contextmanager
def watch(*, audit: bool = False) -> Iterator[Seen]:
    """Record each streaming query that runs in the block, on morselflow or on Polars, and on any thread.

    The block runs as it would have. Polars' nodes get the lines of the calls that were made inside it.
    With `audit`, extra queries follow each, and count its steps' rows and its joins' keys. They run no sink,
    but call Python functions again.
    """
    with tapping() as tap, tap.auditing(audit_after_run) if audit else nullcontext():
        seen = Seen(tap)
        try:
            yield seen
        finally:
            seen._until_ns = time.monotonic_ns()
