"""From the nodes that run back to what the user wrote: the query's steps, and the lines of its code."""

from collections.abc import Iterable, Sequence

from morselflow import source as engine
from morselflow.expressions.tree import arguments
from morselflow.logical.node import LogicalNode, inputs_of
from morselflow.logical.plan import TableScan
from morselflow.physical.plan import PhysicalNode
from morselflow.traversal import post_order
from planscope.capture import job_code
from planscope.capture.morselflow.places import Places
from planscope.capture.morselflow.traits import evaluated_by
from planscope.recording.model import CodeLine, Node, Source, Step
from planscope.recording.sources import text_digest
from plantext import printable

MAX_LINE_LENGTH = 300


class WrittenQuery:
    """The steps of a query, from its logical plan before any rule."""

    def __init__(self, sinks: Sequence[LogicalNode]) -> None:
        self._places = Places()
        self._nodes = list(post_order(sinks, inputs_of))
        last = (step for node in (*sinks, *self._nodes) if node.source for step in node.source.steps)
        order = post_order(last, lambda step: step.inputs)
        self._numbers = {step: number for number, step in enumerate(order)}
        self.steps = [
            Step(
                id=self.id_of(step),
                method=step.method,
                inputs=[self.id_of(each) for each in step.inputs],
                source=self._places.source(step.place),
            )
            for step in self._numbers
        ]

    def id_of(self, step: engine.Step) -> str:
        """Its id in the recording."""
        return f"s{self._numbers[step] + 1}"

    def steps_of(self, node: PhysicalNode) -> list[str]:
        """The ids of the steps that the node came from, in the query's order."""
        steps = node.source.steps if node.source else []
        return [self.id_of(step) for step in sorted(steps, key=self._numbers.__getitem__)]

    def source_of(self, node: PhysicalNode) -> Source | None:
        """The node's call, or the expression that it computes if that is on a line of its own."""
        if node.source is None:
            return None
        own = self._places.source(node.source)
        if own.is_sql or node.source.instruction in (step.place.instruction for step in node.source.steps):
            return own
        calls = (self.steps[self._numbers[step]].source for step in node.source.steps)
        return next((call for call in calls if call and (call.file, call.line) == (own.file, own.line)), own)

    def other_sources_of(self, node: PhysicalNode) -> list[Source]:
        """The lines that wrote the node's expressions, apart from its own."""
        parts = post_order(evaluated_by(node) or [], arguments)
        lines = {(at.file, at.line, at.is_sql) for part in parts if (at := part.source)}
        if own := self.source_of(node):
            lines.discard((own.file, own.line, own.is_sql))
        return [Source(file=file, line=line, is_sql=is_sql) for file, line, is_sql in sorted(lines)]

    def code_of(self, nodes: Sequence[Node]) -> list[CodeLine]:
        """The text of the nodes' and the steps' lines, but for those that may spell out a table's rows."""
        sources = [at for node in nodes for at in (node.source, *node.other_sources)]
        sources += [step.source for step in self.steps]
        places = {(at.file, at.line) for at in sources if at}
        return code_lines(places - self._lines_with_rows())

    def _lines_with_rows(self) -> set[tuple[str, int]]:
        """In SQL only VALUES has rows. A table that is merely named there has them elsewhere."""
        tables = (node.source for node in self._nodes if isinstance(node, TableScan) and node.source)
        steps = {step for table in tables for step in table.steps}
        places = (step.place for step in steps if not step.place.is_sql or step.method == "VALUES")
        return {(place.file, line) for place in places for line in self._places.lines(place)}


def file_digests(steps: Iterable[Step]) -> dict[str, str]:
    """A hash of each file that the steps or their callers are written in, where it can be read."""
    files = {at.file for step in steps if step.source for at in (step.source, step.source.caller) if at}
    texts = {file: job_code.text_of(file) for file in sorted(files)}
    return {file: text_digest(text) for file, text in texts.items() if text}


def code_lines(places: Iterable[tuple[str, int]]) -> list[CodeLine]:
    """The text of each file's line, where it can be read."""
    texts = (
        (file, line, job_code.line_of(file, line).rstrip().expandtabs(4)) for file, line in sorted(places)
    )
    return [
        CodeLine(file=file, line=line, text=printable(text, MAX_LINE_LENGTH))
        for file, line, text in texts
        if text
    ]
