"""Where the viewer puts each node and pipe, in pixels. Sinks are at the top, and rows flow upwards.

Every node stands on a level. A pipe that passes a level gets a waypoint there, as narrow as a line.
Graphviz orders each level and places its nodes and waypoints from left to right. It sees sizes only,
never the user's text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

import pygraphviz
from pydantic import BaseModel

from planscope.recording.graph import input_pipes
from planscope.recording.model import Node, Pipe, Recording
from planscope.render.graphviz.limits import GRAPHVIZ_LOCK, bounded_effort, levels_to_draw

NODE_HEIGHT = 54
LEVEL_GAP = 32
NODE_GAP = 18
MARGIN = 16
PORT_SPACING = 22
ROW_COUNT_SPACING = 110
WAYPOINT_WIDTH = 8

_POINTS_PER_INCH = 72
# A node looks best midway above its inputs, but a row of joins then slants. It is stood upright in a plan
# that is too wide for a small screen, unless the plan is too wide for any.
_WIDTHS_TO_STRAIGHTEN = range(540, 3_000)

Point = tuple[float, float]


class Box(BaseModel):
    x: float
    y: float
    width: float
    height: float


class Layout(BaseModel):
    width: float
    height: float
    nodes: dict[str, Box]
    pipes: dict[str, list[Point]]
    """From the sender's top edge to the receiver's bottom edge, with two points for each level between."""


def lay_out(recording: Recording) -> Layout:
    levels = levels_to_draw(recording)
    if not levels:
        return Layout(width=0, height=0, nodes={}, pipes={})
    inputs = input_pipes(recording)
    outputs: dict[str, list[Pipe]] = defaultdict(list)
    for pipe in recording.pipes:
        outputs[pipe.sender].append(pipe)

    # Nodes and waypoints are slots, known to Graphviz by their place in `widths`.
    slot = {node.id: index for index, node in enumerate(recording.nodes)}
    widths = [_width(node, len(inputs[node.id]), len(outputs[node.id])) for node in recording.nodes]
    routes: dict[str, list[int]] = {}
    for pipe in (pipe for pipes in inputs.values() for pipe in pipes):
        passed = levels[pipe.sender] - levels[pipe.receiver] - 1
        routes[pipe.id] = [slot[pipe.sender], *range(len(widths), len(widths) + passed), slot[pipe.receiver]]
        widths += [WAYPOINT_WIDTH] * passed
    centres = _centres(widths, list(routes.values()), set())
    trunks = {(routes[id][-1], routes[id][-2]) for id in _trunks(inputs, levels)}
    if trunks and max(centres) in _WIDTHS_TO_STRAIGHTEN:
        centres = min(centres, _centres(widths, list(routes.values()), trunks), key=max)

    boxes = {
        id: Box(
            x=centres[index] - widths[index] / 2, y=_top(levels[id]), width=widths[index], height=NODE_HEIGHT
        )
        for id, index in slot.items()
    }
    starts: dict[str, float] = {}
    ends: dict[str, float] = {}
    for id, box in boxes.items():
        # Inputs keep the order of their ports. Outputs are alike, so they take the order that crosses least.
        ends |= _spread(box, inputs[id])
        starts |= _spread(box, sorted(outputs[id], key=lambda pipe: centres[routes[pipe.id][1]]))

    paths: dict[str, list[Point]] = {}
    for pipe in recording.pipes:
        level = levels[pipe.sender]
        path = [(starts[pipe.id], _top(level))]
        for above, waypoint in enumerate(routes[pipe.id][1:-1], start=1):
            path += [(centres[waypoint], _top(level - above) + down) for down in (NODE_HEIGHT, 0)]
        paths[pipe.id] = [*path, (ends[pipe.id], boxes[pipe.receiver].y + NODE_HEIGHT)]

    right = max(centre + width / 2 for centre, width in zip(centres, widths, strict=True))
    bottom = _top(max(levels.values())) + NODE_HEIGHT
    return Layout(width=right + MARGIN, height=bottom + MARGIN, nodes=boxes, pipes=paths)


def _width(node: Node, inputs: int, outputs: int) -> int:
    """Room for the sign, the kind and the state, and below for the subject. The viewer cuts the rest."""
    sign = 0 if node.style == "generic" else 13
    title = sign + 88 + 7 * len(node.kind) + 5 * node.kind.count("m")
    caption = 22 + 6.3 * len(node.subject or "".join(node.detail[:1]))
    row_counts = ROW_COUNT_SPACING * outputs  # Each output has its count of rows beside it.
    return round(
        max(190, min(max(title, row_counts), 300), min(caption, 210), PORT_SPACING * max(inputs, outputs))
    )


def _top(level: int) -> float:
    return MARGIN + level * (NODE_HEIGHT + LEVEL_GAP)


def _spread(box: Box, pipes: list[Pipe]) -> dict[str, float]:
    return {pipe.id: box.x + box.width * (index + 0.5) / len(pipes) for index, pipe in enumerate(pipes)}


def _trunks(inputs: Mapping[str, list[Pipe]], levels: Mapping[str, int]) -> Iterator[str]:
    """Where pipes meet, the one below which more of them meet than below any other."""
    depths: dict[str, int] = {}
    for id in sorted(levels, key=levels.__getitem__, reverse=True):
        below = [depths[pipe.sender] for pipe in inputs[id]]
        deepest = max(below, default=0)
        depths[id] = deepest + (len(below) > 1)
        if len(below) > 1 and below.count(deepest) == 1:
            yield inputs[id][below.index(deepest)].id


def _centres(widths: list[int], routes: list[list[int]], trunks: set[tuple[int, int]]) -> list[int]:
    """The middle of each slot. Each receiver's routes must come in the order of its ports.

    `trunks` are further edges to keep upright, each as its upper and its lower slot.
    """
    edges = [(upper, lower) for route in routes for lower, upper in pairwise(route)]
    fan_in = Counter(upper for upper, _ in edges)
    with GRAPHVIZ_LOCK:
        graph = pygraphviz.AGraph(
            directed=True,
            strict=False,
            ordering="out",
            splines="none",
            nodesep=NODE_GAP / _POINTS_PER_INCH,
            **bounded_effort(len(widths)),
        )
        graph.node_attr.update(shape="box", fixedsize="true", label="")
        for index, width in enumerate(widths):
            graph.add_node(index, width=width / _POINTS_PER_INCH)
        for upper, lower in edges:
            # A heavy edge is kept upright, so that a chain of nodes, or of joins, reads as one column.
            graph.add_edge(upper, lower, weight=4 if fan_in[upper] == 1 or (upper, lower) in trunks else 1)
        graph.layout(prog="dot")
        centres = [float(graph.get_node(index).attr["pos"].split(",")[0]) for index in range(len(widths))]
        graph.close()
    left = min(centre - width / 2 for centre, width in zip(centres, widths, strict=True))
    return [round(centre - left + MARGIN) for centre in centres]
