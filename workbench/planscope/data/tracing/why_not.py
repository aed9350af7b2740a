"""`planscope.why_not`."""

from functools import cached_property
from pathlib import PurePath
from typing import Any

import plantext
from planscope.data.frames import Frame, FrameError, engine_of, is_lazy
from planscope.data.places import AtAStep, mentions_of, place_of
from planscope.data.tracing.forward import Descent, Flags
from planscope.data.tracing.picking import meeting
from planscope.data.tracing.reasons import reason_for
from planscope.data.tracing.tagging import TaggedQuery
from planscope.data.tracing.trace import hiding
from planscope.data.written import operations
from planscope.data.written.operations import Operation, WrittenQuery
from planscope.data.written.reading import as_written, leading_to, read_one
from plantext import listing, printable


class Loss(AtAStep):
    """The step at which some picked rows were dropped, and why."""

    def __init__(self, descent: Descent, operation: Operation, flags: Flags, reason: str) -> None:
        self._descent, self._operation, self._flags = descent, operation, flags
        self._place = place_of(descent.query.written, operation)
        self.reason = printable(reason)
        """The term that was false or the key that found no match, with the rows' values."""
        self.count, self.picked = int(flags.sum()), len(flags)
        """How many rows were lost here, out of how many."""
        self.is_certain = operation not in descent.hiding
        """False at a step that hides its rows. They got this far, and may well arrive."""
        self.others: list[Loss] = []
        """The later steps that dropped others of the picked rows."""

    @cached_property
    def rows(self) -> Frame:
        """The rows that were lost here, as they are in the frame that they were picked from."""
        return self._descent.picked_rows(self._flags)

    @property
    def fate(self) -> str:
        """What the step did, as in "dropped 2 of 6 rows"."""
        if not self.picked:
            return "has no such row"
        rows = "the row" if self.picked == 1 else f"{self.count:,} of {plantext.rows(self.picked)}"
        return f"{'dropped' if self.is_certain else 'got'} {rows}"

    def __repr__(self) -> str:
        return "\n".join(f"{loss._place} {loss.fate}: {loss.reason}" for loss in (self, *self.others))


def why_not(query: Frame, source: Frame | str, condition: Any = None) -> Loss | None:
    """Find the first step of a query that drops rows of a source which meet a condition. None if all arrive.

    `source` is a frame that the query was built from, or the name of a file that it reads. `condition` is an
    expression of the query's engine. A row arrives if a row of the result is made from it, as its group's is.
    The query runs again, but no sink of it does.
    """
    written = read_one(query, "why_not")
    descent = follow_rows(written, written.outputs[0], _operation_of(written, source), condition)
    losses = losses_of(descent)
    if not losses:
        return None
    losses[0].others = losses[1:]
    return losses[0]


def follow_rows(written: WrittenQuery, output: Operation, start: Operation, condition: Any) -> Descent:
    """Follow the rows of `start` that meet the condition."""
    query = TaggedQuery(written, leading_to(output), {})
    return Descent(query, start, meeting(written.engine, start, query.frames[start], condition))


def losses_of(descent: Descent) -> list[Loss]:
    """The steps that drop picked rows, in the query's order, and then those that hide any."""
    if not len(descent.picks):
        return [
            Loss(descent, descent.start, descent.present[descent.start], "No row here meets the condition.")
        ]
    found = [
        Loss(descent, at, flags, reason_for(descent, at, flags)) for at, flags in descent.losses().items()
    ]
    for operation in descent.hiding:
        if (flags := descent.arriving_at(operation)).any():
            found.append(Loss(descent, operation, flags, _why_hidden(operation)))
    return found


def _why_hidden(operation: Operation) -> str:
    if isinstance(operation, operations.Join):
        return "These rows only say which rows of the other side go. An anti join passes none of them on."
    return f"The trace stops here: {hiding(operation)} what becomes of a row."


def _operation_of(written: WrittenQuery, source: Frame | str) -> Operation:
    tables = [each for each in written.operations if isinstance(each, operations.Scan)]
    if isinstance(source, str):
        named = [
            each
            for each in tables
            if each.name and PurePath(source).name in (each.name, each.name.partition(".")[0])
        ]
        named = [each for each in named if mentions_of(each, named)[0] is each]
        if len(named) != 1:
            files = listing(dict.fromkeys(each.name for each in tables if each.name)) or "none"
            problem = (
                f"reads {source} {len(named)} times"
                if named
                else f"reads no {source}. Its files are: {files}"
            )
            raise FrameError(printable(f"The query {problem}. Pass the frame that it was built from."))
        return named[0]
    if engine_of(source) is not written.engine:
        raise TypeError(f"the source must be a {written.engine.__name__} frame that the query was built from")
    found = written.operation_of(source) if is_lazy(source) else None
    if found is None:  # Each call of `lazy()` makes another frame of the same table.
        [own] = as_written(source.lazy()).outputs
        found = next((each for each in tables if _is_same_table(each, own)), None)
    if found is None or found not in written.operations:
        raise FrameError("The query was not built from this frame. Pass the very one that went into it.")
    return found


def _is_same_table(scan: operations.Scan, other: Operation) -> bool:
    if not isinstance(other, operations.Scan) or scan.name or other.name or scan.schema != other.schema:
        return False
    ours, theirs = (getattr(each.native, "table", None) for each in (scan, other))
    return ours is not None and theirs is not None and (ours is theirs or bool(ours.equals(theirs)))
