"""What the browser asks of the server. Each action names its document, and carries all that it acts on.

The browser owns what the user types (see client/workspace.js), and the server never sends any of it back.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from planscope.debugging.live import Condition
from planscope.queries.questions import Question
from planscope.recording.model import Side


class Settings(BaseModel):
    """The settings that the page has controls for. One that is not given keeps its default."""

    scale: float | None = None
    threads: int | None = None
    lanes: int | None = None
    morsel_rows: int | None = None
    memory_limit: str | None = None
    keep_rows: int | None = None


class Draft(BaseModel):
    """A query as the browser held it at the moment of an action."""

    text: str
    settings: Settings = Settings()
    disabled_rules: list[str] = []
    build_sides: dict[str, Side] = {}
    breakpoints: list[Condition] = []


class Show(BaseModel):
    """The user has turned to a document. A saved recording has no draft."""

    type: Literal["show"] = "show"
    label: str
    draft: Draft | None = None


class RunQuery(BaseModel):
    """Run a draft, in place of any run that is going on."""

    type: Literal["run"] = "run"
    label: str
    draft: Draft
    mode: Literal["run", "debug", "both", "audit"] = "run"


class Compare(BaseModel):
    """Compare a document's run with one of its baselines."""

    type: Literal["compare"] = "compare"
    label: str
    baseline: str


class Ask(BaseModel):
    """Ask about the rows of a document's run, in place of any earlier question."""

    type: Literal["ask"] = "ask"
    label: str
    question: Question | None
    """None only drops the earlier one."""
    beside: bool = False
    """After "Both engines": whether it is about the run on morselflow."""


class OpenRecording(BaseModel):
    """Turn to one of the recordings of the folder that the page was started on."""

    type: Literal["open-recording"] = "open-recording"
    file: str


class ChooseRuns(BaseModel):
    """Choose the runs of a job's summary, by their numbers."""

    type: Literal["choose-runs"] = "choose-runs"
    run: int | None = None
    """None for the latest."""
    baseline: int | None = None
    """None for the one before, and 0 for none."""


class ProveFix(BaseModel):
    """Run the text of the run on show with and without a finding's fix, in place of any such runs."""

    type: Literal["prove"] = "prove"
    label: str
    run: int | None
    """The number of the run whose finding it is."""
    finding: int | None
    """Its place among the findings. None only ends the runs that are going on."""


class Restore(BaseModel):
    """List a query that the browser has a draft of, and the server no longer knows."""

    type: Literal["restore"] = "restore"
    label: str
    file: str


class Forget(BaseModel):
    """Delete all that the server keeps for this tab."""

    type: Literal["forget"] = "forget"


Action = Show | RunQuery | Compare | Ask | ProveFix | OpenRecording | ChooseRuns | Restore | Forget

ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="type")])


class Delivery(BaseModel):
    """The actions that the browser has not yet seen taken. It sends them again until it has."""

    tab: str
    """Names the tab, and outlasts a reload."""
    visit: str
    """Names one load of the page, whose actions count from 1."""
    address: dict[str, str] = {}
    """What the URL named when the page was loaded."""
    actions: dict[int, dict[str, Any]] = {}
