"""A lesson that has run, made ready for the site's templates."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from morselflow.text import rows
from planscope.capture.preview import Preview
from planscope.lessons.lesson import Lesson
from planscope.lessons.paths import without_paths
from planscope.lessons.running import Taught
from planscope.lessons.telling import with_link_to
from planscope.recording.model import Phase, Recording
from planscope.render.guide import Step
from planscope.render.highlighting import highlighted
from planscope.render.view import View, view_of

_MOST_EXERCISES = 3


class Moment(NamedTuple):
    """A phase, or the end."""

    name: str
    phase: Phase
    sentence: str
    choice: str | None
    steps: list[Step]
    """The lesson's sections that start here."""
    rows: dict[str, int]
    """What each pipe has carried so far."""

    @property
    def file(self) -> str:
        return f"{self.name.lower().replace(' ', '-')}.svg"


@dataclass(frozen=True)
class Page:
    lesson: Lesson
    view: View
    code: str
    """The query, as HTML."""
    moments: list[Moment]

    @property
    def address(self) -> str:
        return quote(self.lesson.name)

    @property
    def exercises(self) -> list[Moment]:
        """The end is the same in every run, so it is asked for only if there is just one phase."""
        return (self.moments[1:-1] or self.moments[1:])[:_MOST_EXERCISES]

    @property
    def settings(self) -> str:
        options = self.lesson.options
        limit = f", and the memory limit is {options.memory_limit}" if options.memory_limit else ""
        return f"A morsel has up to {rows(options.morsel_rows or 0)}{limit}."


def page_of(taught: Taught, following: Lesson | None) -> Page:
    """Raises TooLargeError."""
    lesson, folder = taught.lesson, taught.lesson.query.folder
    recording = Recording.model_validate(without_paths(taught.recording.model_dump(), folder))
    results = [
        Preview.model_validate(without_paths(result.model_dump(), folder)) for result in taught.results
    ]
    text = without_paths(lesson.query.text, folder)
    guide = with_link_to(following, taught.guide)
    for step in (guide.introduction, *guide.steps):
        step.html = step.html.replace(highlighted(lesson.query.text), highlighted(text))
    view = view_of(recording, results, {lesson.query.file: text}).model_copy(update={"guide": guide})

    moments, carried = [], dict.fromkeys((pipe.id for pipe in recording.pipes), 0)
    for index, phase in enumerate(recording.phases):
        carried = carried | {id: carried[id] + (flow.rows or 0) for id, flow in phase.flows.items()}
        name = f"Phase {index + 1}" if phase.running else "End"
        steps = [step for step in guide.steps if step.entries[:1] == [index]]
        moments.append(Moment(name, phase, view.sentences[index], view.waits[index].choice, steps, carried))
    return Page(lesson, view, highlighted(text), moments)
