"""What one browser tab has open, and what the user can do to it. Nothing here draws."""

from itertools import count

from planscope.app.documents import Document, GalleryQuery, SavedRun, built_in
from planscope.app.sheet import PREVIOUS_RUN, Choices, Sheet
from planscope.queries.job import Options
from planscope.recording.model import Recording
from planscope.render.limits import TooLargeError
from planscope.render.view import view_of
from planscope.worker.client import Run, Worker


class Desk:
    def __init__(self, opening: Document | None) -> None:
        self.sheets = {document.label: Sheet(document) for document in built_in()}
        self.label = ""
        self.running: tuple[Sheet, Run] | None = None
        self.wants_run = False
        self.revision = 0
        """Rises whenever the editor must take its text from the sheet, and not the other way round."""
        if opening is None or isinstance(opening, GalleryQuery):
            examples = (
                label for label, sheet in self.sheets.items() if isinstance(sheet.document, GalleryQuery)
            )
            self.pick(opening.label if opening else next(examples))
        else:
            self.open(opening)

    @property
    def sheet(self) -> Sheet:
        return self.sheets[self.label]

    def pick(self, label: str) -> None:
        self.label = label
        self.revision += 1
        self.wants_run = isinstance(self.sheet.document, GalleryQuery) and not self.sheet.edited
        if self.wants_run:
            self.sheet.choices = Choices()

    @property
    def baselines(self) -> dict[str, Recording]:
        """The runs that the one on show can be compared with."""
        others = {label: sheet.recording for label, sheet in self.sheets.items() if sheet is not self.sheet}
        return {label: run for label, run in {PREVIOUS_RUN: self.sheet.previous, **others}.items() if run}

    def run_with(self, choices: Choices) -> None:
        self.sheet.choices, self.wants_run = choices, True

    def open(self, document: Document) -> None:
        """Put a file at the top of the list. One of the same name stays, since it may hold edits."""
        labels = (document.label if n == 1 else f"{document.label} ({n})" for n in count(1))
        label = next(label for label in labels if label not in self.sheets)
        self.sheets = {label: Sheet(document), **self.sheets}
        self.pick(label)

    def edit(self, text: str) -> None:
        if text != self.sheet.text:
            self.sheet.text, self.sheet.error_line = text, None

    def revert(self) -> None:
        self.sheets[self.label] = Sheet(self.sheet.document)
        self.pick(self.label)

    def run(self, worker: Worker, options: Options) -> Run:
        sheet = self.sheet
        assert not isinstance(sheet.document, SavedRun)
        file = sheet.document.file
        name = (
            f"{file.name} (edited)"
            if sheet.edited and isinstance(sheet.document, GalleryQuery)
            else file.name
        )
        # A forced side belongs to a node's id, which means another node once the text has changed.
        if sheet.view is None or sheet.view.files.get(file.file) != sheet.text:
            sheet.choices.build_sides = {}
        options = options.model_copy(update=sheet.choices.model_dump())
        run = worker.start(file.model_copy(update={"name": name, "text": sheet.text}), options)
        self.running, self.wants_run = (sheet, run), False
        return run

    def collect(self) -> None:
        """If the run has finished, give its sheet the outcome."""
        if self.running is None:
            return
        sheet, run = self.running
        if run.finished is None:
            return
        self.running = None
        sheet.error_line = run.finished.error_line if sheet.text == run.file.text else None
        try:
            sheet.show(view_of(run.finished.recording, run.finished.results, {run.file.file: run.file.text}))
        except TooLargeError as error:
            sheet.show(None)
            sheet.notice = f"{run.finished.recording.outcome.message or 'The query ran.'} {error}"
