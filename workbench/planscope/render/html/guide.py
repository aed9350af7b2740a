"""A lesson as the viewer shows it beside one run. Text marked HTML is already escaped."""

from pydantic import BaseModel


class Verdict(BaseModel):
    """One of a lesson's claims, held against the run."""

    claim: str
    holds: bool
    found: str
    """What the run has in its place."""


class Step(BaseModel):
    heading: str
    html: str
    entries: list[int]
    """The indexes of the recording's phases that it is about."""
    verdicts: list[Verdict]


class Guide(BaseModel):
    title: str
    opens_on_overview: bool
    """Whether the introduction goes with the overview, and not with the first phase."""
    introduction: Step
    steps: list[Step]
    closing: str
    """The HTML of the sections that follow the last phase."""
    changes: list[str]
    """How the run was made to differ from the lesson's own, as in "the morsel size"."""
    mistakes: list[str]
    """What is wrong with the lesson, judging by its own run."""
    warnings: list[str]
    """What may not work as its author meant. A site leaves them out."""
