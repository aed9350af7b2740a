"""A lesson that has run, made ready for the site's templates."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from planscope.analysis.activities import shown_states
from planscope.lessons.lesson import Lesson, LessonError, located
from planscope.lessons.lesson_view import with_link_to
from planscope.lessons.paths import without_paths
from planscope.lessons.running import LessonRun
from planscope.recording.model import Phase
from planscope.render.graphviz.limits import TooLargeError
from planscope.render.html.guide import Step
from planscope.render.html.highlighting import highlighted
from planscope.render.html.view import View, view_of
from plantext import rows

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
    def states(self) -> dict[str, str]:
        return shown_states(self.phase)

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
        """The phases that a worksheet asks for.

        The end is always the same, so it is asked for only if there is just one phase.
        """
        return (self.moments[1:-1] or self.moments[1:])[:_MOST_EXERCISES]

    @property
    def has_experiments(self) -> bool:
        return '<section class="experiments">' in self.lesson.closing

    @property
    def settings(self) -> str:
        options = self.lesson.options
        limit = f", and the memory limit is {options.memory_limit}" if options.memory_limit else ""
        return f"A morsel has up to {rows(options.morsel_rows or 0)}{limit}."


def page_of(lesson_run: LessonRun, following: Lesson | None) -> Page:
    """What the templates need of a lesson, without this machine's paths. Raises LessonError."""
    folder = lesson_run.lesson.query.folder
    lesson = without_paths(lesson_run.lesson, folder)
    recording, results, guide = without_paths(lesson_run[1:], folder)
    try:
        view = view_of(recording, results, {lesson.query.file: lesson.query.text}, unfold=True)
    except TooLargeError as error:
        raise LessonError(located(lesson_run.lesson.file, lesson.query_line, str(error))) from None
    view.guide = with_link_to(following, guide.model_copy(update={"warnings": []}))

    moments, carried = [], dict.fromkeys((pipe.id for pipe in recording.pipes), 0)
    for index, phase in enumerate(recording.phases):
        carried = carried | {id: carried[id] + (flow.rows or 0) for id, flow in phase.flows.items()}
        name = f"Phase {index + 1}" if phase.running else "End"
        steps = [step for step in guide.steps if step.entries[:1] == [index]]
        moments.append(Moment(name, phase, view.sentences[index], view.waits[index].choice, steps, carried))
    return Page(
        lesson, view, highlighted(lesson.query.text, "sql" if lesson.query.is_sql else "python"), moments
    )
