"""One query of a tapped process."""

from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from planscope.capture.polars.assembly import recording_of
from planscope.capture.polars.trace import Trace
from planscope.recording.auditing import AuditResult, add_audit
from planscope.recording.digests import Digest
from planscope.recording.model import Recording
from planscope.recording.packing import PackedRecording, unpacked


@dataclass(eq=False)
class Entry:
    """A query's raw output so far, and how it was started."""

    started_ns: int
    trace: Trace
    engine: str = "polars"
    thread: int | None = None
    streams: bool | None = None
    """None until it has been planned."""
    dot_file: Path | None = None
    """Where its plan is to be found, if no observer brings it."""
    reported: str | None = None
    """The latest recording, from an engine that makes its own."""
    peak_before: int = 0
    """The most resident memory since the last query ended."""
    was_cut_short: bool = False
    function: str | None = None
    """What the user called to start it."""
    is_eager: bool = False
    """Whether it is a call on a DataFrame, which has no plan."""
    is_sampled: bool = True
    """False if it was reported only afterwards, so that its memory is not known."""
    awaits_digests: bool = False
    digests: list[Digest] | None = None
    is_audited: bool = False
    awaits_audit: bool = False
    audit: dict[str, Any] | None = None
    """The fields of an `AuditResult`."""

    @property
    def place(self) -> str | None:
        """The file and line that ran it, as `job.py:17`."""
        call = self.trace.call
        return f"{PurePath(call.file).name}:{call.line}" if call else None

    @property
    def is_a_read(self) -> bool:
        """Whether a function such as `read_parquet` ran it."""
        return (self.function or "").startswith("read_")

    @property
    def is_a_query(self) -> bool:
        """False for `read_*` and the methods of a DataFrame, whose engine the user does not choose."""
        return not (self.is_eager or (self.function or "").startswith(("read_", "write_")))

    @property
    def is_over(self) -> bool:
        """Whether it has ended, in any way."""
        return self.trace.wall_ns is not None

    @property
    def is_settled(self) -> bool:
        """Whether it has ended, and nothing more is to come for its recording."""
        return self.is_over and not (self.awaits_digests or self.awaits_audit)

    @property
    def has_recording(self) -> bool:
        """A query that ended before it was planned has one, for its message, and any query for its audit."""
        return self.is_over if self.streams is None else self.streams or self.is_audited

    def frozen(self) -> "Entry":
        """A copy that another thread can read while this one grows."""
        trace = replace(self.trace, log=list(self.trace.log), memory=list(self.trace.memory))
        return replace(self, trace=trace)

    def forget_details(self) -> None:
        """Keep what a summary needs. A script may run a great many queries."""
        trace, self.reported, self.digests, self.audit = self.trace, None, None, None
        fullest = sorted(trace.memory, key=lambda sample: sample.rss or 0)[-1:]
        self.trace = Trace(
            call=trace.call, memory=trace.memory[:1] + fullest, wall_ns=trace.wall_ns, outcome=trace.outcome
        )

    def recording(self) -> Recording:
        """Its recording as it stands."""
        recording = self._of_the_run()
        if self.streams is False:
            recording.notes = ["It ran on the in-memory engine, so it has steps and an audit, but no plan."]
        if self.audit is not None:
            add_audit(recording, AuditResult.model_validate(self.audit))
        return recording

    def _of_the_run(self) -> Recording:
        if self.reported is None:
            recording = recording_of(self.trace)
            recording.engine.name = self.engine
            if self.engine != "polars":  # It has not reported yet, which does not mean that it is planning.
                recording.outcome.suspects = []
            return recording
        recording = unpacked(PackedRecording.model_validate_json(self.reported))
        if (outcome := self.trace.outcome) and recording.outcome.status == "incomplete":
            recording.outcome.status, recording.outcome.message = outcome.status, outcome.message
            recording.outcome.signal = outcome.signal
            recording.outcome.memory_allowed = outcome.memory_allowed
        if call := self.trace.call:
            recording.source = call.place
            if call.text and all(line.place != call.place for line in recording.code):
                recording.code.append(call)
        return recording
