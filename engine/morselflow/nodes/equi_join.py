"""equi-join: a hash join, for inner, left, right and full joins."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from morselflow.logical.join import LEFT, Join
from morselflow.nodes.base.stateful import Done, Emitting, HeavyTransition, MakingResult, State, StatefulNode
from morselflow.nodes.base.streaming import forward
from morselflow.nodes.buffers.inbox import Inbox
from morselflow.nodes.buffers.merger import Merger
from morselflow.nodes.buffers.outbox import Outbox, Stream
from morselflow.nodes.buffers.spillable import SpillableBuffer, concatenate
from morselflow.nodes.joins.build_side import KeyFilters, build_table, empty_filters, fill_filters
from morselflow.nodes.joins.hash_join import HashJoin, sides_of
from morselflow.nodes.joins.repeated_keys import WatchedTable
from morselflow.nodes.joins.sampling import BuildChoice, Sampler
from morselflow.nodes.spilling.partitioned_join import PartitionedJoin
from morselflow.nodes.spilling.second_pass import CollectingProbeSide
from morselflow.runtime.channel import Receiver, Sender
from morselflow.runtime.morsel import Morsel, SourceToken
from morselflow.runtime.node import Inputs, Outputs, Stage
from morselflow.runtime.ports import BLOCKED, DONE, READY, Ports
from morselflow.runtime.state import ExecutionState
from morselflow.style import Style
from morselflow.types import Schema


class EquiJoinNode(StatefulNode):
    """Holds a sample of both inputs, and then all the rows of one, the build side, in a hash table.

    States:
    sampling   Read both inputs until it is clear which is smaller. That one is the build side.
    building   Collect the rest of the build side, and then make a hash table of it.
    probing    Look up the other side's rows: first those that were sampled, then the rest as they come.
    emitting   If the join keeps them, send the build rows that nothing matched.
    done

    If the table would not fit the memory limit, building leads to the states in `spilling/second_pass.py`.
    """

    name = "equi-join"
    style = Style.MEMORY_INTENSIVE
    reason = "holds its build side in a hash table"
    can_spill = True

    def __init__(self, join: Join, input_schemas: Sequence[Schema], filters: KeyFilters) -> None:
        super().__init__()
        self.join, self._sides = join, sides_of(join)
        self._input_schemas, self._filters = input_schemas, filters
        self.state = Sampling(self)

    async def make_table(self, build: int, collected: SpillableBuffer, execution: ExecutionState) -> HashJoin:
        """Put the whole build side in a hash table, and tell the other side's scans which keys it has."""
        rows = await concatenate(self, collected, self._input_schemas[build], execution)
        keys = self._sides[build].keys.run(rows)
        table = await build_table(self, keys, self.join.options.nulls_equal, execution)
        fill_filters(self, self._filters, build, keys, table)
        watched = WatchedTable(self, table, rows.height, build)
        return HashJoin(self._sides, build, rows, watched.matches)

    def drop_data(self) -> None:
        empty_filters(self._filters)
        super().drop_data()


class Sampling(State):
    """Holds the first rows of both inputs. The output is Blocked."""

    stage = Stage.SAMPLING
    is_expensive_blocker = True

    def __init__(self, node: EquiJoinNode) -> None:
        self._node = node
        self._inboxes = [Inbox(node), Inbox(node)]
        self._sampler = Sampler(self._inboxes, node.join.options.preferred_build_side(None))

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        if (choice := self._choice(recv)) is None:
            return self
        report = self._node.report
        report.build_side, report.build_side_reason = choice
        return Building(self._node, choice.side, self._inboxes[choice.side], self._inboxes[1 - choice.side])

    def _choice(self, recv: Ports) -> BuildChoice | None:
        options = self._node.join.options
        if (fixed := options.fixed_build_side) is None:
            return self._sampler.choice(recv)
        return BuildChoice(
            fixed, "build_side= says so" if options.is_forced else "the other must keep its order"
        )

    def set_ports(self, recv: Ports, send: Ports) -> None:
        recv[:] = self._sampler.demand(recv)
        send[0] = BLOCKED

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        self._sampler.spawn(self._node, inputs, execution)

    def discard(self) -> None:
        for inbox in self._inboxes:
            inbox.clear()


class Building(State):
    """Holds the build side so far, and the probe side's sample. Only the build input is Ready."""

    stage = Stage.BUILDING
    is_expensive_blocker = True

    def __init__(self, node: EquiJoinNode, build: int, inbox: Inbox, sample: Inbox) -> None:
        self._node, self._build, self._probe = node, build, 1 - build
        self._inbox, self._sample = inbox, sample

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        if recv[self._build] is not DONE:
            return self
        node, rows = self._node, self._inbox.take_all()
        if execution.memory.admits(node.memory, rows.nbytes, rows.rows):
            replay = Outbox(node.memory)
            replay.take_over(self._sample.take_all())
            return MakingTable(node, self._build, rows, replay)
        work = partial(_join_by_partition, node, self._build)
        return CollectingProbeSide(node, rows, self._probe, self._sample, work)

    def set_ports(self, recv: Ports, send: Ports) -> None:
        recv[self._build] = READY
        recv[self._probe] = DONE if recv[self._probe] is DONE else BLOCKED
        send[0] = BLOCKED

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        port = inputs[self._build]
        assert port is not None
        self._inbox.spawn(port, execution)

    def discard(self) -> None:
        self._inbox.clear()
        self._sample.clear()


