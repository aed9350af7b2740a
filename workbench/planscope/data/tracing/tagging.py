"""A copy of a query in which every row has an identity: a few extra columns, called its *tags*.

A table's rows are tagged with their numbers. Tags ride along through filters, projections and sorts, and a
joined row has those of both its parts. Where many rows become one, as in a group-by, the tags end, and the
group's keys take their place. A *link* then says how to find the rows behind those keys.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import morselflow
from planscope.data.frames import Frame, FrameError, column_named
from planscope.data.tracing.windows import Window
from planscope.data.written import operations
from planscope.data.written.operations import Operation, WrittenQuery

MOST_TAGS = 2_000

Exprs = dict[str, Any]
"""An engine's expressions, by the tags that they make."""


class Link(NamedTuple):
    """A row also came from the rows of one input whose `keys` equal its tags. No keys match every row."""

    side: int
    keys: Exprs


@dataclass
class Tagging:
    """How one operation's rows get their tags. At least one tag of a row is not null."""

    tags: list[str] = field(default_factory=list)
    carried: dict[int, dict[str, str]] = field(default_factory=dict)
    """For each input whose tags come through: what each of them is called in the output."""
    before: dict[int, Exprs] = field(default_factory=dict)
    """Tags that are added to an input."""
    after: Exprs = field(default_factory=dict)
    """Tags that are added to the output."""
    links: list[Link] = field(default_factory=list)
    branch: str | None = None
    """In a union, the tag that has the number of a row's input."""
    is_unique: bool = True
    """False if rows that are alike may share their tags, as two equal rows from a function do."""
    hides: bool = False
    """Whether nothing is known of the rows that a row came from."""


