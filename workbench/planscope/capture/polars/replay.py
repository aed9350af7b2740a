"""Giving each line of the log to its node.

Polars updates its nodes in an order that follows from the plan and from their replies. So the order can be
played again, and each `before` line checks the result: it must show the states that the replay expects.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

from planscope.capture.polars.log import Call, Round
from planscope.capture.polars.steps import MisfitError, Step, Wiring
from planscope.recording.model import PortState

_STATES = frozenset(get_args(PortState))
# Kinds that no other kind shares a name with in the log. Others vary: a sort may be an `in-memory-map`.
_DISTINCT = (
    "in-memory-sink",
    "in-memory-source",
    "multi-scan",
    "equi-join",
    "group-by",
    "multiplexer",
    "filter",
)


@dataclass
class Attributed:
    step: Step
    call: Call
    changes: dict[str, PortState]


@dataclass
class Fixpoint:
    round: Round
    calls: list[Attributed]
    send: dict[str, PortState]
    recv: dict[str, PortState]
    """These two are by pipe, after the last call."""
    is_reached: bool

    @property
    def is_final(self) -> bool:
        return self.is_reached and {*self.send.values(), *self.recv.values()} <= {"done"}


@dataclass
class Replay:
    fixpoints: list[Fixpoint] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    """What the log calls each node."""

    @property
    def has_finished(self) -> bool:
        return bool(self.fixpoints) and self.fixpoints[-1].is_final

    @property
    def updating(self) -> Step | None:
        """The node in whose state update the log ends."""
        last = self.fixpoints[-1].calls[-1:] if self.fixpoints else []
        return last[0].step if last and last[0].call.own is None else None


def replay(wiring: Wiring, rounds: Sequence[Round]) -> Replay:
    """Raises MisfitError if the log is not of this plan. It may stop anywhere."""
    played = Replay()
    send: dict[str, PortState] = {pipe.id: "blocked" for pipe in wiring.pipes}
    recv = dict(send)
    for number, round in enumerate(rounds, 1):
        if round.is_garbled or played.has_finished:
            raise MisfitError(f"the lines of phase {number} are out of order")
        fixpoint = Fixpoint(round, [], send := dict(send), recv := dict(recv), is_reached=False)
        played.fixpoints.append(fixpoint)
        _settle(wiring, fixpoint, played.names, number)
        goes_on = round.running or round.has_ended or round is not rounds[-1]
        if goes_on and not (fixpoint.is_reached and round.running):
            raise MisfitError(f"lines are missing before phase {number}")
    return played


def _settle(wiring: Wiring, fixpoint: Fixpoint, names: dict[str, str], number: int) -> None:
    steps = {step.id: step for step in wiring.steps}
    waiting = dict.fromkeys(steps)  # A stack that holds no node twice.
    send, recv = fixpoint.send, fixpoint.recv
    for call in fixpoint.round.calls:
        if not waiting:
            raise MisfitError(f"there are too many state updates before phase {number}")
        id, _ = waiting.popitem()
        inputs, outputs = wiring.inputs[id], wiring.outputs[id]
        far = [send[pipe.id] for pipe in inputs], [recv[pipe.id] for pipe in outputs]
        if call.far != far or names.setdefault(id, call.name) != call.name or not _may_be(steps[id], call):
            raise MisfitError(f"an update of {call.name} before phase {number} is not the one that is due")
        fixpoint.calls.append(attributed := Attributed(steps[id], call, {}))
        if call.own is None:
            return
        if list(map(len, call.own)) != list(map(len, far)) or not {*call.own[0], *call.own[1]} <= _STATES:
            raise MisfitError(f"{call.name} replies with unknown ports before phase {number}")
        for pipes, states, ends in zip((inputs, outputs), call.own, (recv, send), strict=True):
            for pipe, state in zip(pipes, states, strict=True):
                if ends[pipe.id] != state:
                    ends[pipe.id] = attributed.changes[pipe.id] = state
                    waiting.setdefault(pipe.sender if ends is recv else pipe.receiver)
    fixpoint.is_reached = not waiting


def _may_be(step: Step, call: Call) -> bool:
    return not call.name.startswith(_DISTINCT) or call.name.partition("[")[0] == step.family
