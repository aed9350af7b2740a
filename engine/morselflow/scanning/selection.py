"""The rows of a split that have passed the filters so far, and the columns that those filters decoded."""

from collections.abc import Callable, Iterable, Sequence

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.jit import Rows


class Selection:
    """A column is decoded when it is first needed, and only for the rows that are left by then."""

    def __init__(self, read_rows: Callable[[Sequence[str], Rows], Frame], height: int) -> None:
        self._read_rows = read_rows
        self._rows = buffers.every_row(height)
        self._decoded: dict[str, Array] = {}
        self._narrowings: dict[int, Rows] = {}
        """By how many rows there were before it, what each narrowing has kept of them."""

    @property
    def height(self) -> int:
        """How many rows are left."""
        return len(self._rows)

    def frame(self, names: Iterable[str]) -> Frame:
        """These columns, for the rows that are left."""
        names = list(names)
        if missing := [name for name in names if name not in self._decoded]:
            self._decoded |= self._read_rows(missing, self._rows).columns
        for name in names:
            if len(column := self._decoded[name]) > self.height:
                self._decoded[name] = buffers.take_rows(column, self._left_of(len(column)))
        return Frame({name: self._decoded[name] for name in names}, self.height)

    def keep(self, places: Rows) -> None:
        """Of the rows that are left, keep only those at these places."""
        if len(places) < self.height:
            is_first = not self._narrowings
            self._narrowings[self.height] = places
            self._rows = places if is_first else buffers.rows_at(self._rows, places)

    def _left_of(self, height: int) -> Rows:
        """The places of the rows that are left, among those that there were when they were this many."""
        places = self._narrowings[height]
        while len(places) > self.height:
            places = buffers.rows_at(places, self._narrowings[len(places)])
        self._narrowings[height] = places
        return places
