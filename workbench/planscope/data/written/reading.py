"""Reading a frame of either engine as it was written."""

from collections.abc import Sequence
from typing import Any, cast

from morselflow.api.lazyframe import recipes_of
from planscope.capture.polars.in_process import is_polars
from planscope.capture.polars.steps.calls import TracedCall, WrittenCalls
from planscope.capture.tap.calls import Call
from planscope.capture.tap.steps import steps_of
from planscope.data.written.from_morselflow import read_morselflow
from planscope.data.written.operations import Frame, WrittenQuery


def as_written(query: Frame | Sequence[Frame]) -> WrittenQuery:
    """Of a LazyFrame, or of a list of them that run as one graph. It may open files, but runs no query.

    A faulty query raises its engine's error. A plan that Polars cannot write down raises `UnreadableError`.
    """
    frames: list[Any] = list(query) if isinstance(query, list | tuple) else [query]
    if not is_polars(frames):
        return read_morselflow(recipes_of(frames))
    from planscope.data.written.from_polars import read_polars  # It imports Polars.

    written = read_polars(frames)
    calls = WrittenCalls(cast(list[TracedCall], steps_of(Call(None, frames))))
    written.sources = {step.id: step.source for step in calls.steps}
    return written
