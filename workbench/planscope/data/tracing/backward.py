"""Walking from some rows of an operation back to the tables, to find the rows behind them at each step.

Only tags are kept. Going back through a join costs nothing, since a row has the tags of its parts. Each link
costs a query, which looks for the rows with the wanted keys.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planscope.data.frames import Frame
from planscope.data.tracing.picking import among
from planscope.data.tracing.tag_tables import counted, taken, under_names, united
from planscope.data.tracing.tagging import Link, TaggedQuery
from planscope.data.written import operations
from planscope.data.written.operations import Operation


class Repeats(NamedTuple):
    """The rows of one side of a join that came out more than once."""

    side: int
    rows: int
    out_of: int
    worst: Frame
    """The tags, as the join has them, of the one that came out most often."""


class Ancestry:
    """For each operation that was reached, a DataFrame of the `wanted` rows' tags, or None if it has none."""

    def __init__(self, query: TaggedQuery, start: Operation, rows: Frame) -> None:
        """`rows` is a LazyFrame with the tags of the rows of `start` that are to be followed."""
        self.query = query
        self.wanted: dict[Operation, Frame] = {}
        self.repeats: dict[Operation, Repeats] = {}
        self.unsteady: set[Operation] = set()
        """Those whose input did not give the same rows a second time."""
        self._demands = {start: [self._tags_of(start, rows)]}
        for operation in reversed(query.ordered):
            if operation in self._demands:
                self._visit(operation)

    def _tags_of(self, operation: Operation, rows: Frame, *, may_repeat: bool = False) -> Frame:
        tagging = self.query.taggings[operation]
        [tags] = self.query.collect([rows.select(tagging.tags)])
        return counted(tags)[0] if may_repeat or not tagging.is_unique else tags

    def _visit(self, operation: Operation) -> None:
        tagging = self.query.taggings[operation]
        demands = [tags for tags in self._demands.pop(operation) if len(tags)]
        wanted = self.wanted[operation] = united(demands) if demands[1:] else demands[0] if demands else None
        if wanted is not None and tagging.hides:
            return
        inputs = [self._demands.setdefault(input, []) for input in operation.inputs]
        if wanted is None:  # Its tables are listed all the same, with no rows.
            return
        for side, tags in self._carried(operation, wanted):
            inputs[side].append(tags)
        for link in tagging.links:
            inputs[link.side].append(found := self._linked(operation.inputs[link.side], link, wanted))
            if link.keys and not len(found):
                self.unsteady.add(operation)
        if isinstance(operation, operations.Aggregate) and operation.has_windows:
            members = among(self.query.members(operation), wanted)
            inputs[0].append(self._tags_of(operation.inputs[0], members, may_repeat=True))

    def _linked(self, input: Operation, link: Link, wanted: Frame) -> Frame:
        rows = self.query.frames[input]
        if link.keys:
            keys = under_names(wanted, {name: name for name in link.keys})
            rows = among(rows.with_columns(**link.keys), counted(keys, keeps_nulls=True)[0])
        return self._tags_of(input, rows)

    def _carried(self, operation: Operation, wanted: Frame) -> Iterator[tuple[int, Frame]]:
        tagging = self.query.taggings[operation]
        names = {
            side: {new: old for old, new in carried.items()} for side, carried in tagging.carried.items()
        }
        if tagging.branch:
            sides = wanted[tagging.branch].to_numpy()
            for side in np.unique(sides).tolist():
                yield side, under_names(taken(wanted, np.flatnonzero(sides == side)), names[side])
        elif len(names) == 2:
            yield from self._parts_of_pairs(operation, wanted, names)
        elif names:
            has_more = len(tagging.tags) > len(names[0])
            yield 0, counted(under_names(wanted, names[0]))[0] if has_more else wanted

    def _parts_of_pairs(
        self, join: Operation, wanted: Frame, names: dict[int, dict[str, str]]
    ) -> Iterator[tuple[int, Frame]]:
        repeats = []
        for side, own in names.items():
            parts, times = counted(under_names(wanted, {name: name for name in own}))
            if repeated := int((times > 1).sum()):
                repeats.append(Repeats(side, repeated, len(parts), taken(parts, np.array([times.argmax()]))))
            yield side, under_names(parts, own)
        # The rows of a lookup table are meant to be met many times. If the left side's repeat, the side with
        # the smaller share of such rows is the one that was not meant to.
        if repeats and repeats[0].side == 0 and isinstance(join, operations.Join) and any(join.keys):
            self.repeats[join] = min(repeats, key=lambda each: each.rows / each.out_of)
