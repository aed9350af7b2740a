"""Following some rows of a source on through a query, to see at which operations they are still there.

Each picked row gets a number, which rides along beside the tags. All of it runs as one graph.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from planscope.data.frames import Frame, table_of
from planscope.data.places import mentions_of
from planscope.data.tracing.picking import among
from planscope.data.tracing.replay import looks_only_at_its_parts
from planscope.data.tracing.tag_tables import under_names
from planscope.data.tracing.tagging import TaggedQuery
from planscope.data.written import operations
from planscope.data.written.operations import Operation

Flags = NDArray[np.bool_]
"""One for each picked row."""


class Descent:
    """Where the picked rows of `start` get to. A row lives on in the pairs, items and groups made of it."""

    def __init__(self, query: TaggedQuery, start: Operation, chosen: Frame) -> None:
        self.query, self.start, self._engine = query, start, query.engine
        self.number = query.new_name()
        """The column that says which picked row a row comes from."""
        tags = query.taggings[start].tags
        self.picks = query.collect([chosen.select(tags).unique().sort(tags).with_row_index(self.number)])[0]
        self._starts = mentions_of(start, query.ordered)
        self.sides = _most_direct_paths(query, self._starts)
        """For each operation on the way, the inputs by which the rows come."""
        self.frames = {each: self._picked_in(each) for each in self._starts}
        """What has become of them at each operation that does not hide that."""
        self.hiding: list[Operation] = []
        for operation in self.sides if len(self.picks) else ():
            self._follow(operation)
        self.present = self._presence()

    def sides_followed(self, operation: Operation) -> list[int]:
        """Those of its inputs at which it is known what has become of the rows."""
        return [side for side in self.sides[operation] if operation.inputs[side] in self.frames]

    def arriving_at(self, operation: Operation) -> Flags:
        """The picked rows that are in any of its inputs."""
        inputs = [self.present[operation.inputs[side]] for side in self.sides_followed(operation)]
        return np.logical_or.reduce([np.zeros(len(self.picks), bool), *inputs])  # type: ignore[no-any-return]

    def losses(self) -> dict[Operation, Flags]:
        """For each operation: the picked rows that get there, and are found neither in nor after it."""
        later = {operation: flags.copy() for operation, flags in self.present.items()}
        later |= {operation: self.arriving_at(operation) for operation in self.hiding}
        for operation in reversed(self.sides):
            for side in self.sides_followed(operation) if operation in later else ():
                later[operation.inputs[side]] |= later[operation]
        lost = {each: self.arriving_at(each) & ~later[each] for each in self.sides if each in self.frames}
        return {operation: flags for operation, flags in lost.items() if flags.any()}

    def only(self, frame: Frame, flags: Flags) -> Frame:
        """The rows of one of the `frames` that come from these picked rows."""
        numbers = self._engine.DataFrame(
            {self.number: np.flatnonzero(flags)}, {self.number: self.picks.schema[self.number]}
        )
        return among(frame, numbers)

    def picked_rows(self, flags: Flags, most: int | None = None) -> Frame:
        """A DataFrame of these picked rows, as they are at the start."""
        rows = self.only(self.frames[self.start], flags).drop(
            self.number, *self.query.taggings[self.start].tags
        )
        return self.query.collect([rows.slice(0, most)])[0]

    def beside(self, frame: Frame, rows: Frame, names: Mapping[str, str]) -> Frame:
        """The frame's rows that have the tags of `rows`, with their numbers. `names` renames those tags."""
        tags = [self._engine.col(old).alias(new) for old, new in names.items()]
        numbered = rows.select(*tags, self.number).unique()
        if not names:
            return frame.join(numbered, how="cross")
        return frame.join(numbered, on=list(names.values()), nulls_equal=True)

    def _picked_in(self, start: Operation) -> Frame:
        tags = self.query.taggings[start].tags
        picks = under_names(self.picks, dict(zip(self.picks.columns, [self.number, *tags], strict=True)))
        return among(self.query.frames[start], picks, how="inner", on=tags)

    def _follow(self, operation: Operation) -> None:
        sides = self.sides_followed(operation)
        if not sides:
            return
        if self.query.taggings[operation].hides or _only_excludes(operation, sides[0]):
            self.hiding.append(operation)
            return
        frames = [self._through(operation, side, self.frames[operation.inputs[side]]) for side in sides]
        rows = self._engine.concat(frames, how="diagonal") if frames[1:] else frames[0]
        self.frames[operation] = self.query.shared(rows)

    def _through(self, operation: Operation, side: int, rows: Frame) -> Frame:
        query, tagging = self.query, self.query.taggings[operation]
        whole = query.frames[operation]
        if isinstance(operation, operations.Sort):
            return rows
        if side in tagging.carried:
            if not _works_on_a_part(operation):
                return self.beside(whole, rows, tagging.carried[side])
            frames = [
                query.frames[each].clear() if tagging.branch else query.frames[each]
                for each in operation.inputs
            ]
            frames[side] = rows
            return query.applied(operation, frames).filter(self._engine.col(self.number).is_not_null())
        if isinstance(operation, operations.Aggregate) and operation.has_windows:
            own = query.taggings[operation.inputs[0]].tags
            rows = self.beside(query.members(operation), rows, {tag: tag for tag in own})
            return self.beside(whole, rows, {tag: tag for tag in tagging.tags})
        [keys] = [link.keys for link in tagging.links if link.side == side]
        if keys and not looks_only_at_its_parts(operation):
            input = operation.inputs[side]
            own = query.taggings[input].tags
            rows = self.beside(query.frames[input].with_columns(**keys), rows, {tag: tag for tag in own})
        elif keys:
            rows = rows.with_columns(**keys)
        return self.beside(whole, rows, {name: name for name in keys})

    def _presence(self) -> dict[Operation, Flags]:
        asked = [each for each in self.frames if each not in self._starts and not _keeps_every_row(each)]
        queries = [self.frames[each].select(self.number).unique() for each in asked]
        answers = dict(zip(asked, self.query.collect(queries) if asked else [], strict=True))
        present = {each: np.ones(len(self.picks), bool) for each in self._starts}
        for operation in list(self.frames)[len(self._starts) :]:
            if operation in answers:
                present[operation] = np.zeros(len(self.picks), bool)
                present[operation][table_of(answers[operation]).column(0).to_numpy()] = True
            else:
                present[operation] = present[operation.inputs[0]]
        return present


