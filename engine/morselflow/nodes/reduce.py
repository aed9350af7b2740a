"""reduce: aggregate a whole stream to one row."""

from collections.abc import Sequence

from morselflow.compute.frame import Frame
from morselflow.expressions.aggregation import Aggregation
from morselflow.nodes.base.blocking import BlockingNode, Collecting
from morselflow.nodes.base.stateful import State
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.partials import Partials
from morselflow.runtime.state import ExecutionState
from morselflow.types import Schema


class ReduceNode(BlockingNode):
    """Holds one row of partial results for each morsel, and merges those from time to time.

    States: collecting, emitting the one row, done.
    """

    name = "reduce"
    reason = "holds only the running state of each aggregate"

    def __init__(self, aggregation: Aggregation, input_schema: Schema) -> None:
        super().__init__()
        self._aggregation = aggregation
        self._input_schema = input_schema
        self.state = Collecting(
            self, [Partials(self, aggregation.partial, aggregation.merge, merge_at_rows=256)]
        )

    def end_collecting(self, collected: Sequence[Collector], execution: ExecutionState) -> State:
        aggregation = self._aggregation
        partials = collected[0].take_all().drain() or [aggregation.partial(Frame.empty(self._input_schema))]
        return self.emitting(aggregation.finish(aggregation.merge(Frame.concat(partials))), execution)