class TaggedQuery:
    """The operations that lead to one output, each with its `taggings` and its tagged `frames`."""

    def __init__(
        self, written: WrittenQuery, ordered: Sequence[Operation], windows: Mapping[Operation, list[Window]]
    ) -> None:
        self.written, self.ordered, self.windows = written, ordered, windows
        self.engine = written.engine
        # The optimizer of Polars 1 panics at some filters above a subplan that several frames share.
        self._can_share = self.engine is morselflow or not self.engine.__version__.startswith("1.")
        self._prefix, self._numbers = "tag_", count()
        while any(name.startswith(self._prefix) for each in ordered for name in each.schema):
            self._prefix = f"_{self._prefix}"
        self.taggings: dict[Operation, Tagging] = {}
        self.frames: dict[Operation, Frame] = {}
        for operation in ordered:
            tagging = self.taggings[operation] = self._tagging(operation)
            if len(tagging.tags) > MOST_TAGS:
                raise FrameError(f"A row of this query has more than {MOST_TAGS:,} parts, too many to trace.")
            self.frames[operation] = self.applied(operation, [self.frames[each] for each in operation.inputs])

    def new_name(self) -> str:
        """Of a column that the query does not have."""
        return f"{self._prefix}{next(self._numbers)}"

    def shared(self, frame: Frame) -> Frame:
        """Without a cache, Polars would run what is below a step once more for each step above it."""
        return frame.cache() if self._can_share else frame

    def collect(self, frames: Sequence[Frame]) -> list[Frame]:
        """Run frames that are made from this query's, as one graph if the engine can."""
        if self._can_share:
            return self.written.collect(frames)
        return [self.written.collect([frame])[0] for frame in frames]

    def applied(self, operation: Operation, frames: Sequence[Frame]) -> Frame:
        """The operation on frames that stand for its tagged inputs."""
        tagging = self.taggings[operation]
        if not operation.inputs:
            return operation.frame.with_row_index(tagging.tags[0])
        inputs = [self.prepared(operation, side, frame) for side, frame in enumerate(frames)]
        if isinstance(operation, operations.Explode):
            return operation.numbering(inputs[0], tagging.tags[-1])
        frame = operation.apply(inputs)
        return frame.with_columns(**tagging.after) if tagging.after else frame

    def prepared(self, operation: Operation, side: int, frame: Frame) -> Frame:
        """One input, with its tags as the output is to have them."""
        tagging = self.taggings[operation]
        if side not in tagging.carried:
            return frame.drop(self.taggings[operation.inputs[side]].tags)
        if renames := {old: new for old, new in tagging.carried[side].items() if old != new}:
            frame = frame.rename(renames)
        return frame.with_columns(**tagging.before[side]) if tagging.before.get(side) else frame

    def members(self, operation: operations.Aggregate) -> Frame:
        """For windows of time, which keys cannot tell: a group's tags beside those of each of its rows."""
        [input], tagging = operation.inputs, self.taggings[operation]
        own = self.taggings[input].tags
        groups = operation.listing(self.frames[input], own).with_columns(**tagging.after)
        return groups.select(*tagging.tags, *own).explode(own, empty_as_null=False)

    def _tagging(self, operation: Operation) -> Tagging:
        match operation:
            case operations.Scan():
                return Tagging([self.new_name()])
            case operations.Project(keeps_rows=True) | operations.Filter():
                keys = [[key.expr for key in window.keys] for window in self.windows.get(operation, [])]
                return self._with_links(self._carrying(operation), 0, keys, keys)
            case operations.Project() if all(term.is_scalar for term in operation.columns.values()):
                return self._grouping({})
            case operations.Aggregate(has_windows=True):
                return self._by_value([name for name in operation.schema if name not in operation.aggregates])
            case operations.Aggregate():
                return self._grouping({name: term.expr for name, term in operation.keys.items()})
            case operations.Unique() if operation.keep != "none" and {*operation.subset} == {
                *operation.schema
            }:
                return self._grouping({name: column_named(self.engine, name) for name in operation.schema})
            case operations.Unique() | operations.Sort() | operations.Slice() | operations.Join(how="anti"):
                return self._carrying(operation)
            case operations.Join(how="semi"):
                left, right = ([key.expr for key in keys] for keys in operation.keys)
                return self._with_links(self._carrying(operation), 1, [left], [right])
            case operations.Join():
                return self._joining(operation)
            case operations.Union():
                return self._uniting(operation)
            case operations.Explode() | operations.Unpivot():
                return self._multiplying(operation)
        tagging = self._by_value(list(operation.schema))
        tagging.hides = True
        return tagging

    def _carrying(self, operation: Operation) -> Tagging:
        input = self.taggings[operation.inputs[0]]
        return Tagging(list(input.tags), {0: {tag: tag for tag in input.tags}}, is_unique=input.is_unique)

    def _with_links(
        self, tagging: Tagging, side: int, own_keys: list[list[Any]], their_keys: list[list[Any]]
    ) -> Tagging:
        """Each row keeps the values of `own_keys` as tags, by which `their_keys` find other rows."""
        for own, theirs in zip(own_keys, their_keys, strict=True):
            names = [self.new_name() for _ in own]
            tagging.tags += names
            tagging.before.setdefault(0, {}).update(zip(names, own, strict=True))
            tagging.links.append(Link(side, dict(zip(names, theirs, strict=True))))
        return tagging

    def _by_value(self, columns: Sequence[str]) -> Tagging:
        """A row's number would differ from run to run here, since no order is promised."""
        after = {self.new_name(): column_named(self.engine, name) for name in columns}
        after[self.new_name()] = self.engine.lit(True)
        return Tagging(list(after), after=after, is_unique=False)

    def _grouping(self, keys: Mapping[str, Any]) -> Tagging:
        tagging = self._by_value(list(keys))
        tagging.links, tagging.is_unique = (
            [Link(0, dict(zip(tagging.tags, keys.values(), strict=False)))],
            True,
        )
        return tagging

    def _joining(self, operation: Operation) -> Tagging:
        tagging, right = self._carrying(operation), self.taggings[operation.inputs[1]]
        taken = set(tagging.tags)  # A frame may be on both sides.
        tagging.carried[1] = {tag: self.new_name() if tag in taken else tag for tag in right.tags}
        tagging.tags += tagging.carried[1].values()
        tagging.is_unique &= right.is_unique
        return tagging

    def _uniting(self, operation: Operation) -> Tagging:
        """The inputs share their tags' columns, so that a union of a thousand files does not need as many."""
        branch = self.new_name()
        tagging = Tagging(branch=branch)
        shared: dict[tuple[str, int], str] = {}
        for side, input in enumerate(operation.inputs):
            schema, used = self.frames[input].collect_schema(), Counter[str]()
            tagging.carried[side] = {}
            for tag in self.taggings[input].tags:
                dtype = str(schema[tag])
                used[dtype] += 1
                tagging.carried[side][tag] = shared.setdefault((dtype, used[dtype]), self.new_name())
            tagging.before[side] = {branch: self.engine.lit(side, self.engine.Int32)}
            tagging.is_unique &= self.taggings[input].is_unique
        tagging.tags = [branch, *shared.values()]
        return tagging

    def _multiplying(self, operation: Operation) -> Tagging:
        """The rows that one row becomes are told apart by their item's number, or their column's name."""
        tagging, tag = self._carrying(operation), self.new_name()
        tagging.tags.append(tag)
        if isinstance(operation, operations.Unpivot):
            variable = next(name for name in operation.schema if name not in operation.index)
            tagging.after = {tag: column_named(self.engine, variable)}
        return tagging
