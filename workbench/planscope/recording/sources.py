"""The query as the user wrote it: places in the code, and steps."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from pydantic import Field

from planscope.recording.audits import ColumnChanges, Conversion, JoinCounts, NullDrop, RowChoice
from planscope.recording.part import UNLESS_EMPTY, Part, SparsePart
from planscope.recording.urls import UserText

_InSpan = Annotated[int | None, UNLESS_EMPTY]


class Caller(Part):
    """A line that called a function of the user's."""

    file: UserText
    line: int


class Source(SparsePart):
    """A place in the user's code."""

    file: UserText
    line: int
    column: _InSpan = None
    end_line: _InSpan = None
    end_column: _InSpan = None
    """Columns count from 1, and the end is the place after the last character."""
    is_sql: Annotated[bool, UNLESS_EMPTY] = False
    inferred: Annotated[bool, UNLESS_EMPTY] = False
    """Whether this is only the likeliest place. An engine that keeps no places is matched with the calls."""
    caller: Annotated[Caller | None, UNLESS_EMPTY] = None
    """In a function that is called from several places: the line that tells this call from the others."""


class CodeLine(Source):
    """A line of the user's code, with its text."""

    text: UserText

    @property
    def place(self) -> Source:
        """Its file and line alone."""
        return Source(file=self.file, line=self.line)


class Ignore(Part):
    """A comment that accepts the findings of some rules on its line."""

    file: UserText
    line: int
    rules: list[str]


class Step(SparsePart):
    """One thing that the user wrote: a call such as `.join(...)`, or a SQL clause."""

    id: str
    method: str
    inputs: list[str] = Field(default_factory=list)
    """The steps that made the frames that it works on."""
    source: Source | None = None
    rows: int | None = None
    """Those that it gives. This and all below are known only if the query was audited."""
    join: JoinCounts | None = None
    other_joins: Annotated[list[JoinCounts], UNLESS_EMPTY] = Field(default_factory=list)
    """A WHERE clause may join several tables."""
    columns: Annotated[ColumnChanges | None, UNLESS_EMPTY] = None
    nulls_made: Annotated[dict[UserText, int], UNLESS_EMPTY] = Field(default_factory=dict)
    """By column: the nulls that did not come from a null."""
    conversions: Annotated[list[Conversion], UNLESS_EMPTY] = Field(default_factory=list)
    null_drops: Annotated[list[NullDrop], UNLESS_EMPTY] = Field(default_factory=list)
    choices: Annotated[list[RowChoice], UNLESS_EMPTY] = Field(default_factory=list)

    @property
    def joins(self) -> list[JoinCounts]:
        """All that an audit has counted."""
        return [self.join, *self.other_joins] if self.join else []


def text_digest(text: str) -> str:
    """A hash of a file's text. How its lines end, and how many empty ones follow them, make no difference."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    return sha256(lines.encode(errors="surrogatepass")).hexdigest()


def place_text(source: Source) -> str:
    """Such as `at etl.py:7`, or `probably at etl.py:7, called from job.py:20`."""

    def line(at: Source | Caller) -> str:
        return f"{at.file.removeprefix(f'{Path.cwd()}{os.sep}')}:{at.line}"

    text = f"probably at {line(source)}" if source.inferred else f"at {line(source)}"
    return f"{text}, called from {line(source.caller)}" if source.caller else text
