"""What `why` returns: the rows behind some rows of a result, step by step."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

import plantext
from planscope.data.frames import Frame
from planscope.data.places import AtAStep, Place, mentions_of, place_of, text_of
from planscope.data.tracing.backward import Ancestry
from planscope.data.tracing.picking import among
from planscope.data.tracing.replay import replayed, rows_of_table
from planscope.data.tracing.tag_tables import under_names, united
from planscope.data.tracing.totals import sides_added_up
from planscope.data.written import operations
from planscope.data.written.operations import Operation
from plantext import printable

_SIDES = ("left", "right")


class TracedStep(AtAStep):
    """One step of the query, and the traced rows as they leave it. They are read when first asked for."""

    def __init__(self, trace: "Trace", operation: Operation, parts: list[Operation]) -> None:
        """`parts` are all the operations of the step. `operation` is the last."""
        self._trace, self._operation, self._parts = trace, operation, parts
        self._ancestry = trace._ancestry
        self._tagging = self._ancestry.query.taggings[operation]
        self._wanted = self._ancestry.wanted[operation]
        self._place: Place = place_of(self._ancestry.query.written, operation)

    @property
    def name(self) -> str | None:
        """For a table that is read from files, the name of the first."""
        return self._operation.name if isinstance(self._operation, operations.Scan) else None

    @cached_property
    def count(self) -> int:
        """How many of its rows are in the trace."""
        wanted, engine = self._wanted, self._ancestry.query.engine
        if wanted is None or self._tagging.is_unique:
            return 0 if wanted is None else len(wanted)
        return int(self._collect(self.lazy().select(engine.len())).item())

    @cached_property
    def rows(self) -> Frame:
        """The traced rows, as a DataFrame of the query's engine."""
        return self._collect(self.lazy())

    def lazy(self) -> Frame:
        """The traced rows as a LazyFrame, for when they are too many to hold."""
        return self._trace._frames[self._operation].drop(self._tagging.tags)

    @property
    def is_a_table(self) -> bool:
        """Whether it reads files, or a table in memory."""
        return not self._operation.inputs

    @property
    def row_numbers(self) -> list[int] | None:
        """For a table: where the traced rows stand in it, counting from 0."""
        if not self.is_a_table:
            return None
        return [] if self._wanted is None else list(np.sort(self._wanted.to_series().to_numpy()).tolist())

    @property
    def has_repeats(self) -> bool:
        """Whether it is a join from which a traced row came out more than once."""
        return any(part in self._ancestry.repeats for part in self._parts)

    @property
    def inflates(self) -> bool:
        """Whether its repeats look like a mistake, and not like an ordinary join of one row to many."""
        for join in self._parts:
            if repeats := self._ancestry.repeats.get(join):
                is_rare = repeats.rows < repeats.out_of / 2
                if not self._trace._sides_added_up:
                    return is_rare
                added = self._trace._sides_added_up.get(join, set())
                return added == {repeats.side} or (is_rare and repeats.side in added)
        return False

    @property
    def stops_the_trace(self) -> bool:
        """Whether the rows behind this step's cannot be told. Its `notes` say why."""
        return any(self._is_a_stop(part) for part in self._parts)

    @property
    def notes(self) -> list[str]:
        """Sentences on what it did to the traced rows, where the counts do not show that."""
        return [printable(note) for part in self._parts for note in self._notes_on(part)]

    def repeated(self) -> "Trace | None":
        """For a join that repeated traced rows: the trace of the one that it repeated most."""
        for join in self._parts:
            if repeats := self._ancestry.repeats.get(join):
                pairs = among(self._ancestry.wanted[join].lazy(), repeats.worst)
                return Trace(Ancestry(self._ancestry.query, join, pairs))
        return None

    def __repr__(self) -> str:
        return "\n    ".join([f"{self._place}: {plantext.rows(self.count)}", *self.notes])

    def _collect(self, frame: Frame) -> Frame:
        return self._ancestry.query.collect([frame])[0]

    def _is_a_stop(self, operation: Operation) -> bool:
        hides = self._ancestry.query.taggings[operation].hides
        return operation in self._ancestry.unsteady or (
            hides and self._ancestry.wanted[operation] is not None
        )

    def _notes_on(self, operation: Operation) -> Iterator[str]:
        ancestry = self._ancestry
        if operation in ancestry.unsteady:
            yield "The trace stops here: this step's input gave other rows when it ran again."
        elif self._is_a_stop(operation):
            yield f"The trace stops here: {hiding(operation)} which rows of its input made these."
        if repeats := ancestry.repeats.get(operation):
            own, other = _SIDES[repeats.side], _SIDES[1 - repeats.side]
            yield (
                f"{repeats.rows:,} of {plantext.rows(repeats.out_of)} from the {own} met several rows on the "
                f"{other}, and came out more than once."
            )
        if ancestry.wanted[operation] is not None and ancestry.query.taggings[operation].carried:
            for window in ancestry.query.windows.get(operation, []):
                rows = "the other rows of their group" if window.keys else "every row of its input"
                yield f"{text_of(window.term)} also reads {rows}, so those are traced too."


