"""is-first-distinct: whether each value is new. Rows stream through, but every value seen is remembered."""

import numpy as np

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.compute.grouping import group_rows
from morselflow.compute.join_table import JoinTable
from morselflow.expressions.tree import Expression
from morselflow.nodes.parts.columnwise import ColumnNode


class IsFirstDistinctNode(ColumnNode):
    name = "is-first-distinct"
    reason = "passes rows on at once, though it remembers each distinct value"

    def __init__(self, output: str, expression: Expression) -> None:
        super().__init__(output, expression)
        self._seen: list[tuple[Frame, JoinTable]] = []
        """A table cannot grow, so there are several, each over twice the size of the next."""

    def step(self, frame: Frame) -> list[Frame]:
        values = self.arguments(frame)
        _, rows = group_rows([values["0"]])
        for _, table in self._seen:
            rows = rows[~table.contains([values.take(rows)["0"]])]
        self._remember(values.take(rows))
        is_first = np.zeros(frame.height, np.bool_)
        is_first[rows] = True
        return [self.as_output(buffers.column_of(is_first, types.BOOLEAN))]

    def _remember(self, new: Frame) -> None:
        if new.height == 0:
            return
        while self._seen and self._seen[-1][0].height <= 2 * new.height:
            older, table = self._seen.pop()
            self.memory.add(-older.nbytes - table.nbytes)
            new = Frame.concat([older, new])
        table = JoinTable([new["0"]], nulls_equal=True)
        table.link(0, 1)
        self._seen.append((new, table))
        self.memory.add(new.nbytes + table.nbytes)

    def flush(self) -> list[Frame]:
        self._seen.clear()
        return []
