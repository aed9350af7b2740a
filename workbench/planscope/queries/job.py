"""One run of one query file, which another thread can watch and cancel."""

import gc
import threading
from collections.abc import Callable
from contextlib import ExitStack, chdir, nullcontext
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

import morselflow
import planscope_gallery
from morselflow.api.tables import TableFiles
from morselflow.exceptions import QueryCancelledError
from morselflow.query import warm_up
from planscope.adapter.choosing import for_morselflow
from planscope.capture.morselflow.recorder import Recorder, plan
from planscope.capture.polars.in_process import PolarsRecorder, is_polars, polars_plan
from planscope.capture.tap.digests.hooks import note_sinks
from planscope.capture.tap.importing import on_import
from planscope.data.audit.entry import with_audit
from planscope.debugging.debugger import Debugger
from planscope.queries.evaluation import EngineName, Query, evaluate
from planscope.queries.failure import explain
from planscope.queries.on_polars import polars_settings, unused_settings
from planscope.queries.query_file import QueryFile
from planscope.recording.model import Engine, Outcome, Recording, Side, Status, frames_of, keep_digests
from planscope.recording.sources import place_text
from planscope.recording.urls import without_secrets

T = TypeVar("T")

LOADING_KERNELS = "Loading the engine"
COMPILING = "Compiling the engine's kernels. Only the first start has to."


def warm_up_process(on_compiling: Callable[[float], None] = lambda share: None) -> None:
    """Load the engine, and hide all that it made from the garbage collector, whose pauses nodes would pay."""
    warm_up(on_compiling)
    _freeze_once()


_freeze_once = cache(gc.freeze)

ReadOptions = dict[str, str | bool | int | None]


class Options(BaseModel):
    """The settings of a run. None leaves a setting at its default."""

    engine: EngineName | None = None
    """The engine to run on, whichever the file imports."""
    threads: int | None = None
    lanes: int | None = None
    memory_limit: str | None = None
    morsel_rows: int | None = None
    scale: float | None = None
    disabled_rules: list[str] = []
    build_sides: dict[str, Side] = {}
    """Joins to force, by node id."""
    keep_rows: int | None = None
    digest: bool = False
    """Whether the recording is to keep a digest of each result."""
    audit: bool = False
    working_folder: Path | None = None
    """Where the query's relative paths start."""
    tables: dict[str, Path] = {}
    """What the names in a SQL query stand for."""
    read_options: dict[str, ReadOptions] = {}
    """How the files of a table are read, by the table's name."""
    uploads: dict[str, Path] = {}
    """Where the files that were uploaded to the page lie, by their names."""
    notes_unused_settings: bool = False
    """On Polars, a setting that it cannot take gets a note in the recording, in place of an error."""


class QueryFailedError(Exception):
    """Its message names the cause and the user's line."""


class Progress(NamedTuple):
    activity: str
    share: float | None = None


