"""Everything that the viewer shows, as one JSON document. The viewer asks its host for nothing else."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from planscope.analysis.sentences import phase_sentences
from planscope.recording.model import Recording
from planscope.render.images import draw
from planscope.render.layout import Layout, lay_out
from planscope.render.preview import Preview


class View(BaseModel):
    recording: Recording
    layout: Layout
    sentences: list[str]
    """One for each phase."""
    lines: dict[str, str]
    """The text of the line that made each node, where the host has it."""
    results: list[Preview]
    dot: str
    svg: str


def view_of(recording: Recording, results: Sequence[Preview] = (), files: Mapping[str, str] = {}) -> View:
    """Raises TooLargeError. `files` holds the text of the query's files, by the names in its nodes."""
    texts = {file: dict(enumerate(text.split("\n"), start=1)) for file, text in files.items()}
    return View(
        recording=recording,
        layout=lay_out(recording),
        sentences=phase_sentences(recording),
        lines={
            node.id: line.strip()
            for node in recording.nodes
            if node.source and (line := texts.get(node.source.file, {}).get(node.source.line))
        },
        results=list(results),
        dot=recording.to_dot(),
        svg=draw(recording, "svg").decode(),
    )
