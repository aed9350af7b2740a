"""What a rule reports, and the finding that is made of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from planscope.recording.model import Node, Source, Step

Effect = Literal["same", "order", "differs"]
"""What becomes of the result: it stays the same, stays the same but for its order, or may differ."""


class Edit(BaseModel, frozen=True):
    """New text for a span of a file. Lines and columns count from 1, and the end is not a part of it."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    text: str
    is_definition: bool = False
    """Whether it adds an import or a function, which other fixes may need too."""

    @property
    def start(self) -> tuple[int, int]:
        """Its line and column."""
        return self.line, self.column

    @property
    def end(self) -> tuple[int, int]:
        """The same of its end."""
        return self.end_line, self.end_column


class Fix(BaseModel):
    """A change to the query that answers a finding."""

    idea: str
    effect: Effect
    difference: str
    """The effect, in sentences."""
    keeps_result: bool
    """Whether the result is the same, or differs only in an order that the query never promised."""
    edits: list[Edit]
    why_no_edit: str | None = None
    """If there are no edits. The finding's `rewrite` is then code to put in by hand."""


class Finding(BaseModel):
    """One thing that is wrong with a query. Its fields are the keys that `planscope check --json` prints."""

    rule: str
    node: str | None
    """None if no node is at fault, as when planning runs out of memory."""
    source: Source | None
    title: str
    evidence: str
    advice: str
    rewrite: str | None = None
    """The code as the fix leaves it."""
    fix: Fix | None = None
    """These two are added by `planscope.fixes`, which reads the user's files."""
    cost_ns: int | None
    """The busy time of the node and of those in `burdens`. A fix saves some of it, seldom all."""
    burdens: list[str]
    """The ids of the other affected nodes."""
    step: str | None = None
    """The id of the step that an audit found at fault."""


@dataclass(frozen=True)
class Diagnostic:
    """What a rule says of one node. Its rule's name, its place and its cost are added to make a finding."""

    node: Node | None
    title: str
    evidence: str
    advice: str
    affected: Sequence[Node] = ()
    """The nodes that have more work because of it."""
    costs_time: bool = True
    """False if it costs only memory."""
    step: Step | None = None
    """If it is about one step of the several that its node may do, or about one that has no node."""
