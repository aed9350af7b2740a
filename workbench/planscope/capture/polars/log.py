"""Reading Polars' verbose log. Its lines name nodes by kind alone, so here they are only put in order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:  # The recorder file has this module, and not the model.
    from planscope.recording.model import PortState

_NAME = r"([^\s,]{1,100})"
_STATES = r"\[([A-Za-z, ]*)\]"
# A saved log may have a time or a container's name before each line.
_OF_THE_SCHEDULER = re.compile(
    rf"updating {_NAME}, (before|after): {_STATES} {_STATES}(?: \(took (\d{{1,9}}(?:\.\d+)?)(\S{{1,3}})\))?"
    rf"|polars-stream: (?:(updating graph state)|running {_NAME} in subgraph|(done running graph phase))"
)
_OF_A_NODE = re.compile(
    r"\[(?:equi-join|group-by)\]: |sort: (?=buffered|partition)|window: (?=\d)"
    r"|(?:choosing )?(?:semi/anti-join )?build side"
)
_USED_LINE = re.compile(rf"{_OF_THE_SCHEDULER.pattern}|({_OF_A_NODE.pattern}).*")
_PASSAGE = re.compile(
    rb"(?:updating \S+ (?:before|after): \[.*\n|polars-stream: running \S+ in subgraph\n)+|.*\n?"
)
_NANOSECONDS = {"ns": 1, "ms": 10**6, "s": 10**9}
_MICROSECOND = 1_000  # Its sign, "µs", seldom survives a change of encoding.

Ends = tuple[list["PortState"], list["PortState"]]
"""The states at a node's inputs, and at its outputs."""


class Passage(NamedTuple):
    """One or more lines of the log."""

    text: str
    t_ns: int | None = None
    """When it arrived, if it was read live."""


@dataclass(slots=True)
class StateUpdate:
    """One state update."""

    name: str
    far: Ends
    start_ns: int | None
    own: Ends | None = None
    """None if the log ends inside the call."""
    busy_ns: int | None = None
    remarks: list[str] = field(default_factory=list)


@dataclass
class Round:
    """A fixpoint, and the phase after it."""

    update_start_ns: int | None
    calls: list[StateUpdate] = field(default_factory=list)
    running: list[str] = field(default_factory=list)
    start_ns: int | None = None
    end_ns: int | None = None
    has_ended: bool = False
    remarks: list[str] = field(default_factory=list)
    """What nodes said outside their state updates."""
    is_garbled: bool = False
    """Whether its lines came in an order that one query cannot give."""


def passages_in(data: bytes) -> list[bytes]:
    """Line by line, but the scheduler's lines, of which there are thousands, stay together."""
    return _PASSAGE.findall(data)[:-1]


def start_of_line(text: str) -> int | None:
    """Where a line that `rounds_of` has a use for begins in this text, if one does."""
    found = _OF_THE_SCHEDULER.search(text) or _OF_A_NODE.match(text)
    return found and found.start()


def rounds_of(passages: Iterable[Passage]) -> list[Round]:
    """The log's fixpoints and phases, in their order. Lines that are not Polars' are skipped."""
    rounds: list[Round] = []
    unanswered: StateUpdate | None = None
    for found, t_ns in ((found, t_ns) for text, t_ns in passages for found in _USED_LINE.finditer(text)):
        name, when, inputs, outputs, amount, unit, opens, running, closes, speaker = found.groups()
        if opens:
            rounds.append(Round(t_ns))
            unanswered = None
            continue
        if not rounds:
            continue
        current = rounds[-1]
        if speaker:
            (unanswered or current).remarks.append(found[0][:500])
            continue
        expects_answer = unanswered is not None
        current.is_garbled |= current.has_ended or expects_answer != (when == "after")
        if when == "before":
            current.is_garbled |= bool(current.running)
            current.calls.append(unanswered := StateUpdate(name, _ends(inputs, outputs), t_ns))
        elif when == "after" and unanswered:
            current.is_garbled |= name != unanswered.name
            unanswered.own = _ends(inputs, outputs)
            unanswered.busy_ns = (
                round(float(amount) * _NANOSECONDS.get(unit, _MICROSECOND)) if amount else None
            )
            current.start_ns, unanswered = t_ns, None
        elif running:
            current.start_ns = current.start_ns if current.running else t_ns
            current.running.append(running)
        elif closes:
            current.end_ns, current.has_ended = t_ns, True
    _backdate(rounds)
    return rounds


def _backdate(rounds: list[Round]) -> None:
    """Lines are read a little late, and many at once. But each update began as long ago as it took."""
    latest: int | None = None

    def no_later(t_ns: int | None, took_ns: int | None = None) -> int | None:
        nonlocal latest
        if t_ns is not None:
            latest = t_ns = t_ns if latest is None else max(0, min(t_ns, latest - (took_ns or 0)))
        return t_ns

    for round in reversed(rounds):
        round.end_ns = no_later(round.end_ns)
        round.start_ns = no_later(round.start_ns)
        for call in reversed(round.calls):
            call.start_ns = no_later(call.start_ns, call.busy_ns)
        round.update_start_ns = no_later(round.update_start_ns)


@lru_cache(maxsize=256)
def _ends(inputs: str, outputs: str) -> Ends:
    return cast(Ends, (inputs.lower().replace(",", " ").split(), outputs.lower().replace(",", " ").split()))
