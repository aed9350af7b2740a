"""The server's state for one browser tab, and the actions that change it. Nothing here draws."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count, pairwise
from pathlib import Path
from uuid import uuid4

from planscope.app.actions import (
    Ask,
    ChooseRuns,
    Compare,
    Draft,
    OpenRecording,
    ProveFix,
    Restore,
    RunQuery,
    Show,
)
from planscope.app.asking import note_origin
from planscope.app.catalog import TableCatalog
from planscope.app.document import PREVIOUS_RUN, Document
from planscope.app.entries import (
    Entry,
    GalleryQuery,
    LessonQuery,
    Opening,
    OwnQuery,
    SavedRun,
    address_of,
    built_in,
    is_ours,
    own_lessons,
)
from planscope.app.fixing import Proof, fixed_texts
from planscope.app.folder_tab import FolderTab
from planscope.app.folders import RunFolder
from planscope.lessons.lesson import Lesson
from planscope.queries.job import Options
from planscope.queries.query_file import QueryFile
from planscope.render.graphviz.limits import TooLargeError
from planscope.render.html.view import View, view_of
from planscope.worker.client import Run, Worker


@dataclass(frozen=True)
class Request:
    """A run that is wanted."""

    document: Document
    action: RunQuery
    is_asked_for: bool = True
    """False for the run that a query from the gallery gets when it is picked."""
    beside: View | None = None
    """For the second half of "Both engines", which is on Polars: the run on morselflow."""


@dataclass(frozen=True)
class Pick:
    """The server's wish that the browser turn to a document, as after an upload."""

    number: int
    label: str
    run: bool = False


