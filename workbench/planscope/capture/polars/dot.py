"""Reading the file that POLARS_VISUALIZE_PHYSICAL_PLAN names.

Graphviz cannot do that: it forgets the order of the edges, which is the order of the ports, and Polars does
not escape the column names of a table in memory, so the file is not always valid DOT. But Polars starts a
line for each statement, and has only two shapes of them. So does morselflow.
"""

import re

from morselflow.dot import FILLS
from morselflow.text import printable
from planscope.capture.polars.steps import MisfitError, Step
from planscope.recording.model import StyleName

MAX_NODES = 20_000

_HEADER = re.compile(r"\s*digraph (polars|plan) \{\s*\n")
_ID = r"n?(\d{1,20})"
_EDGE = re.compile(rf"{_ID} -> {_ID};?")
_NODE = re.compile(rf"{_ID} \[label=")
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


def read_dot(text: str) -> list[Step]:
    """The plan's nodes in the file's order. Raises MisfitError."""
    if engine_of(text) is None:
        raise MisfitError("it does not begin with `digraph polars {`")
    body = text.strip()
    if not body.endswith("\n}"):
        raise MisfitError("it is cut off before its closing brace")
    steps: dict[int, Step] = {}
    edges: list[tuple[int, int, int]] = []
    lines = enumerate(body.split("\n")[1:-1], 2)
    for number, line in lines:
        statement = line.strip()
        if edge := _EDGE.fullmatch(statement):
            edges.append((number, int(edge[1]), int(edge[2])))
        elif node := _NODE.match(statement):
            parts = [statement[node.end() :]]
            end = _UNESCAPED_END if parts[0].startswith(_UNESCAPED_START) else _END
            while not end.search(parts[-1].rstrip()):  # A label may hold line breaks of its own.
                if (more := next(lines, None)) is None:
                    raise MisfitError(f"the label on line {number} has no end")
                parts.append(more[1])
            key = int(node[1])
            if key in steps:
                raise MisfitError(f"line {number} repeats the node {key}")
            steps[key] = _step(key, "\n".join(parts).rstrip(), number)
            if len(steps) > MAX_NODES:
                raise MisfitError(f"it has more than {MAX_NODES:,} nodes")
        elif statement and not _SETTING.match(statement):
            raise MisfitError(f"line {number} is neither a node nor an edge: {printable(statement, 60)}")
    if not steps:
        raise MisfitError("it has no nodes")
    for number, sender, receiver in edges:
        if sender not in steps or receiver not in steps:
            raise MisfitError(f"the edge on line {number} names a node that is not in the file")
        steps[receiver].inputs.append(steps[sender])
    return list(steps.values())


def _step(key: int, attributes: str, number: int) -> Step:
    end = _FILL.search(attributes, max(0, len(attributes) - 100))
    if end is None:
        raise MisfitError(f"the node on line {number} has no end")
    fill = end[1] or end[2]
    if fill not in _STYLES:
        raise MisfitError(f"the node on line {number} has the unknown colour {printable(fill)}")
    quoted = attributes[: end.start()]
    if quoted.startswith(_UNESCAPED_START):
        label = quoted[1:-1].replace("\\n", "\n", 1)
    else:
        bare = quoted.removeprefix('"').removesuffix('"')
        label = _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], bare)
    kind = label.partition("\n")[0].strip()
    if not kind:
        raise MisfitError(f"the node on line {number} has an empty label")
    return Step(key, printable(kind, 100), _STYLES[fill], label)
