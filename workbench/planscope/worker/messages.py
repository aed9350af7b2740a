"""The messages between the page and its worker: one JSON object a line, over a pipe each way."""

from collections.abc import Iterator
from typing import IO, Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from planscope.capture.morselflow.preview import Preview
from planscope.debugging.live import Condition, FailingRows, Live, Order
from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from planscope.queries.questions import Answer, Question
from planscope.recording.digests import Digest
from planscope.recording.packing import SentPacked


class Start(BaseModel):
    """Asks an idle worker to run a query."""

    type: Literal["start"] = "start"
    file: QueryFile
    options: Options
    paused: bool = False
    conditions: list[Condition] = []
    question: Question | None = None
    """With one, the query is not recorded, and Finished has the answer."""


class Command(BaseModel):
    """Passes an order to the worker's debugger. The next Update shows its effect."""

    type: Literal["command"] = "command"
    order: Order


class Cancel(BaseModel):
    """Asks the worker to stop its query. It still answers with Finished."""

    type: Literal["cancel"] = "cancel"


class Warm(BaseModel):
    """The worker can take a query. It is sent once."""

    type: Literal["warm"] = "warm"


class Update(BaseModel):
    """The progress of the worker's query, with the recording so far."""

    type: Literal["update"] = "update"
    activity: str
    share: float | None = None
    snapshot: SentPacked | None = None
    live: Live | None = None


class Finished(BaseModel):
    """The outcome of a query, sent once for each Start. The worker is then idle."""

    type: Literal["finished"] = "finished"
    recording: SentPacked
    results: list[Preview] = []
    warnings: list[str] = []
    """What the readers warned of. Unlike the recording's, these quote a value of the data."""
    error_line: int | None = None
    failing_rows: FailingRows | None = None
    first_rows: list[str] = []
    """For each result, the rows of its preview as Arrow, by which a question names one."""
    digests: list[Digest] = []
    answer: Answer | None = None


Message = Start | Command | Cancel | Warm | Update | Finished

_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def send(pipe: IO[bytes], message: Message) -> None:
    pipe.write(message.model_dump_json().encode() + b"\n")
    pipe.flush()


def receive(pipe: IO[bytes]) -> Iterator[Message]:
    """Each message until the pipe closes. A process that dies can leave half a line, which is dropped."""
    return (_MESSAGE.validate_json(line) for line in pipe if line.endswith(b"\n"))