class Job:
    """Evaluates a query's file and records its run. If that fails, the recording's outcome says why."""

    def __init__(
        self,
        file: QueryFile,
        options: Options,
        *,
        scale_must_matter: bool = False,
        recorder: Recorder | None = None,
    ) -> None:
        self.error_line: int | None = None
        self.on_start: Callable[[], None] = lambda: None
        """Called when the plan is made, before any of it runs."""
        self._file = file
        self._options = options
        self._scale_must_matter = scale_must_matter
        self._recorder = recorder or Recorder(options.keep_rows)
        self._recorder.warm_up = self._warm_up
        self._recorder.on_start = lambda: self.on_start()
        self._progress = Progress(f"Reading {file.name}")
        self._scale: float | None = None
        self._running = self._is_loading = False
        self._cancelled = False
        self._is_auditing = False
        self._audit_cancelled = threading.Event()

    def run(self) -> Recording:
        execute = self._execute_and_digest if self._options.digest else self._execute
        return self._record((lambda query: self._audited(execute, query)) if self._options.audit else execute)

    def plan(self) -> Recording:
        return self._record(lambda query: polars_plan(query) if is_polars(query) else plan(query))

    @property
    def file(self) -> QueryFile:
        return self._file

    def ask(self, question: Callable[[Query], T]) -> T:
        """What the function makes of the file's query, under the job's settings. Raises QueryFailedError."""
        answers = []

        def action(query: Query) -> Recording:
            answers.append(question(query))
            return ended(None, "not-run", "")

        outcome = self._record(action).outcome
        if outcome.status == "cancelled":
            raise KeyboardInterrupt
        if not answers:
            raise QueryFailedError(outcome.message)
        return answers[0]

    def progress(self) -> Progress:
        return (
            Progress(f"Running {self._file.name}", self._recorder.progress())
            if self._running and not (self._is_auditing or self._is_loading)
            else self._progress
        )

    def snapshot(self) -> Recording | None:
        """The run so far, once the engine has started."""
        return self._labelled(self._recorder.snapshot()) if self._running else None

    def cancel(self) -> None:
        self._cancelled = True
        self._audit_cancelled.set()
        self._recorder.cancel()

    def _record(self, action: Callable[[Query], Recording]) -> Recording:
        options = self._options
        scale = planscope_gallery.DEFAULT_SCALE if options.scale is None else options.scale
        try:
            with (
                chdir(options.working_folder) if options.working_folder else nullcontext(),
                morselflow.Config(
                    threads=options.threads,
                    lanes=options.lanes,
                    morsel_rows=options.morsel_rows,
                    memory_limit=options.memory_limit,
                    disabled_rules=options.disabled_rules or None,
                ),
                planscope_gallery.dataset(scale, report=self._report) as data,
                ExitStack() as undo,
            ):
                if options.digest:
                    on_import(undo, "polars", lambda: note_sinks(undo))
                read = {
                    name: TableFiles(options.tables[name], own) for name, own in options.read_options.items()
                }
                query = evaluate(self._file, options.engine, {**options.tables, **read}, options.uploads)
                self._scale = scale if data.used else None
                if data.used or not self._scale_must_matter:
                    return self._labelled(action(query))
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            return self._labelled(self._failed(error))
        raise planscope_gallery.DataError(
            f"--scale sizes the gallery's data, which {self._file.file} does not read."
        )

    def _execute_and_digest(self, query: Query) -> Recording:
        recording = self._execute(query)
        keep_digests(recording, self._recorder.digests(query, frames_of(recording)))
        return recording

    def _audited(self, execute: Callable[[Query], Recording], query: Query) -> Recording:
        def report(activity: str, share: float) -> None:
            self._is_auditing = True
            self._report(f"Auditing: {activity}", share)

        return with_audit(
            lambda: execute(query),
            query,
            keep_rows=self._options.keep_rows,
            report=report,
            cancelled=self._audit_cancelled,
        )

    def _execute(self, query: Query) -> Recording:
        is_debugged = isinstance(self._recorder, Debugger) and self._recorder.pausing
        if is_polars(query) and not (is_debugged or self._options.engine == "morselflow"):
            return self._execute_on_polars(query)
        self._report(f"Running {self._file.name}", None)
        self._running = True
        return self._recorder.run(for_morselflow(query), self._options.build_sides)

    def _warm_up(self) -> None:
        self._progress, self._is_loading = Progress(LOADING_KERNELS), True
        try:
            warm_up_process(lambda share: self._report(COMPILING, share))
        finally:
            self._is_loading = False

    def _execute_on_polars(self, query: Query) -> Recording:
        options = self._options
        unused = unused_settings(options.model_dump()) if options.notes_unused_settings else {}
        options = Options.model_validate(options.model_dump(exclude=set(unused)))
        own = options.model_dump(include={"lanes", "memory_limit", "disabled_rules"})
        with polars_settings(options.threads, options.morsel_rows, own):
            self._recorder = PolarsRecorder(options.keep_rows, notes_the_call=False, is_audited=options.audit)
            self._report(f"Running {self._file.name}", None)
            self._running = True
            recording = self._recorder.run(query, options.build_sides)
        return recording.model_copy(update={"notes": [*recording.notes, *unused.values()]})

    def _report(self, activity: str, share: float | None) -> None:
        if self._cancelled:
            raise QueryCancelledError("The query was cancelled.")
        self._progress = Progress(activity, share)

    def _failed(self, error: BaseException) -> Recording:
        status: Status = "cancelled"
        message = "The query was cancelled."
        if not isinstance(error, QueryCancelledError | KeyboardInterrupt):
            status = "error"
            message, self.error_line = explain(error, self._file.file)
        partial = getattr(error, "recording", None) if self._running else None
        if partial and (source := partial.outcome.source):  # Polars' own message names no line.
            message += f"\n  {place_text(source)}"
            self.error_line = source.line if source.file == self._file.file else self.error_line
        return ended(partial, status, message)

    def _labelled(self, recording: Recording) -> Recording:
        return recording.model_copy(update={"name": self._file.name, "tpch_scale": self._scale})


def ended(partial: Recording | None, status: Status, message: str) -> Recording:
    """What was recorded of a run that did not finish, which may be nothing, with the reason."""
    if partial is None:
        outcome = Outcome(status=status, message=message)
        return Recording(engine=Engine(name="morselflow"), outcome=outcome, nodes=[], pipes=[])
    outcome = partial.outcome.model_copy(update={"status": status, "message": without_secrets(message)})
    return partial.model_copy(update={"outcome": outcome})
