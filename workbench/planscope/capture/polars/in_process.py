"""Recording a Polars query in this process. Polars is imported already, since the query is its own."""

import os
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from morselflow.exceptions import ConfigError
from planscope.capture.gauge import ResidentGauge
from planscope.capture.morselflow.recorder import Recorder
from planscope.capture.morselflow.row_sampling import check_keep_rows
from planscope.capture.polars.assembly import recording_of
from planscope.capture.polars.listener import Listener
from planscope.capture.polars.steps.calls import without_the_runner
from planscope.capture.polars.trace import Trace
from planscope.capture.tap.digests.outcomes import digests_of
from planscope.capture.tap.hooks import attach
from planscope.recording.digests import Digest
from planscope.recording.model import Engine, Outcome, Recording, Side

TAP_LOCK = threading.RLock()
"""The tap changes the whole process, so recordings take turns."""


def is_polars(query: object) -> bool:
    """Whether this is one of Polars' LazyFrames, or a list of them."""
    frames = query if isinstance(query, list | tuple) and query else [query]
    lazy_frame = getattr(sys.modules.get("polars"), "LazyFrame", ())
    return all(isinstance(frame, lazy_frame) for frame in frames)


def polars_plan(query: Any) -> Recording:
    """The plan alone, as Polars shows it without running."""
    polars = sys.modules["polars"]
    frame = polars.collect_all(query, lazy=True) if isinstance(query, list | tuple) else query
    dot = frame.show_graph(engine="streaming", plan_stage="physical", raw_output=True)
    recording = recording_of(Trace(polars.__version__, dot=dot.encode(), outcome=Outcome(status="not-run")))
    recording.notes.append("Without a run, Polars shows neither the sink nor the names of the files.")
    return recording


class PolarsRecorder(Recorder):
    """Runs the query on Polars' streaming engine, which cannot be cancelled from another thread."""

    def __init__(
        self, keep_rows: int | None = None, *, notes_the_call: bool = True, is_audited: bool = False
    ) -> None:
        """Without `notes_the_call`, the line that calls `run` is taken not to be the user's."""
        if keep_rows is not None and is_audited:  # It is then for the audit's sample keys.
            check_keep_rows(keep_rows)
        elif keep_rows is not None:
            raise ConfigError(
                "keep_rows needs morselflow: Polars does not show the rows in its pipes. "
                'To run a Polars frame on morselflow, pass engine="morselflow".'
            )
        super().__init__()
        self._notes_the_call = notes_the_call
        self._listener: Listener | None = None
        self._thread: int | None = None

    def run(self, query: Any, build_sides: Mapping[str, Side] = {}) -> Recording:
        """Collect the query. An error that it raises has the recording as its `recording`."""
        if build_sides:
            raise ConfigError("A build side can be forced only on morselflow.")
        try:
            result = self._collect(query)
        except BaseException as error:  # Polars' panics are not Exceptions.
            recording = self.snapshot()
            if recording.outcome.status != "error":
                recording.outcome.status = "cancelled" if isinstance(error, KeyboardInterrupt) else "error"
                recording.outcome.message = str(error) or type(error).__name__
            error.recording = recording  # type: ignore[attr-defined]
            raise
        recording = self.snapshot()
        recording._result = result
        return recording

    def snapshot(self) -> Recording:
        """The recording so far. Another thread may ask for it."""
        if self._listener:
            for entry in self._listener.session.entries:
                if entry.thread == self._thread:
                    so_far = self._listener.frozen(entry)
                    if not self._notes_the_call:
                        so_far.trace.call = None
                        so_far.trace.steps = without_the_runner(so_far.trace.steps)
                    return so_far.recording()
        return Recording(
            engine=Engine(name="polars"), outcome=Outcome(status="incomplete"), nodes=[], pipes=[]
        )

    def digests(self, query: Any, results: Sequence[Any]) -> list[Digest]:
        """A sink is known as one only if it was made under `note_sinks`."""
        frames = query if isinstance(query, list | tuple) else [query]
        return [Digest.model_validate(each) for each in digests_of(frames, results)]

    def _collect(self, query: Any) -> Any:
        polars = sys.modules["polars"]
        self._thread = threading.get_ident()
        with TAP_LOCK, closing(ResidentGauge(os.getpid())) as gauge:
            listener = self._listener = Listener(lambda _: gauge.read())
            try:
                # Other threads' queries are watched too. They write to the same log, which must be known.
                with attach(listener.sender, listener.dot_file):
                    if isinstance(query, list | tuple):
                        return polars.collect_all(query, engine="streaming")
                    return query.collect(engine="streaming")
            finally:
                listener.stop(Outcome(status="cancelled", message="The query was interrupted."))
