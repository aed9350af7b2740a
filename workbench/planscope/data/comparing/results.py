"""What is compared: a query, a frame or a result file, each brought to one form."""

import os
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

import morselflow
from morselflow.api.lazyframe import recipes_of
from morselflow.api.recipe import resolve
from morselflow.api.tables import scan_table
from morselflow.exceptions import PolarsError
from morselflow.io.formats import format_of
from morselflow.logical.plan import Sink
from planscope.data.frames import Frame, FrameError, is_lazy, table_of
from planscope.data.written.reading import as_written


class Result(NamedTuple):
    """Rows to compare, and what is known of where they came from."""

    table: pa.Table
    frame: Frame = None
    """The DataFrame that the rows came in, if any."""
    query: Frame = None
    """The LazyFrame that made them, which may fix their order."""
    has_types: bool = True
    """Text files have none. Theirs were guessed, so a difference in them is not the result's."""


def result_of(given: object, query: Frame = None) -> Result:
    """Run a LazyFrame, read a file, or take a frame as it is. `query` is the one that made such a frame."""
    if isinstance(given, Result):
        return given
    if isinstance(given, str | os.PathLike):
        return _read(Path(given))
    if is_lazy(given):
        query = without_sink(given)
        given = query.collect()
    elif not hasattr(given, "__arrow_c_stream__"):
        raise TypeError(f"a result is a LazyFrame, a DataFrame or a file's path, not {type(given).__name__}")
    return Result(table_of(given), given, query)


def without_sink(query: Frame) -> Frame:
    """The query itself or, if it ends in a sink, the rows that it would write."""
    if isinstance(query, morselflow.LazyFrame):
        has_sink = isinstance(resolve(recipes_of([query]))[0], Sink)
    else:
        has_sink = query.explain(optimized=False).startswith("SINK")
    if not has_sink:
        return query
    output, *others = as_written(query).outputs
    if others:
        raise FrameError("This frame holds several queries. Compare them one by one.")
    return output.frame


def _read(path: Path) -> Result:
    if path.suffix.lower() in (".py", ".sql"):
        raise FrameError(f"{path} is a query's file. Pass its LazyFrame, or use `planscope diff`.")
    files = path.rglob("*") if path.is_dir() else [path]
    has_types = any(format_of(file) in ("parquet", "ipc") for file in files)
    try:
        return Result(scan_table(path).collect().to_arrow(), has_types=has_types)
    except PolarsError as error:
        error.source = None  # It would be the line above.
        raise
