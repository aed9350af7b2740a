"""Graphviz's drawing of a plan's DOT."""

from typing import Literal

import pygraphviz

from planscope.analysis.alike import FoldedPlan
from planscope.render.graphviz.limits import GRAPHVIZ_LOCK, bounded_effort, levels_to_draw

# Twice the screen's density, but at most 8,000 pixels a side. A larger plan is scaled down to that.
_PNG = {"dpi": "144", "size": "55,55"}


def draw(drawn: FoldedPlan, dot: str, format: Literal["svg", "png"]) -> bytes:
    """Graphviz's picture of the DOT that was made of this plan. Raises TooLargeError."""
    levels_to_draw(drawn.plan)
    with GRAPHVIZ_LOCK:
        graph = pygraphviz.AGraph(string=dot)
        graph.graph_attr.update(pad="0.15", **bounded_effort(len(graph)), **(_PNG if format == "png" else {}))
        image: bytes = graph.draw(format=format, prog="dot")
        graph.close()
    return image
