"""Questions about the rows of the run on show: Trace, and the Compare tab's rows. The worker answers them."""

import json
import weakref
from itertools import count
from typing import NamedTuple

from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from planscope.queries.questions import Answer, Question, SameRows, Why
from planscope.recording.digests import Digest
from planscope.recording.model import Recording
from planscope.worker.client import Run, Worker


class Origin(NamedTuple):
    """What is known of a run on this page beyond its recording. It holds data, and so is never exported."""

    file: QueryFile
    options: Options
    first_rows: list[str]
    digests: list[Digest]


_numbers = count(1)
_origins: dict[int, Origin] = {}
"""By the id of the recording, for as long as that lives."""


def note_origin(recording: Recording, run: Run) -> None:
    """Remember the run that made a recording."""
    assert run.finished
    _origins[id(recording)] = Origin(run.file, run.options, run.finished.first_rows, run.finished.digests)
    weakref.finalize(recording, _origins.pop, id(recording), None)


def with_digests(recording: Recording) -> Recording:
    """A copy that has the digests of its results, if it is of a run on this page."""
    origin = _origins.get(id(recording))
    return (
        recording.model_copy(update={"digests": origin.digests}) if origin and origin.digests else recording
    )


class Inquiry:
    """One question about one run, and in time its answer."""

    def __init__(self, question: Question, is_beside: bool) -> None:
        self._number, self._question, self._is_beside = next(_numbers), question, is_beside
        self.was_shown_running = False
        """Whether the page waits for the answer."""
        self._run: Run | None = None
        self._refusal = ""

    def start(self, recording: Recording, baseline: Recording | None, worker: Worker) -> None:
        """Hand the question to the worker, with what only the server knows."""
        question = self._question
        origin, earlier = _origins.get(id(recording)), _origins.get(id(baseline))
        if origin is None or (isinstance(question, SameRows) and earlier is None):
            self.refuse("A saved recording has no rows. Run its query here to ask about them.")
            return
        if isinstance(question, SameRows) and earlier:
            question = SameRows(baseline=(earlier.file, _for_asking(earlier.options)))
        elif isinstance(question, Why) and question.condition is None:
            values = dict(enumerate(origin.first_rows)).get(question.result)
            if not values:
                self.refuse("This row cannot be told from the others. Give a condition.")
                return
            question = question.model_copy(update={"values": values})
        self._run = worker.ask(question, origin.file, _for_asking(origin.options))

    def refuse(self, reason: str) -> None:
        """Answer with this error."""
        self._refusal = reason

    def cancel(self, worker: Worker) -> None:
        """Stop the worker, if this is what it is working on."""
        if self.is_running:
            worker.cancel()

    @property
    def is_running(self) -> bool:
        """Whether the answer is still to come."""
        return self._run is not None and self._run.finished is None and not self._run.cancelled

    @property
    def answer(self) -> Answer | None:
        """None while it runs."""
        if self._run is None:
            return Answer(error=self._refusal)
        if self._run.cancelled:
            return Answer(error="The question was cancelled.")
        finished = self._run.finished
        if finished is None:
            return None
        return finished.answer or Answer(error=finished.recording.outcome.message)

    def for_the_viewer(self) -> dict[str, object]:
        """The arguments of the viewer's `showInquiry`."""
        answer = self.answer
        self.was_shown_running = answer is None
        parts = {"question": self._question.model_dump(), "answer": answer and answer.model_dump()}
        return {"text": json.dumps({"number": self._number, **parts}), "is_beside": self._is_beside}


def _for_asking(options: Options) -> Options:
    return options.model_copy(update={"keep_rows": None, "build_sides": {}})
