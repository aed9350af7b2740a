"""A step that the engine does not carry out itself."""

from collections.abc import Callable
from dataclasses import dataclass

from morselflow.compute.frame import Frame
from morselflow.logical.node import LogicalNode
from morselflow.types import Schema, Type


@dataclass(frozen=True, eq=False, repr=False)
class DelegatedStep(LogicalNode):
    """Hands the rows of its inputs to a function that calls `delegate`, another library."""

    title = "delegated"
    delegate: str
    call_name: str
    compute: Callable[[list[Frame]], Frame]
    output: tuple[tuple[str, Type], ...]
    streamable: bool
    """Whether it has one input, and may be given one morsel at a time."""
    python: tuple[str, str] | None = None
    """If the delegate calls a function of the user's: the method that it was given to, and its name."""

    def infer_schema(self) -> Schema:
        return dict(self.output)

    def describe(self) -> list[str]:
        return [f"{self.delegate}:{self.call_name}({self.python[1] if self.python else ''})"]
