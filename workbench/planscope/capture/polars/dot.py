"""Reading the file that POLARS_VISUALIZE_PHYSICAL_PLAN names.

Graphviz cannot do that: it forgets the order of the edges, which is the order of the ports, and Polars does
not escape the column names of a table in memory, so the file is not always valid DOT. But Polars starts a
line for each statement, and has only two shapes of them. So does morselflow.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest

from morselflow.dot import FILLS
from planscope.capture.polars.graph import ParseError, PhysicalNode
from planscope.recording.model import StyleName
from plantext import printable

MAX_NODES = 20_000

_HEADER = re.compile(r"\s*digraph (polars|plan) \{\s*\n")
_ID = r"n?(\d{1,20})"
_EDGE = re.compile(rf"{_ID} -> {_ID};?")
_NODE = re.compile(rf"{_ID} \[label=")
_NODE_AT_LINE_START = re.compile(rf"^{_NODE.pattern}", re.MULTILINE)
_FILL = re.compile(
    r'(?:,style=filled,fillcolor="([^"]{1,40})"| fillcolor="([^"]{1,40})" style=filled)?\];?\Z'
)
_SETTING = re.compile(r"(rankdir|fontname|fontsize|labelloc|label)=|(node|graph) \[")
_ESCAPE = re.compile(r"\\(.)")
_UNESCAPED_START = '"in-memory-source\\n'
_UNESCAPED_END = re.compile(r'",style=filled,fillcolor="[\d. ]{1,40}"\];\Z')
_END = re.compile(r"\];?\Z")
_STYLES: dict[str | None, StyleName] = {
    None: "generic",
    **{fill: style.value for style, fill in FILLS.items()},
}


def engine_of(text: str) -> str | None:
    """The engine that wrote this DOT, or None if neither did."""
    header = _HEADER.match(text)
    return header and {"polars": "polars", "plan": "morselflow"}[header[1]]


def read_dot(text: str) -> list[PhysicalNode]:
    """The plan's nodes in the file's order. Raises ParseError."""
    if engine_of(text) is None:
        raise ParseError("it does not begin with `digraph polars {`")
    if engine_of(text) == "morselflow" and " [label=<<TABLE " in text:
        raise ParseError("it is a picture with figures. Open the recording that it was exported from")
    body = text.strip()
    if not body.endswith("\n}"):
        raise ParseError("it is cut off before its closing brace")
    nodes: dict[int, PhysicalNode] = {}
    edges: list[tuple[int, int, int]] = []
    lines = enumerate(body.split("\n")[1:-1], 2)
    for number, line in lines:
        statement = line.strip()
        if edge := _EDGE.fullmatch(statement):
            edges.append((number, int(edge[1]), int(edge[2])))
        elif start := _NODE.match(statement):
            parts = [statement[start.end() :]]
            end = _UNESCAPED_END if parts[0].startswith(_UNESCAPED_START) else _END
            while not end.search(parts[-1].rstrip()):  # A label may hold line breaks of its own.
                if (more := next(lines, None)) is None:
                    raise ParseError(f"the label on line {number} has no end")
                parts.append(more[1])
            key = int(start[1])
            if key in nodes:
                raise ParseError(f"line {number} repeats the node {key}")
            nodes[key] = _node(key, "\n".join(parts).rstrip(), number)
            if len(nodes) > MAX_NODES:
                raise ParseError(f"it has more than {MAX_NODES:,} nodes")
        elif statement and not _SETTING.match(statement):
            raise ParseError(f"line {number} is neither a node nor an edge: {printable(statement, 60)}")
    if not nodes:
        raise ParseError("it has no nodes")
    for number, sender, receiver in edges:
        if sender not in nodes or receiver not in nodes:
            raise ParseError(f"the edge on line {number} names a node that is not in the file")
        nodes[receiver].inputs.append(nodes[sender])
    return list(nodes.values())


def labelled(nodes: Sequence[PhysicalNode], text: str) -> list[PhysicalNode]:
    """Give the observer's nodes their kinds, colours and labels, and return them in the file's order.

    A statement is found by its node's id, so a label may hold anything. Raises ParseError.
    """
    by_key = {node.key: node for node in nodes}
    starts = [found for found in _NODE_AT_LINE_START.finditer(text) if int(found[1]) in by_key]
    edges = {(int(found[1]), int(found[2])) for found in map(_EDGE.fullmatch, text.split("\n")) if found}
    has_the_edges = all((source.key, node.key) in edges for node in nodes for source in node.inputs)
    if sorted(int(found[1]) for found in starts) != sorted(by_key) or not has_the_edges:
        raise ParseError("it shows another graph than the observer's plan does")
    drawn, number, position = [], 1, 0
    for start, following in zip_longest(starts, starts[1:]):
        number, position = number + text.count("\n", position, start.start()), start.start()
        statement, _, _ = text[start.end() : following and following.start()].rpartition("];")
        drawn.append(_node(int(start[1]), f"{statement}];", number))
    for each in drawn:
        node = by_key[each.key]
        node.kind, node.style, node.label = each.kind, each.style, each.label
    return [by_key[each.key] for each in drawn]


def _node(key: int, attributes: str, number: int) -> PhysicalNode:
    end = _FILL.search(attributes, max(0, len(attributes) - 100))
    if end is None:
        raise ParseError(f"the node on line {number} has no end")
    fill = end[1] or end[2]
    if fill not in _STYLES:
        raise ParseError(f"the node on line {number} has the unknown colour {printable(fill)}")
    quoted = attributes[: end.start()]
    if quoted.startswith(_UNESCAPED_START):
        label = quoted[1:-1].replace("\\n", "\n", 1)
    else:
        bare = quoted.removeprefix('"').removesuffix('"')
        label = _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], bare)
    kind = label.partition("\n")[0].strip()
    if not kind:
        raise ParseError(f"the node on line {number} has an empty label")
    return PhysicalNode(key, printable(kind, 100), _STYLES[fill], label)