def _only_excludes(operation: Operation, side: int) -> bool:
    return isinstance(operation, operations.Join) and operation.how == "anti" and side == 1


def _keeps_every_row(operation: Operation) -> bool:
    return isinstance(operation, operations.Project | operations.Sort)


def _works_on_a_part(operation: Operation) -> bool:
    """Whether it does the same to some rows of an input, however many others that input has."""
    if isinstance(operation, operations.Join) and (operation.validation or operation.how == "asof"):
        return False  # The rows are in no order here, and each is there once for each picked row behind it.
    chooses = isinstance(operation, operations.Slice | operations.Unique)
    return not chooses and looks_only_at_its_parts(operation)


def _most_direct_paths(query: TaggedQuery, starts: list[Operation]) -> dict[Operation, list[int]]:
    """The ways from the starts to the output with the fewest links.

    In `lf.join(lf.group_by(...).agg(...))`, a row that the query drops still counts in its group's total.
    That is not what is meant by its arriving.
    """
    links: dict[Operation, float] = dict.fromkeys(starts, 0)
    best: dict[Operation, list[int]] = {}
    for operation in query.ordered:
        carried = query.taggings[operation].carried
        costs = [
            links.get(each, math.inf)
            + (side not in carried)
            + _only_excludes(operation, side) * len(query.ordered)
            for side, each in enumerate(operation.inputs)
        ]
        if (least := min(costs, default=math.inf)) < math.inf:
            links[operation] = least
            best[operation] = [side for side, cost in enumerate(costs) if cost == least]
    on_the_way = {query.ordered[-1]}
    for operation in reversed(best):
        if operation in on_the_way:
            on_the_way.update(operation.inputs[side] for side in best[operation])
    return {operation: sides for operation, sides in best.items() if operation in on_the_way}
