"""What the page may ask about the rows of a query that has run, and the form of the answers."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from planscope.capture.morselflow.preview import Preview
from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile


class Why(BaseModel):
    """Which rows made a row of a result, or those that meet a condition?"""

    kind: Literal["why"] = "why"
    result: int = 0
    row: int | None = None
    """Its place among the rows on show."""
    values: str | None = None
    """That row as Arrow, in base64. The server fills it in."""
    condition: str | None = None
    column: str | None = None
    """The one whose cell was clicked."""
    repeats: list[int] = []
    """Each narrows the trace to a row that a join repeated. It is the number of that join's card."""


class Tables(BaseModel):
    """Which tables does the query read, and what are their first rows?"""

    kind: Literal["tables"] = "tables"
    result: int = 0


class WhyNot(BaseModel):
    """Which step drops a row of a table, or those that meet a condition?"""

    kind: Literal["why-not"] = "why-not"
    result: int = 0
    table: int
    """The number of its card in the answer to `Tables`."""
    row: int | None = None
    condition: str | None = None


class SameRows(BaseModel):
    """Which rows differ from those of the run that this one is compared with?"""

    kind: Literal["same-rows"] = "same-rows"
    baseline: tuple[QueryFile, Options] | None = None
    """The server fills it in."""


class SameOnEachEngine(BaseModel):
    """At which step do the engines first disagree?"""

    kind: Literal["engines"] = "engines"


Question = Annotated[Why | Tables | WhyNot | SameRows | SameOnEachEngine, Field(discriminator="kind")]


class Card(BaseModel):
    """Some rows, and what is to be said of them."""

    title: str
    count: int | None
    step: str | None = None
    place: str | None = None
    table: str | None = None
    """For a table: the name of its file, or "" if it has none."""
    notes: list[str] = []
    is_to_blame: bool = False
    """Whether the step dropped or repeated the rows, or hides them."""
    has_repeats: bool = False
    rows: Preview | None = None
    row_numbers: list[int] | None = None
    """Of a table's `rows`, counting from 0."""


class Answer(BaseModel):
    """Sentences, and then a card for each step or each kind of difference."""

    sentences: list[str] = []
    cards: list[Card] = []
    unlit: list[str] = []
    """The steps that work on rows, but on none of the traced ones."""
    error: str | None = None
