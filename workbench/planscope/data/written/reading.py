"""Reading a frame of either engine as it was written."""

from collections.abc import Sequence
from typing import Any, cast

from morselflow.api.lazyframe import recipes_of
from morselflow.traversal import post_order
from planscope.capture.polars.in_process import is_polars
from planscope.capture.polars.steps.calls import TracedCall, WrittenCalls
from planscope.capture.tap.calls import Call
from planscope.capture.tap.steps import steps_of
from planscope.data.frames import FrameError, engine_of, is_lazy
from planscope.data.written.from_morselflow import read_morselflow
from planscope.data.written.operations import Frame, Operation, WrittenQuery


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


def read_one(query: Frame, function: str) -> WrittenQuery:
    """The query as it was written, or an error if it is not one LazyFrame."""
    if not is_lazy(query):
        hint = ". Pass the frame as it was before `collect()`" if engine_of(query) else ""
        raise TypeError(f"{function} takes a LazyFrame, not a {type(query).__name__}{hint}")
    written = as_written(query)
    if len(written.outputs) > 1:
        raise FrameError(f"This frame holds several queries. Call {function} on one of them.")
    return written


def leading_to(output: Operation) -> list[Operation]:
    """The operation and all that it is made from, each after its inputs."""
    return list(post_order([output], lambda operation: operation.inputs))
