"""equi-join: a hash join, for inner, left, right and full joins.

sampling   Read both inputs until it is clear which is smaller. That one is the build side.
building   Collect the rest of the build side, and then make a hash table of it.
probing    Look up the other side's rows: first those that were sampled, then the rest as they come.
emitting   If the join keeps them, send the build rows that nothing matched.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.frame import Frame
from morselflow.compute.joining import Pairs, renamed, side_by_side, with_unmatched
from morselflow.expressions.program import Program
from morselflow.logical.join import LEFT, RIGHT, SIDE_NAMES, Join
from morselflow.nodes.parts.buffers import Inbox, Outbox
from morselflow.nodes.parts.build_side import build_table, concatenate
from morselflow.nodes.parts.repeated_keys import WatchedTable
from morselflow.nodes.parts.sampling import Sampler
from morselflow.nodes.parts.streaming import finish, forward, transform_lane
from morselflow.runtime.channel import Receiver, Sender
from morselflow.runtime.memory import SpillFrame
from morselflow.runtime.morsel import SourceToken
from morselflow.runtime.node import ComputeNode, Inputs, Outputs, Stage
from morselflow.runtime.ports import BLOCKED, DONE, READY, Ports
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style
from morselflow.types import Schema


class EquiJoinNode(ComputeNode):
    name = "equi-join"
    style = Style.MEMORY_INTENSIVE
    reason = "holds its build side in a hash table"
    stage = Stage.SAMPLING

    def __init__(self, join: Join, input_schemas: Sequence[Schema]) -> None:
        super().__init__()
        self._input_schemas = input_schemas
        self._join, self._options = join, join.options
        self._keys = [Program(keys) for keys in join.keys]
        self._inboxes = [Inbox(self.memory), Inbox(self.memory)]
        self._sampler = Sampler(self._inboxes, join.options.preferred_build_side(None))
        self._build, self._probe = RIGHT, LEFT
        self._replay = Outbox(self.memory)
        """The probe side's part of the sample."""
        self._table: WatchedTable | None = None
        self._payload: SpillFrame | None = None
        """The build side's columns, under their names in the result."""
        self._matched = np.zeros(0, np.bool_)
        self._unmatched: Outbox | None = None

    def is_memory_intensive_pipeline_blocker(self) -> bool:
        return self.stage in (Stage.SAMPLING, Stage.BUILDING)

    def update_state(self, recv: Ports, send: Ports, state: ExecutionState) -> None:
        if send[0] is DONE:
            self.stage = Stage.DONE
        if self.stage is Stage.SAMPLING:
            self._choose_build_side(recv, state)
        if self.stage is Stage.BUILDING and recv[self._build] is DONE:
            self.stage = Stage.PROBING
            state.spawn_subphase_task(self, self._build_table(state))
        if self.stage is Stage.PROBING and recv[self._probe] is DONE and not self._replay:
            self.stage = Stage.EMITTING if self._options.keeps_unmatched(self._build) else Stage.DONE
            if self.stage is Stage.EMITTING:
                state.spawn_subphase_task(self, self._find_unmatched(state))
        if self.stage is Stage.EMITTING and self._unmatched is not None and not self._unmatched:
            self.stage = Stage.DONE

        if self.stage is Stage.SAMPLING:
            recv[:], send[0] = self._sampler.demand(recv), BLOCKED
        elif self.stage is Stage.BUILDING:
            recv[self._build], send[0] = READY, BLOCKED
            recv[self._probe] = DONE if recv[self._probe] is DONE else BLOCKED
        elif self.stage is Stage.PROBING:
            supply, demand = recv[self._probe], send[0]
            recv[self._probe] = DONE if supply is DONE else demand
            send[0] = READY if self._replay else supply
        elif self.stage is Stage.EMITTING:
            send[0] = READY
        else:
            self._discard()
            finish(recv, send)

    def _choose_build_side(self, supply: Ports, state: ExecutionState) -> None:
        if (fixed := self._options.fixed_build_side) is not None:
            forced = self._options.build_side.startswith("force")
            choice: tuple[int, str] | None = (
                fixed,
                "build_side= says so" if forced else "the other must keep its order",
            )
        else:
            choice = self._sampler.choice(supply)
        if choice is not None:
            self._build, self._probe = choice[0], 1 - choice[0]
            self.facts.update({"build side": SIDE_NAMES[self._build], "chosen because": choice[1]})
            self._replay.fill(self._inboxes[self._probe].drain(), morsel_rows=None)
            self.stage = Stage.BUILDING

    async def _build_table(self, state: ExecutionState) -> None:
        if self.stage is not Stage.PROBING:  # A later update of the same fixpoint left nothing to probe.
            return
        rows = await self._build_rows(state)
        table = await build_table(self, rows, self._keys[self._build], self._options.nulls_equal, state)
        self._table = WatchedTable(self, table, rows.height, self._build)
        self._payload = SpillFrame(renamed(rows, self._join.outputs[self._build]))
        if self._options.keeps_unmatched(self._build):
            self._matched = np.zeros(rows.height, np.bool_)

    async def _build_rows(self, state: ExecutionState) -> Frame:
        frames = self._inboxes[self._build].drain() or [Frame.empty(self._input_schemas[self._build])]
        return await concatenate(self, frames, state)

    def spawn(self, inputs: Inputs, outputs: Outputs, state: ExecutionState) -> None:
        build_input, probe_input, output = inputs[self._build], inputs[self._probe], outputs[0]
        if self.stage is Stage.SAMPLING:
            self._sampler.spawn(self, inputs, state)
        elif build_input is not None:
            self._inboxes[self._build].spawn(self, build_input, state)
        elif output is not None and self.stage is Stage.PROBING:
            token = SourceToken()
            receivers = probe_input.parallel() if probe_input else None
            for lane, sender in enumerate(output.parallel()):
                live = receivers[lane : lane + 1] if receivers else []
                state.spawn_task(self, self._probe_lane(live, sender, token, state), sender, *live)
        elif output is not None:
            assert self._unmatched is not None
            self._unmatched.spawn(self, output, state)

    async def _probe_lane(
        self, live: list[Receiver], sender: Sender, token: SourceToken, state: ExecutionState
    ) -> None:
        def probe(frame: Frame) -> Iterator[Frame]:
            return self._probe_frame(frame, state.settings.morsel_rows)

        # While live morsels are on their way the replay cannot pause, or they would overtake it.
        while (morsel := self._replay.next_morsel(token)) is not None:
            if not await forward(morsel, probe(morsel.frame), sender) or (token.stop_requested and not live):
                return
        for receiver in live:
            await transform_lane(receiver, sender, probe, seq_offset=self._replay.next_seq)

    def _probe_frame(self, frame: Frame, morsel_rows: int) -> Iterator[Frame]:
        assert self._table is not None and self._payload is not None
        batches = self._table.matches(self._keys[self._probe].run(frame), morsel_rows)
        if self._options.keeps_unmatched(self._build):
            batches = self._marking(batches)
        is_outer = self._options.keeps_unmatched(self._probe)
        own, built = renamed(frame, self._join.outputs[self._probe]), self._payload.get()
        for probe_rows, build_rows in with_unmatched(batches, frame.height) if is_outer else batches:
            yield self._combined(own.take(probe_rows), built.take(build_rows, with_gaps=is_outer))

    def _marking(self, batches: Iterator[Pairs]) -> Iterator[Pairs]:
        for batch in batches:
            self._matched[batch[1]] = True
            yield batch

    async def _find_unmatched(self, state: ExecutionState) -> None:
        if self.stage is Stage.DONE:
            return
        if self._payload is None:
            built = renamed(await self._build_rows(state), self._join.outputs[self._build])
        else:
            built = self._payload.get().keep(buffers.rows_where(~self._matched))
        schema = self._join.schema
        padding = {
            name: buffers.nulls(built.height, schema[name]) for name in self._join.outputs[self._probe]
        }
        self._discard()
        self._unmatched = Outbox(self.memory)
        self._unmatched.fill(
            [self._combined(Frame(padding, built.height), built)], state.settings.morsel_rows
        )

    def _combined(self, probed: Frame, built: Frame) -> Frame:
        return side_by_side(probed, built) if self._probe == LEFT else side_by_side(built, probed)

    def _discard(self) -> None:
        self._table, self._payload, self._unmatched = None, None, None
        for inbox in self._inboxes:
            inbox.drain()
        self._replay.clear()
        self.memory.release_all()
