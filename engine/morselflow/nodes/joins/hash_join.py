"""The rows of an equi-join's result, from a table of build rows and one frame of probe rows at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.jit import FlagsOut
from morselflow.compute.joins.joining import Pairs, renamed, side_by_side, with_unmatched
from morselflow.expressions.program import Program
from morselflow.logical.join import LEFT, RIGHT, Join
from morselflow.types import Schema

_LEAST_CODED_ROWS = 256

Matcher = Callable[[list[Array], int], Iterator[Pairs]]
"""As `JoinTable.matches`."""


class Side(NamedTuple):
    """What a join needs to know of one of its inputs."""

    keys: Program
    outputs: Mapping[str, str]
    """For each column that it gives to the result: the name there, and the name here."""
    types: Schema
    """Those columns' types, by their names in the result."""
    keeps_unmatched: bool


def sides_of(join: Join) -> list[Side]:
    """The join's left side and its right."""
    return [
        Side(
            Program(join.keys[side]),
            join.outputs[side],
            {name: join.schema[name] for name in join.outputs[side]},
            join.options.keeps_unmatched(side),
        )
        for side in (LEFT, RIGHT)
    ]


def without_partner(sides: Sequence[Side], side: int, rows: Frame) -> Frame:
    """Rows of one input as rows of the result, with nulls for the other's columns."""
    padding = {name: buffers.nulls(rows.height, dtype) for name, dtype in sides[1 - side].types.items()}
    return _combined(side, renamed(rows, sides[side].outputs), Frame(padding, rows.height))


class HashJoin:
    """Holds the build rows and, if the join keeps unmatched ones, a flag for each that has found a match."""

    def __init__(self, sides: Sequence[Side], build: int, rows: Frame, matches: Matcher) -> None:
        self._sides, self._build, self._probe = sides, build, 1 - build
        self._rows, self._matches = rows, matches
        self._payload = renamed(rows, sides[build].outputs)
        self._coded_payload: Frame | None = None
        self._matched = np.zeros(rows.height, np.bool_) if sides[build].keeps_unmatched else None

    @cached_property
    def build_row_bytes(self) -> int:
        """What a build row adds to a row of the result, once its text is spelt out."""
        values = (
            each.dictionary if buffers.is_encoded(each) else each for each in self._payload.columns.values()
        )
        return sum(buffers.size_of(each) // max(len(each), 1) for each in values)

    def probe(self, frame: Frame, most_rows: int, matched: FlagsOut | None = None) -> Iterator[Frame]:
        """The result's rows for one frame of probe rows, in frames of at most `most_rows` rows.

        If the table has only some of the build rows, a probe row without a partner may yet find one. Then
        pass `matched`. The rows that found one are marked in it, and the others are left to the caller.
        """
        side = self._sides[self._probe]
        batches = self._marking(self._matches(side.keys.run(frame), most_rows), matched)
        is_outer = side.keeps_unmatched and matched is None
        own = renamed(frame, side.outputs)
        for probe_rows, build_rows in with_unmatched(batches, frame.height) if is_outer else batches:
            built = self._payload_for(len(build_rows)).take(build_rows, with_gaps=is_outer)
            each_once = np.array_equal(probe_rows, buffers.every_row(frame.height))
            yield _combined(self._probe, own if each_once else own.take(probe_rows), built)

    def _payload_for(self, rows: int) -> Frame:
        """Text that will be repeated many times over goes as a dictionary, and so is never copied."""
        payload = self._payload
        if rows < max(4 * payload.height, _LEAST_CODED_ROWS):
            return payload
        if self._coded_payload is None:
            coded = {name: buffers.encoded(column) for name, column in payload.columns.items()}
            self._coded_payload = Frame(coded, payload.height)
        return self._coded_payload

    def _marking(self, batches: Iterator[Pairs], probe_matched: FlagsOut | None) -> Iterator[Pairs]:
        for batch in batches:
            for flags, rows in zip((probe_matched, self._matched), batch, strict=True):
                if flags is not None:
                    flags[rows] = True
            yield batch

    def unmatched(self, most_rows: int) -> Iterator[Frame]:
        """If the join keeps them: the build rows that nothing matched."""
        if self._matched is None:
            return
        rows = buffers.rows_where(~self._matched)
        used = self._rows.select(self._sides[self._build].outputs.values())
        for start in range(0, len(rows), most_rows):
            yield without_partner(self._sides, self._build, used.take(rows[start : start + most_rows]))


def _combined(side: int, own: Frame, other: Frame) -> Frame:
    return side_by_side(own, other) if side == LEFT else side_by_side(other, own)
