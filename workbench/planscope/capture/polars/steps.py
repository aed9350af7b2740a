"""Polars' physical plan, and the order in which Polars makes nodes and pipes of it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from morselflow.traversal import post_order
from planscope.recording.model import Pipe, StyleName

_PROJECTION = re.compile(r"project \d+ / \d+: ?(.*)")


class MisfitError(ValueError):
    """Polars' output is not what this reader expects. The message says where."""


@dataclass(eq=False)
class Step:
    """A node of the physical plan."""

    key: int
    """Polars' id for it, which its DOT and its observer share."""
    kind: str
    style: StyleName
    label: str | None = None
    inputs: list["Step"] = field(default_factory=list)
    properties: Mapping[str, Any] = field(default_factory=dict)
    """What the observer was told about it."""
    id: str = ""

    @property
    def family(self) -> str:
        """Its kind without the options in brackets."""
        return self.kind.partition("[")[0]

    @property
    def lines(self) -> list[str]:
        """Its label without the title and the projection."""
        text = _PROJECTION.sub("", self.label or "")
        return [line.strip() for line in text.split("\n")[1:] if line.strip()]

    @property
    def projection(self) -> list[str] | None:
        """The columns that it keeps, if a select has been fused into it."""
        found = _PROJECTION.search(self.label or "")
        return found and [name for name in found[1].split(", ") if name]


@dataclass
class Wiring:
    steps: list[Step]
    """In the order of their creation: inputs first."""
    pipes: list[Pipe]
    inputs: dict[str, list[Pipe]]
    outputs: dict[str, list[Pipe]]
    """These two are by node id, in the order of the ports."""


def wire(steps: Sequence[Step]) -> Wiring:
    """Give the steps their ids, and connect them. The sinks must be in Polars' order."""
    try:
        TopologicalSorter({step: step.inputs for step in steps}).prepare()
    except CycleError:
        raise MisfitError("its edges form a loop") from None
    consumed = {source for step in steps for source in step.inputs}
    sinks = [step for step in steps if step not in consumed]
    ordered = list(post_order(sinks, lambda step: step.inputs))
    for number, step in enumerate(ordered, 1):
        step.id = f"n{number}"

    send_ports = _send_ports(sinks)
    wiring = Wiring(ordered, [], {step.id: [] for step in ordered}, {step.id: [] for step in ordered})
    for step in ordered:
        for port, source in enumerate(step.inputs):
            pipe = Pipe(
                id=f"p{len(wiring.pipes) + 1}",
                sender=source.id,
                send_port=send_ports[step, port],
                receiver=step.id,
                recv_port=port,
            )
            wiring.pipes.append(pipe)
            wiring.inputs[step.id].append(pipe)
            wiring.outputs[source.id].append(pipe)
    for pipes in wiring.outputs.values():
        pipes.sort(key=lambda pipe: pipe.send_port)
    return wiring


def _send_ports(sinks: Sequence[Step]) -> dict[tuple[Step, int], int]:
    """For each input, the port of its sender. Polars numbers them in a walk that adds the multiplexers."""
    ports: dict[tuple[Step, int], int] = {}
    taken: Counter[Step] = Counter()

    def connect(step: Step, port: int) -> Step | None:
        """The sender, if this is the first that the walk sees of it."""
        source = step.inputs[port]
        ports[step, port] = taken[source]
        taken[source] += 1
        return source if taken[source] == 1 else None

    stack = list(sinks)
    while stack:
        step = stack.pop()
        for port in range(len(step.inputs)):
            unseen = connect(step, port)
            while unseen and unseen.kind == "multiplexer" and len(unseen.inputs) == 1:
                unseen = connect(unseen, 0)
            stack += [unseen] if unseen else []
    return ports
