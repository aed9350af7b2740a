"""reverse: serve the morsels from last to first, each turned round."""

import numpy as np

from morselflow.nodes.parts.blocking import BlockingNode
from morselflow.nodes.parts.buffers import Inbox
from morselflow.runtime.node import Inputs
from morselflow.runtime.state import ExecutionState


class ReverseNode(BlockingNode):
    name = "reverse"
    reason = "is drawn unfilled, as in Polars, though it holds its whole input"

    def __init__(self) -> None:
        super().__init__()
        self._inbox = Inbox(self.memory)

    def spawn_collectors(self, inputs: Inputs, state: ExecutionState) -> None:
        assert inputs[0] is not None
        self._inbox.spawn(self, inputs[0], state)

    def make_result(self, state: ExecutionState) -> None:
        frames = self._inbox.drain()
        while frames:
            last = frames.pop()
            self.outbox.fill(
                [last.take(np.arange(last.height, dtype=np.uint32)[::-1].copy())], morsel_rows=None
            )

    def discard(self) -> None:
        self._inbox.drain()
