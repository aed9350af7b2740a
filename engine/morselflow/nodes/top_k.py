"""top-k: the first k rows of a sort, found without keeping the others."""

from collections.abc import Sequence

from morselflow.compute.frame import Frame
from morselflow.compute.order.sorting import Direction, first_sorted_rows
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Expression
from morselflow.nodes.base.blocking import BlockingNode, Collecting
from morselflow.nodes.base.stateful import Done, State
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.partials import Partials
from morselflow.runtime.state import ExecutionState


class TopKNode(BlockingNode):
    """Holds the best k rows of each of a few morsels, and cuts those down to k from time to time.

    States: collecting, emitting, done.
    """

    name = "top-k"
    reason = "holds only the best k rows of a few morsels"

    def __init__(
        self, k: int, keys: Sequence[Expression], directions: Sequence[Direction], columns: Sequence[str]
    ) -> None:
        super().__init__()
        self._k = k
        self._keys = Program(keys)
        self._directions = directions
        self._columns = columns
        self.state = Collecting(self, [Partials(self, self._best, self._best, merge_at_rows=8 * k)])

    def _best(self, frame: Frame) -> Frame:
        return frame.take(first_sorted_rows(self._keys.run(frame), self._directions, self._k))

    def end_collecting(self, collected: Sequence[Collector], execution: ExecutionState) -> State:
        if not (candidates := collected[0].take_all().drain()):
            return Done()
        return self.emitting(self._best(Frame.concat(candidates)).select(self._columns), execution)