class _TracedTable(TracedStep):
    """A table that the query names several times, with the rows that any of those gave."""

    def __init__(self, trace: "Trace", scans: list[Operation]) -> None:
        super().__init__(trace, scans[0], scans[:1])
        found = [tags for scan in scans if (tags := self._ancestry.wanted[scan]) is not None]
        numbers = [under_names(tags, {tags.columns[0]: self._tagging.tags[0]}) for tags in found]
        self._wanted = united(numbers) if numbers else None

    def lazy(self) -> Frame:
        """The traced rows as a LazyFrame, for when they are too many to hold."""
        if self._wanted is None:
            return super().lazy()
        return rows_of_table(self._operation, self._wanted).drop(self._tagging.tags)


def hiding(operation: Operation) -> str:
    """The start of a sentence on what an operation does not show."""
    if isinstance(operation, operations.Opaque):
        return f"{operation.name} works on whole frames, and hides"
    return "this step changes the number of rows within an expression, which hides"


class Trace:
    """The rows that made some rows of a result. Printing it gives their number at each step."""

    def __init__(self, ancestry: Ancestry) -> None:
        self._ancestry = ancestry
        parts: dict[object, list[Operation]] = {}
        for operation in ancestry.query.ordered:
            if operation in ancestry.wanted:
                # One SQL clause may name several tables, and each is listed.
                key = operation.step if operation.step and operation.inputs else operation
                parts[key] = [*parts.pop(key, []), operation]
        self.steps = [TracedStep(self, own[-1], own) for own in parts.values()]
        """Each step that the trace reached, after those that feed it. The last has the chosen rows."""
        scans = {step._operation: step for step in self.steps if step.is_a_table}
        tables = [own for scan in scans if (own := mentions_of(scan, list(scans)))[0] is scan]
        self.sources = [_TracedTable(self, own) if own[1:] else scans[own[0]] for own in tables]
        """For each table, the rows that it gave. One that gave none is listed too."""

    @property
    def rows(self) -> Frame:
        """The rows of the result that met the condition."""
        return self.steps[-1].rows

    @property
    def stops(self) -> list[TracedStep]:
        """The steps behind which the trace could not go on. If there are any, `sources` is incomplete."""
        return [step for step in self.steps if step.stops_the_trace]

    def heads(self, rows: int, steps: Sequence[TracedStep] | None = None) -> list[Frame]:
        """The first rows of each of the steps, by default of all. They are read in one pass."""
        chosen = self.steps if steps is None else steps
        return self._ancestry.query.collect([step.lazy().head(rows) for step in chosen])

    @cached_property
    def _sides_added_up(self) -> dict[Operation, set[int]]:
        return sides_added_up(self._ancestry.query.ordered)

    @cached_property
    def _frames(self) -> dict[Operation, Frame]:
        return replayed(self._ancestry)

    def __repr__(self) -> str:
        if not self.steps[-1].count:
            return "No row of the result meets the condition."
        return "\n".join(repr(step) for step in self.steps if step.count)
