"""What is read from one step, and what there is to read it from."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from planscope.capture.polars.steps import Step
from planscope.capture.polars.text import col, tidy

_HEADING = re.compile(r"(key|aggs|left_on|right_on|fused agg inputs):")
_OPTION = re.compile(
    r"(how|key|out|name|offset|filter|slice|project|cols|partition by|order by|index column|every|period"
    r"|row index|fused predicate|predicate): (.*)"
)

FunctionCall = tuple[str, str | None, list[str | bool]]
"""A function's name, the column that it is called on if that is a bare one, and its options."""


@dataclass
class Context:
    """What is known of the query apart from its physical plan. For a bare DOT file, that is nothing."""

    logical: Sequence[Mapping[str, Any]] = ()
    """The properties of the logical plan's nodes."""
    calls: Sequence[FunctionCall] = ()
    types: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The types that a column of each name has anywhere in the logical plan."""

    def logical_nodes(self, *types: str) -> list[Mapping[str, Any]]:
        return [node for node in self.logical if node.get("type") in types]


@dataclass
class Reading:
    """A step in the words that a Recording uses for any engine. What is not known is None."""

    detail: list[str]
    columns: list[str] | None = None
    made: dict[str, str] = field(default_factory=dict)
    """The expression behind each column that it assigns."""
    reads: list[str] | None = None
    subject: str | None = None
    python: list[str] = field(default_factory=list)
    passed_on: str | None = None
    """For a step that only hands on a lone column: the expression behind that."""

    @property
    def lone_column(self) -> str | None:
        """If it sends one column, the expression that has just computed it, or else the column."""
        if self.columns is None or len(self.columns) != 1:
            return None
        return self.passed_on or self.made.get(self.columns[0], col(self.columns[0]))


class Label:
    """A step's label below its title: options such as `how: INNER`, and assignments under headings."""

    def __init__(self, step: Step) -> None:
        self.options: dict[str, str] = {}
        self._sections: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        heading = ""
        # A select that only picks and renames writes `a = b`, and ends without a line break.
        is_projection = step.kind == "select" and not (step.label or "").endswith("\n")
        for line in map(tidy, step.lines):
            if found := _HEADING.fullmatch(line):
                heading = found[1]
            elif found := _OPTION.fullmatch(line):
                self.options[found[1]] = found[2]
            elif " = " in f" {line}":
                name, _, value = f" {line}".partition(" = ")
                name = name.lstrip()
                self._sections[heading].append((name, col(value) if is_projection else value))
            else:
                self._sections[heading] += [(name, col(name)) for name in line.split(", ")]

    def made(self, heading: str = "") -> dict[str, str]:
        return dict(self._sections[heading])

    def expressions(self, heading: str = "") -> list[str]:
        return [expression for _, expression in self._sections[heading]]
