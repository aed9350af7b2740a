"""The file sinks and callback-sink: hand the rows to a writer, in order."""

from morselflow.compute.frame import frames_to_table
from morselflow.io.sinks import Target, Writer
from morselflow.runtime.channel import Receiver
from morselflow.runtime.node import ComputeNode, Inputs, Outputs, Stage
from morselflow.runtime.ports import DONE, READY, Ports
from morselflow.runtime.state import ExecutionState
from morselflow.types import Schema


class WriterSinkNode(ComputeNode):
    reason = "holds only the batch that it is about to write"
    stage = Stage.COLLECTING

    def __init__(self, target: Target, schema: Schema, *, maintain_order: bool) -> None:
        super().__init__()
        self.name = target.kind
        self._target, self._schema = target, schema
        self._maintain_order = maintain_order
        self._writer: Writer | None = None

    def update_state(self, recv: Ports, send: Ports, state: ExecutionState) -> None:
        if self._writer is None:  # Opening it first shows a bad path before any work is done.
            self._writer = self._target.open(self._schema)
        if self.stage is Stage.COLLECTING and (recv[0] is DONE or not self._writer.wants_more):
            self.stage = Stage.DONE
            state.spawn_subphase_task(self, self._finish(self._writer))
        recv[0] = DONE if self.stage is Stage.DONE else READY

    async def _finish(self, writer: Writer) -> None:
        writer.finish()
        self.memory.release_all()

    def spawn(self, inputs: Inputs, outputs: Outputs, state: ExecutionState) -> None:
        assert inputs[0] is not None and self._writer is not None
        receiver = inputs[0].serial(maintain_order=self._maintain_order)
        state.spawn_task(self, self._write(receiver, self._writer), receiver)

    async def _write(self, receiver: Receiver, writer: Writer) -> None:
        async for morsel in receiver:
            writer.write(frames_to_table([morsel.frame], self._schema))
            self.memory.add(writer.nbytes - self.memory.held)
            morsel.release()
            if not writer.wants_more:
                morsel.source_token.stop()
                return

    def commit(self) -> None:
        assert self._writer is not None
        self._writer.commit()

    def close(self) -> None:
        if self._writer is not None:
            self._writer.abandon()
