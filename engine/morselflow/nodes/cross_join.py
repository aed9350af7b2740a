"""cross-join: pair every row of one input with every row of the other."""

from collections.abc import Iterator

from morselflow.compute.frame import Frame
from morselflow.compute.joining import every_pair, renamed, side_by_side
from morselflow.logical.join import LEFT, RIGHT, Join
from morselflow.nodes.parts.buffers import Inbox
from morselflow.nodes.parts.build_side import concatenate
from morselflow.nodes.parts.two_step_join import TwoStepJoin
from morselflow.runtime.memory import SpillFrame
from morselflow.runtime.pipe import RecvPort
from morselflow.runtime.state import ExecutionState


class CrossJoinNode(TwoStepJoin):
    name = "cross-join"
    reason = "holds its build side"

    def __init__(self, join: Join) -> None:
        side = join.options.fixed_build_side
        super().__init__(build_port=join.options.preferred_build_side(RIGHT) if side is None else side)
        self._join = join
        self._inbox = Inbox(self.memory)
        self._built: SpillFrame | None = None

    def spawn_collectors(self, port: RecvPort, state: ExecutionState) -> None:
        self._inbox.spawn(self, port, state)

    async def build(self, state: ExecutionState) -> None:
        frames = self._inbox.drain() or [Frame.empty(self._join.inputs[self.build_port].schema)]
        self._built = self.memory.hold(await concatenate(self, frames, state))

    def probe(self, frame: Frame, morsel_rows: int) -> Iterator[Frame]:
        assert self._built is not None
        probed = renamed(frame, self._join.outputs[self.probe_port])
        built = renamed(self._built.get(), self._join.outputs[self.build_port])
        for probe_rows, build_rows in every_pair(probed.height, built.height, morsel_rows):
            sides = probed.take(probe_rows), built.take(build_rows)
            yield side_by_side(*(sides if self.probe_port == LEFT else reversed(sides)))

    def discard(self) -> None:
        self._inbox.drain()
        self._built = None
