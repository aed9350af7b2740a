"""Reading a frame of either engine as it was written."""

from collections.abc import Sequence

from morselflow.api.lazyframe import recipes_of
from planscope.data.written.from_morselflow import read_morselflow
from planscope.data.written.operations import Frame, WrittenQuery


def as_written(query: Frame | Sequence[Frame]) -> WrittenQuery:
    """Of a LazyFrame, or of a list of them that run as one graph. It may open files, but runs no query."""
    frames = list(query) if isinstance(query, list | tuple) else [query]
    return read_morselflow(recipes_of(frames))
