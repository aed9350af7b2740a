"""One entry of the page's list, with its last runs."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from planscope.analysis.compare import compare
from planscope.app.actions import Ask, Draft
from planscope.app.asking import Inquiry, with_digests
from planscope.app.entries import Entry, LessonQuery, SavedRun, run_at
from planscope.debugging.live import FailingRows
from planscope.lessons.lesson import Lesson
from planscope.lessons.lesson_view import changes_to, guide_to, outcome_in, with_link_to
from planscope.queries.job import Options
from planscope.recording.model import Recording
from planscope.recording.reading import RecordingError
from planscope.render.graphviz.limits import TooLargeError
from planscope.render.html.live_view import as_running
from planscope.render.html.view import View
from planscope.worker.client import Worker

PREVIOUS_RUN = "the previous run"
ON_MORSELFLOW = "the run on morselflow"


@dataclass
class Document:
    """An entry and its last runs. They outlast a visit to another document, and a reload."""

    entry: Entry
    view: View | None = None
    view_json: str | None = None
    ran: Draft | None = None
    """The draft that the view is a run of."""
    previous: Recording | None = None
    """The last run before this one that reached its end."""
    baseline: str | None = None
    """The label of the run that the view is compared with."""
    notice: str = "Nothing has run yet. Press Run, or Ctrl-Enter in the editor."
    """What to say in place of a view."""
    warnings: list[str] = field(default_factory=list)
    error_line: int | None = None
    failing_rows: FailingRows | None = None
    run_number: int | None = None
    """The number of its latest run, whether that has ended or not."""
    is_running: bool = False
    """Whether a script is still writing its recording."""
    inquiry: Inquiry | None = None
    """The last question about the rows of the view's run."""
    _compared: Recording | None = None
    _version: tuple[int, bool] | None = None
    _completed: list[Recording] = field(default_factory=list)
    """Its last run that reached its end. "Both engines" leaves two."""

    def __post_init__(self) -> None:
        if isinstance(self.entry, SavedRun):
            self._show_saved(self.entry)

    @property
    def is_unread(self) -> bool:
        return self.path is not None and self.view is None

    @property
    def path(self) -> Path | None:
        """The file, if it is one of a folder's recordings."""
        return self.entry.path if isinstance(self.entry, SavedRun) else None

    def read(self, *, is_running: bool = False) -> bool:
        """Load a folder's recording, and say so, unless it is as it was. A running query's is a draft."""
        if self.path is None:
            return False
        try:
            version = self.path.stat().st_mtime_ns, is_running
            if version == self._version:
                return False
            self._version, self.is_running = version, is_running
            run = run_at(self.path)
        except (OSError, RecordingError, TooLargeError) as error:
            self.notice, self.is_running = str(error), False
            return False
        self._completed = []  # An earlier draft is no earlier run.
        is_draft = is_running and run.view and run.view.recording.outcome.status == "incomplete"
        self._show_saved(replace(run, view=as_running(run.view)) if is_draft and run.view else run)
        return True

    def _show_saved(self, run: SavedRun) -> None:
        self.show(run.view)
        nodes = self.recording.nodes if self.recording else []
        self.warnings = list(dict.fromkeys(text for node in nodes for text in node.warnings))

    def options_for(self, draft: Draft) -> Options:
        """The options to run a draft with. A lesson has its own, which the draft's settings change."""
        own = self.entry.lesson.options if isinstance(self.entry, LessonQuery) else Options()
        choices = draft.model_dump(include={"disabled_rules", "build_sides"})
        return own.model_copy(update=draft.settings.model_dump(exclude_unset=True) | choices)

    def with_lesson(self, view: View, options: Options, following: Lesson | None) -> View:
        """The view with the lesson's text and checked claims, if this document is a lesson."""
        if not isinstance(self.entry, LessonQuery):
            return view
        lesson = self.entry.lesson
        text = view.files[lesson.query.file]
        guide = guide_to(lesson, view.recording, view.results, changes_to(lesson, text, options), text)
        outcome = outcome_in(lesson, view.recording.outcome, text)
        recording = (
            view.recording.model_copy(update={"outcome": outcome}) if outcome.message else view.recording
        )
        return view.model_copy(update={"guide": with_link_to(following, guide), "recording": recording})

    @property
    def is_sql(self) -> bool:
        return not isinstance(self.entry, SavedRun) and self.entry.file.is_sql

    def is_changed_by(self, draft: Draft) -> bool:
        """Whether the draft has other text than the entry, or other settings than its lesson."""
        assert not isinstance(self.entry, SavedRun)
        has_settings = isinstance(self.entry, LessonQuery) and bool(draft.settings.model_fields_set)
        return draft.text != self.entry.file.text or has_settings

    @property
    def recording(self) -> Recording | None:
        return self.view.recording if self.view and self.view.recording.nodes else None

    def show(self, view: View | None) -> None:
        """Put a new run on show, and compare it with the last one that reached its end."""
        self.view = view
        engine = view.recording.engine.name if view else None
        on_its_engine = (each for each in self._completed if each.engine.name == engine)
        self.previous = next(on_its_engine, self._completed[0] if self._completed else None)
        if view and view.beside:
            self.compare_with(ON_MORSELFLOW, view.beside.recording if view.beside.recording.nodes else None)
        else:
            self.compare_with(PREVIOUS_RUN, self.previous)
        recordings = [each.recording for each in (view and view.beside, view) if each]
        self._completed = [each for each in recordings if each.outcome.status == "ok"] or self._completed

    def ask(self, action: Ask, worker: Worker, *, is_busy: bool) -> None:
        """Start on a question, unless that would end a run."""
        if self.inquiry:
            self.inquiry.cancel(worker)
        view = self.view and (self.view.beside if action.beside else self.view)
        self.inquiry = Inquiry(action.question, action.beside) if action.question and view else None
        if self.inquiry and is_busy:
            self.inquiry.refuse("Another query is running. Ask again when it has ended.")
        elif self.inquiry and view:
            self.inquiry.start(view.recording, self._compared, worker)

    def compare_with(self, label: str, other: Recording | None) -> None:
        ours, self._compared, self.inquiry = self.recording, other, None
        comparison = compare(with_digests(other), with_digests(ours)) if other and ours else None
        self.baseline = label if comparison else None
        self.view_json = (
            self.view.model_copy(update={"comparison": comparison}).model_dump_json() if self.view else None
        )
