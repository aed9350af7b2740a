"""What Polars' nodes say in the log as they run: build sides, bytes and estimates."""

import re
from collections.abc import Callable, Mapping

from rich.filesize import decimal

from planscope.capture.polars.replay import Replay
from planscope.capture.polars.steps import Wiring
from planscope.recording.model import Node, Phase

_N = r"(\d{1,19})"


def _size(digits: str) -> str:
    return decimal(int(digits))


def _count(digits: str) -> str:
    return f"{int(digits):,}"


def _sides(left: str, right: str) -> str:
    return f"{_count(left)} left, {_count(right)} right"


def _share(whole: str, part: str) -> str:
    return f"{_count(part)} of {_count(whole)}"


_FACTS: dict[str, tuple[str, Callable[..., str]]] = {
    "build side": (r"build side chosen: (left|right)", str),
    "rows sampled": (rf"sample lengths are: {_N} vs\. {_N}", _sides),
    "rows built on": (rf" from {_N} rows", _count),
    "bytes built on": (rf" rows \({_N} bytes", _size),
    "keys, by Polars' estimate": (rf" {_N} estimated keys", _count),
    "table, by Polars' estimate": (rf" {_N} estimated table bytes", _size),
    "groups, by Polars' estimate": (rf" {_N} estimated groups", _count),
    "partitions in memory": (rf"building {_N} partitions \({_N} in memory", _share),
    "memory granted": (rf"memory grant of {_N} bytes", _size),
    "memory wanted": (rf"\({_N} wanted\)", _size),
    "bytes buffered": (rf"sort: buffered {_N} bytes", _size),
    "partitions": (rf"window: \d+ rows into {_N} partitions", _count),
}
_SPEAKER = re.compile(r"\[?(equi-join|group-by|sort|window)\]?: ")


def add_facts(nodes: Mapping[str, Node], wiring: Wiring, played: Replay, phases: list[Phase]) -> None:
    for index, fixpoint in enumerate(played.fixpoints):
        for attributed in fixpoint.calls:
            for remark in attributed.call.remarks:
                _note(nodes[attributed.step.id], remark)
        running = phases[index].running if index < len(phases) and not phases[index].inferred else []
        for remark in fixpoint.round.remarks:  # Such a line is kept only if one node alone can have said it.
            speaker = _SPEAKER.match(remark)
            alike = [id for id, name in played.names.items() if speaker and name == speaker[1]]
            if len(alike) == 1:
                _note(nodes[alike[0]], remark)
            elif len(among := [id for id in alike if id in running]) == 1:
                _note(nodes[among[0]], remark, is_inferred=True)

    for id, name in played.names.items():
        if name == "in-memory-map" != nodes[id].kind:
            nodes[id].facts["runs as"] = "an in-memory map"
        elif name == "equi-join" and "build side" not in nodes[id].facts:
            _infer_build_side(nodes[id], wiring, phases)
            _infer_sample(nodes[id], wiring, phases)


def _note(node: Node, remark: str, *, is_inferred: bool = False) -> None:
    for name, (pattern, in_words) in _FACTS.items():
        if found := re.search(pattern, remark):
            node.facts[name] = in_words(*found.groups())
            if is_inferred and name not in node.inferred_facts:
                node.inferred_facts.append(name)


def _infer_build_side(join: Node, wiring: Wiring, phases: list[Phase]) -> None:
    """A join that has no choice says nothing. But while it builds, it takes rows from that side alone."""
    takes = [[phase.ports[pipe.id].recv for pipe in wiring.inputs[join.id]] for phase in phases]
    for side, building, probing in (
        ("left", ["ready", "blocked"], ["done", "ready"]),
        ("right", ["blocked", "ready"], ["ready", "done"]),
    ):
        if takes[:1] == [building] and probing in takes:
            join.facts["build side"] = side
            join.inferred_facts.append("build side")


def _infer_sample(join: Node, wiring: Wiring, phases: list[Phase]) -> None:
    """Only a join that samples takes both inputs at once. Until it has chosen, it keeps all that it gets."""
    pipes = wiring.inputs[join.id]
    has_sampled = any(all(phase.ports[pipe.id].recv == "ready" for pipe in pipes) for phase in phases)
    has_sent = any(
        phase.ports[out.id].send != "blocked" for phase in phases for out in wiring.outputs[join.id]
    )
    rows = [str(pipe.rows) for pipe in pipes if pipe.rows is not None]
    if has_sampled and not has_sent and len(rows) == 2 and "rows sampled" not in join.facts:
        join.facts["rows sampled"] = _sides(*rows)
        join.inferred_facts.append("rows sampled")
