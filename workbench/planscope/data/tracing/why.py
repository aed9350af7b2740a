"""`planscope.why`."""

from collections.abc import Sequence
from typing import Any

from planscope.data.frames import Frame, FrameError
from planscope.data.tracing.backward import Ancestry
from planscope.data.tracing.picking import meeting
from planscope.data.tracing.tagging import TaggedQuery
from planscope.data.tracing.trace import Trace
from planscope.data.tracing.windows import windows_of
from planscope.data.written.operations import Operation, WrittenQuery
from planscope.data.written.reading import leading_to, read_one
from plantext import did_you_mean


def why(query: Frame, condition: Any = None, *, columns: str | Sequence[str] | None = None) -> Trace:
    """Find the source rows that made the rows of a result which meet a condition, and those at each step.

    `query` is a LazyFrame of morselflow or Polars, and `condition` an expression of the same engine. With
    none, all rows are traced. The query runs again, in part several times, but no sink of it does.

    A window makes a value from other rows too, and those are then traced. With `columns`, that is so only
    for the windows which these columns of the result depend on.
    """
    written = read_one(query, "why")
    return trace_rows(
        written, written.outputs[0], condition, [columns] if isinstance(columns, str) else columns
    )


def trace_rows(
    written: WrittenQuery, output: Operation, condition: Any, columns: Sequence[str] | None
) -> Trace:
    """As `why`, for one output of a query that has been read."""
    for name in columns or ():
        if name not in output.schema:
            raise FrameError(f'The result has no column "{name}".{did_you_mean(name, output.schema)}')
    ordered = leading_to(output)
    query = TaggedQuery(written, ordered, windows_of(ordered, output.schema if columns is None else columns))
    chosen = meeting(written.engine, output, query.frames[output], condition)
    return Trace(Ancestry(query, output, chosen))
