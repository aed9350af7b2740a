"""The red nodes: in-memory-map, in-memory-join and columnar-function.

Each collects all of its inputs and hands them to the in-memory executor. That happens inside the state
update, on one thread, so the time shows between two phases.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.expressions.blame import blame_of
from morselflow.nodes.base.blocking import BlockingNode, Collecting
from morselflow.nodes.base.stateful import State
from morselflow.nodes.buffers.collector import Collector
from morselflow.nodes.buffers.inbox import Inbox
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style
from morselflow.types import Schema

FallbackKind = Literal["in-memory-map", "in-memory-join", "columnar-function"]


class FallbackNode(BlockingNode):
    """Holds every row of every input, and then the whole result. It cannot spill.

    States: collecting, emitting, done.
    """

    style = Style.FALLBACK

    def __init__(
        self,
        kind: FallbackKind,
        input_schemas: Sequence[Schema],
        compute: Callable[[list[Frame]], Frame],
        causes: Sequence[str],
    ) -> None:
        super().__init__()
        self.name = kind
        self.reason = f"holds its whole input, because {', and '.join(causes)}"
        self._input_schemas, self._compute = input_schemas, compute
        self.state = Collecting(self, [Inbox(self) for _ in input_schemas], is_expensive=True)

    def end_collecting(self, collected: Sequence[Collector], execution: ExecutionState) -> State:
        inputs = list(map(self._as_one_frame, collected, self._input_schemas))
        with self.memory.working_with(sum(frame.nbytes for frame in inputs)):
            try:
                result = self._compute(inputs)
            except Exception as error:
                if len(inputs) == 1 and blame_of(error).frame is None:
                    blame_of(error).frame = inputs[0]
                raise
            return self.emitting(result, execution)

    def _as_one_frame(self, collector: Collector, schema: Schema) -> Frame:
        """A column at a time, so that only one is ever held both in pieces and whole."""
        frames = collector.take_all().drain() or [Frame.empty(schema)]
        height, nbytes = sum(frame.height for frame in frames), sum(frame.nbytes for frame in frames)
        pieces = {name: [frame[name] for frame in frames] for name in frames[0].columns}
        del frames
        with self.memory.working_with(nbytes):
            return Frame({name: self._as_one_column(pieces.pop(name)) for name in list(pieces)}, height)

    def _as_one_column(self, pieces: list[Array]) -> Array:
        with self.memory.working_with(sum(map(buffers.size_of, pieces)) if len(pieces) > 1 else 0):
            return buffers.concat(pieces)
