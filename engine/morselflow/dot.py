"""A plan as DOT, in the three styles that `POLARS_VISUALIZE_PHYSICAL_PLAN` uses."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import graphviz

from morselflow.style import Style
from plantext import printable

FILLS = {Style.FALLBACK: "0.0 0.3 1.0", Style.MEMORY_INTENSIVE: "0.16 0.3 1.0"}

# Graphviz cannot parse a label of 20,000 characters, so long ones are cut well before that.
MAX_LINES = 24
MAX_LINE_LENGTH = 100

_LEGEND = (
    "<<B>Legend</B><BR/>○ generic streaming node"
    f'   <FONT COLOR="{FILLS[Style.MEMORY_INTENSIVE]}">●</FONT> memory-intensive'
    f'   <FONT COLOR="{FILLS[Style.FALLBACK]}">●</FONT> in-memory fallback>'
)


class DotNode(NamedTuple):
    id: str
    kind: str
    style: Style
    detail: Sequence[str]


def plan_digraph(
    nodes: Iterable[DotNode], edges: Iterable[tuple[str, str]], *, legend: bool = True
) -> graphviz.Digraph:
    """Draw a plan from bottom to top. Give each node's incoming edges in the order of its ports."""
    graph = graphviz.Digraph(
        "plan",
        graph_attr={"rankdir": "BT", "fontname": "Helvetica", "fontsize": "10", "labelloc": "b"},
        node_attr={"fontname": "Monospace", "shape": "box"},
    )
    if legend:
        graph.attr(label=_LEGEND)
    for node in nodes:
        graph.node(node.id, label=plain_label([node.kind, *node.detail]), **fill_of(node.style))
    graph.edges(edges)
    return graph


def fill_of(style: Style) -> dict[str, str]:
    """The attributes that give a node its style's colour."""
    return {"style": "filled", "fillcolor": FILLS[style]} if style in FILLS else {}


def shown_lines(lines: Sequence[str]) -> list[str]:
    """As much of a node's text as a label has room for, without control characters."""
    if len(lines) > MAX_LINES:
        lines = [*lines[: MAX_LINES - 1], f"… and {len(lines) - MAX_LINES + 1} more"]
    return [printable(line, MAX_LINE_LENGTH) for line in lines]


def plain_label(lines: Sequence[str]) -> str:
    """A label in which the lines stay text."""
    # Graphviz expands backslash escapes and HTML entities, even in a plain label.
    escaped = (graphviz.escape(line).replace("&", "&amp;") for line in shown_lines(lines))
    label: str = graphviz.nohtml("\\n".join(escaped))
    return label