class MakingTable(HeavyTransition):
    """Holds the whole build side while its hash table is made, and the probe side's sample."""

    stage = Stage.PROBING

    def __init__(self, node: EquiJoinNode, build: int, rows: SpillableBuffer, replay: Outbox) -> None:
        self._node, self._build, self._probe = node, build, 1 - build
        self._rows, self._replay = rows, replay

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        if recv[self._probe] is not DONE or self._replay:
            return self
        # The probe side has no rows at all, so no build row has a match.
        if self._node.join.options.keeps_unmatched(self._build):
            return MakingResult(self._node, [self._rows], self._all_unmatched)
        return Done()

    async def _all_unmatched(self, rows: Sequence[SpillableBuffer], execution: ExecutionState) -> Outbox:
        table = await self._node.make_table(self._build, rows[0], execution)
        return Outbox.of_streams([_unmatched_rows(table, execution)])

    def set_ports(self, recv: Ports, send: Ports) -> None:
        _set_probing_ports(recv, send, self._probe, self._replay)

    async def run(self, execution: ExecutionState) -> State:
        table = await self._node.make_table(self._build, self._rows, execution)
        return Probing(self._node, self._build, table, self._replay)

    def discard(self) -> None:
        self._rows.clear()
        self._replay.clear()


class Probing(State):
    """Holds the hash table, and the sampled probe rows that are still to be *replayed* against it."""

    stage = Stage.PROBING

    def __init__(self, node: EquiJoinNode, build: int, table: HashJoin, replay: Outbox) -> None:
        self._node, self._build, self._probe = node, build, 1 - build
        self._table, self._replay = table, replay

    def advance(self, recv: Ports, execution: ExecutionState) -> State:
        if recv[self._probe] is not DONE or self._replay:
            return self
        if self._node.join.options.keeps_unmatched(self._build):
            return Emitting(self._node, Outbox.of_streams([_unmatched_rows(self._table, execution)]))
        return Done()

    def set_ports(self, recv: Ports, send: Ports) -> None:
        _set_probing_ports(recv, send, self._probe, self._replay)

    def spawn(self, inputs: Inputs, outputs: Outputs, execution: ExecutionState) -> None:
        port, output = inputs[self._probe], outputs[0]
        assert output is not None
        # The *live* morsels, those that were not sampled, are numbered after the replayed ones.
        receivers = port.parallel(seq_offset=self._replay.next_seq) if port else []
        token = SourceToken()
        for lane, sender in enumerate(output.parallel()):
            live = [receivers[lane]] if receivers else []
            execution.spawn_task(self._node, self._probe_lane(live, sender, token, execution), sender, *live)

    async def _probe_lane(
        self, live: list[Receiver], sender: Sender, token: SourceToken, execution: ExecutionState
    ) -> None:
        node, table = self._node, self._table
        # A lane's morsels are not neighbours, so merging them changes the order of rows.
        merger = Merger(node.memory, execution, merges=node.join.options.ordered_side is None)
        morsel = None
        async for morsel in self._replayed_then_live(live, token):
            rows = execution.memory.rows_to_send(table.build_row_bytes + morsel.data.row_bytes)
            if not await forward(morsel, merger.merged(table.probe(morsel.frame, rows)), sender):
                return
        if morsel is not None:
            await forward(morsel, merger.rest(), sender)

    async def _replayed_then_live(self, live: list[Receiver], token: SourceToken) -> AsyncIterator[Morsel]:
        # While live morsels are on their way the replay cannot pause, or they would overtake it.
        while (replayed := self._replay.next_morsel(token)) is not None:
            yield replayed
            if token.stop_requested and not live:
                return
        for receiver in live:
            async for morsel in receiver:
                yield morsel

    def discard(self) -> None:
        self._replay.clear()


def _set_probing_ports(recv: Ports, send: Ports, probe: int, replay: Outbox) -> None:
    """Pass demand upstream and supply downstream. While sampled rows are left, there is something to send."""
    supply, demand = recv[probe], send[0]
    recv[probe] = DONE if supply is DONE else demand
    send[0] = READY if replay else supply


async def _unmatched_rows(table: HashJoin, execution: ExecutionState) -> Stream:
    for frame in table.unmatched(execution.settings.morsel_rows):
        yield frame


async def _join_by_partition(
    node: EquiJoinNode, build: int, collected: Sequence[SpillableBuffer], execution: ExecutionState
) -> Outbox:
    built, probed = collected
    inputs = [built, probed] if build == LEFT else [probed, built]
    return Outbox.of_streams(await PartitionedJoin(node, node.join, inputs, execution).streams())
