"""`planscope.record` and `planscope.load`."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from planscope.adapter.choosing import for_morselflow
from planscope.api.recording import Recording, errors_with_methods, with_methods
from planscope.capture import opening
from planscope.capture.morselflow.recorder import Queries, Recorder
from planscope.capture.polars.in_process import PolarsRecorder, is_polars
from planscope.capture.watching import is_auditing, shown_to_the_watch
from planscope.data.audit.entry import with_audit

if TYPE_CHECKING:
    import polars

    from planscope.api.engine import MorselflowEngine


def record(
    query: "Queries | polars.LazyFrame | Sequence[polars.LazyFrame]",
    *,
    keep_rows: int | None = None,
    audit: bool = False,
    engine: "Literal['morselflow'] | MorselflowEngine | None" = None,
) -> Recording:
    """Run a LazyFrame of morselflow or of Polars, or a list of them as one graph, and return what happened.

    The DataFrame, or the list of them, is the recording's `result`. If the query fails, its error is raised
    with the recording so far as `error.recording`. With `keep_rows`, which needs morselflow, the recording
    holds data: that many rows of each pipe and, for a small query, every movement of a morsel.

    With `audit`, extra queries then count each step's rows and each join's keys. They run no sink, but call
    Python functions again. `keep_rows` then also keeps that many sample keys, on either engine.

    Polars' frames run on Polars, unless `engine` is "morselflow" or a `MorselflowEngine`. The result is then
    still Polars' DataFrame. Their nodes get their own lines only if they were built inside `planscope.watch`.
    """
    frames: Any = query if engine is None else for_morselflow(query, engine)
    audit = audit or is_auditing()
    recorder = PolarsRecorder(keep_rows, is_audited=audit) if is_polars(frames) else Recorder(keep_rows)
    with errors_with_methods(), shown_to_the_watch() as recordings:
        run = partial(recorder.run, frames)
        recordings.append(with_audit(run, query, keep_rows=keep_rows) if audit else run())
    return with_methods(recordings[0])


def load(path: str | os.PathLike[str], *, log: str | os.PathLike[str] | None = None) -> Recording:
    """Read a file that `Recording.save` wrote, or one that `POLARS_VISUALIZE_PHYSICAL_PLAN` names.

    `log` is what the same run wrote to stderr under `POLARS_VERBOSE=1`. It adds the phases to such a plan.
    Raises RecordingError if a file's content is wrong, and OSError if it cannot be opened.
    """
    return with_methods(opening.load(path, log=log))