class Session:
    """One tab's documents, the one on show, its tables, its worker, and the run that is going on."""

    def __init__(self, opening: Opening, catalog: TableCatalog, worker: Worker) -> None:
        self.name = uuid4().hex
        """Tells the browser when the server has started its tab afresh."""
        self.catalog = catalog
        self.worker = worker
        self.documents: dict[str, Document] = {}
        self.label = ""
        self.picked = Pick(0, "")
        self.running: tuple[Request, Run] | None = None
        self.proof: Proof | None = None
        """Of the fix that was last applied."""
        self.message: str | None = None
        """What the user should know of the last action, such as why a file was refused."""
        self.folder = FolderTab(opening) if isinstance(opening, RunFolder) else None
        self._opening = opening
        self._opened: list[str] = []
        """The labels of the files that were opened in this tab, the latest first."""
        self._wanted: Request | None = None

    def begin_visit(self, address: Mapping[str, str]) -> None:
        """The page was loaded or reloaded. Raises LessonError or OSError."""
        opening, is_first = self._opening, not self.documents
        own = own_lessons(opening) if isinstance(opening, Path) else []
        # A teacher's lesson takes the place of one of ours that has its name.
        taken = [address_of(entry) for entry in own]
        entries = own + [entry for entry in built_in() if address_of(entry) not in taken]
        if self.folder:
            entries[:0] = [
                SavedRun(self.folder.summary_label),
                *map(self.folder.entry_for, self.folder.latest_files()),
            ]
        known = self.documents
        self.documents = {label: known[label] for label in self._opened}
        for entry in entries:
            is_known = entry.label in known and known[entry.label].entry == entry
            self.documents.setdefault(entry.label, known[entry.label] if is_known else Document(entry))

        if is_first and isinstance(opening, OwnQuery | LessonQuery | SavedRun):
            self.open(opening)
        elif self.label in self.documents:
            self.pick(self.label)
        elif self.folder:
            self.pick(self.folder.summary_label)
        elif isinstance(opening, GalleryQuery):
            self.pick(opening.label)
        else:
            self.pick(next(each.label for each in entries if each in own or isinstance(each, GalleryQuery)))
        if address:
            self._go_to(address)

    def _go_to(self, address: Mapping[str, str]) -> None:
        for label, document in self.documents.items():
            if address_of(document.entry) == address:
                self.pick(label)
                return
        kind = "lesson" if "lesson" in address else "query"
        self.message = f"The URL names a {kind} that is not here, so the page has opened on something else."

    @property
    def document(self) -> Document:
        return self.documents[self.label]

    def take(
        self, action: Show | RunQuery | Compare | Ask | ProveFix | OpenRecording | ChooseRuns | Restore
    ) -> None:
        """Carry out an action of the browser's. A run is only noted here, and `advance` starts it."""
        if isinstance(action, Restore):
            if action.label not in self.documents:
                file = QueryFile(name=action.label, file=action.file, text="")
                self._add(action.label, OwnQuery(file))
            return
        if isinstance(action, OpenRecording | ChooseRuns):
            self._take_for_folder(action)
            return
        document = self.documents.get(action.label)
        if document is None:
            self.message = f"{action.label} is no longer here. Reload the page."
            return
        match action:
            case Show():
                self._show(action.label, action.draft)
            case RunQuery():
                self._wanted, self.message = Request(document, action), None
            case Ask():
                document.ask(action, self.worker, is_busy=self.is_busy)
            case Compare():
                self._compare(document, action.baseline)
            case ProveFix():
                self._prove(document, action)

    def _prove(self, document: Document, action: ProveFix) -> None:
        if self.proof:
            self.proof.cancel()
        view, index = document.view, action.finding
        if index is None or not (view and document.ran) or action.run != document.run_number:
            return
        if dict(enumerate(fixed_texts(view))).get(index) is not None:
            self.proof = Proof(view, index, *self._query_of(document, document.ran))

    def _show(self, label: str, draft: Draft | None) -> None:
        """A query from the gallery runs if it is unchanged, and that run is not on show already."""
        if label != self.label:
            self.label, self.message = label, None
        document = self.document
        self.read(document)
        if self._wanted and self._wanted.is_asked_for:
            return
        self._wanted = None
        if draft is None or not is_ours(document.entry) or document.is_changed_by(draft):
            return
        has_run = document.ran and document.ran.model_copy(update={"breakpoints": draft.breakpoints}) == draft
        if not self.is_running_on_show and not has_run:
            self._wanted = Request(document, RunQuery(label=label, draft=draft), is_asked_for=False)

    def _take_for_folder(self, action: OpenRecording | ChooseRuns) -> None:
        if self.folder and isinstance(action, ChooseRuns):
            self.folder.choose(action)
        elif self.folder and isinstance(action, OpenRecording) and Path(action.file) in self.folder.files():
            for file in self.folder.latest_files():  # Some may have come since the page was loaded.
                self._listed(file)
            self.pick(self._listed(Path(action.file)))
            self._compare_with_partner(self.document)

    def _listed(self, file: Path) -> str:
        """The label of one of the folder's recordings, which is put in the list if it is not there yet."""
        assert self.folder
        entry = self.folder.entry_for(file)
        if entry.label not in self.documents:
            listed = list(self.documents.items())
            last = max(
                at
                for at, (label, each) in enumerate(listed)
                if each.path or label == self.folder.summary_label
            )
            listed.insert(last + 1, (entry.label, Document(entry)))
            self.documents = dict(listed)
        return entry.label

    def read(self, document: Document) -> None:
        """Bring one of the folder's recordings up to date."""
        if self.folder and document.path and document.read(is_running=self.folder.is_running(document.path)):
            self._compare_with_partner(document)

    def _compare_with_partner(self, document: Document) -> None:
        assert self.folder and document.path
        if not document.is_running and (partner := self.folder.partner_of(document.path)):
            self._compare(document, self._listed(partner))

    @property
    def is_following(self) -> bool:
        """Whether what is on show changes with the folder."""
        return self.folder is not None and (
            self.label == self.folder.summary_label or self.document.is_running
        )

    def pick(self, label: str, *, run: bool = False) -> None:
        """Have the browser turn to a document. With `run`, it then asks for a run."""
        self.label, self.picked = label, Pick(self.picked.number + 1, label, run)
        self.read(self.document)

    def open(self, entry: Entry, *, run: bool = False) -> None:
        """Put a file at the top of the list. One of the same name stays, since it may have edits."""
        labels = (entry.label if n == 1 else f"{entry.label} ({n})" for n in count(1))
        label = next(label for label in labels if label not in self.documents)
        self._add(label, entry)
        self.pick(label, run=run)

    def _add(self, label: str, entry: Entry) -> None:
        self._opened.insert(0, label)
        self.documents = {label: Document(entry), **self.documents}

    @property
    def baselines(self) -> list[str]:
        """The runs that the one on show can be compared with."""
        others = [
            label
            for label, document in self.documents.items()
            if document is not self.document and (document.recording or document.is_unread)
        ]
        return [PREVIOUS_RUN, *others] if self.document.previous else others

    def compare_with(self, label: str) -> None:
        """Compare the run on show with the baseline that has this label."""
        self._compare(self.document, label)

    def _compare(self, document: Document, label: str) -> None:
        if other := self.documents.get(label):
            other.read(is_running=other.is_running)
        document.compare_with(label, other.recording if other else document.previous)

    def reads_tpch(self, document: Document) -> bool:
        """Whether a document's SQL has TPC-H's tables. The user's own SQL has them until it has others."""
        entry = document.entry
        if isinstance(entry, SavedRun) or not entry.file.reads_tpch:
            return False
        return not (isinstance(entry, OwnQuery) and self.catalog.tables)

    @property
    def is_busy(self) -> bool:
        return self.running is not None and self.running[1].finished is None

    @property
    def is_running_on_show(self) -> bool:
        return self.running is not None and self.running[0].document is self.document

    def advance(self) -> Run | None:
        """Collect a run that has ended, and start the one that is wanted. Returns the run that it started."""
        if self.running and self.running[1].finished:
            self._collect(*self.running)
        request = self._wanted
        if request is None:
            return None
        if self.running:
            earlier, run = self.running
            is_the_users = earlier.is_asked_for or run.is_paused
            if is_the_users and not request.is_asked_for:
                return None  # A pick waits for what the user has started or paused.
            if is_the_users and earlier.document is not request.document:
                kind = "paused run" if run.is_paused else "run"
                self.message = f"The {kind} of {run.file.name} was ended, to make way for this one."
        self._wanted = None
        run = self._start(request)
        self.running, request.document.run_number = (request, run), run.number
        return run

    def _query_of(self, document: Document, draft: Draft) -> tuple[QueryFile, Options]:
        assert not isinstance(document.entry, SavedRun)
        file = document.entry.file
        is_edited = document.is_changed_by(draft) and isinstance(document.entry, GalleryQuery | LessonQuery)
        name = f"{file.name} (edited)" if is_edited else file.name
        reads_tpch = self.reads_tpch(document)
        file = file.model_copy(update={"name": name, "text": draft.text, "reads_tpch": reads_tpch})
        options = self.catalog.added_to(document.options_for(draft))
        options.notes_unused_settings = True
        return file, options

    def _start(self, request: Request) -> Run:
        draft, mode = request.action.draft, request.action.mode
        if self.proof:  # Its times would be those of a busy machine.
            self.proof.cancel()
        file, options = self._query_of(request.document, draft)
        options.audit = options.audit or mode == "audit"
        if mode == "both":
            options.engine = "polars" if request.beside else "morselflow"
        return self.worker.start(file, options, paused=mode == "debug", conditions=draft.breakpoints)

    def _collect(self, request: Request, run: Run) -> None:
        assert run.finished is not None
        document = request.document
        finished = self.catalog.reworded(run.finished, is_sql=document.is_sql)
        self.running = None
        note_origin(finished.recording, run)
        view: View | None = None
        try:
            view = view_of(finished.recording, finished.results, {run.file.file: run.file.text})
        except TooLargeError as error:
            document.notice = f"{finished.recording.outcome.message or 'The query ran.'} {error}"
        if view and request.beside:
            view = view.model_copy(update={"beside": request.beside})
        elif view and request.action.mode == "both" and not run.cancelled:
            if not (self._wanted and self._wanted.is_asked_for):
                self._wanted = replace(request, beside=view)
                return
        elif view:
            view = document.with_lesson(view, run.options, self._lesson_after(document))
        document.ran, document.warnings = request.action.draft, finished.warnings
        document.error_line, document.failing_rows = finished.error_line, finished.failing_rows
        document.show(view)

    def _lesson_after(self, document: Document) -> Lesson | None:
        """The next lesson in the list, unless that belongs to another course."""
        for one, other in pairwise(each.entry for each in self.documents.values()):
            if one is document.entry and isinstance(one, LessonQuery) and isinstance(other, LessonQuery):
                return other.lesson if one.file.folder == other.file.folder else None
        return None

    def forget(self) -> None:
        """Start afresh, with no upload, no opened file and no run."""
        self.close()
        self.name, self.catalog = uuid4().hex, TableCatalog(self.catalog.given)
        self.documents, self._opened, self.label = {}, [], ""
        self.running = self._wanted = self.message = None
        self.begin_visit({})

    def close(self) -> None:
        """End the worker, and delete the uploads."""
        if self.proof:
            self.proof.cancel()
        self.worker.close()
        self.catalog.close()
