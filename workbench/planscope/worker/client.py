"""The page's side of a worker. No call here waits for the process."""

import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from planscope.capture.processes import ended_by, kill_family
from planscope.debugging.live import Condition, Order
from planscope.queries.job import LOADING_KERNELS, Options, Progress, ended
from planscope.queries.query_file import QueryFile
from planscope.queries.questions import Question
from planscope.recording.model import Recording, Status
from planscope.worker.messages import (
    Cancel,
    Command,
    Finished,
    Message,
    Start,
    Update,
    Warm,
    receive,
    send,
)
from planscope.worker.process import new_process

# After Cancel, the process is killed if the query has not ended in this long. The engine stops between two
# library calls, and then removes its spill files. Polars, and a file's own Python, may never stop.
_ENGINES_GRACE_SECONDS = 2.0
_GRACE_SECONDS = 0.6


@dataclass(eq=False)
class Run:
    """A query that was handed to a worker. The worker's reader thread keeps it up to date."""

    file: QueryFile
    options: Options
    starts_paused: bool = False
    conditions: list[Condition] = field(default_factory=list)
    question: Question | None = None
    number: int = field(default_factory=count(1).__next__)
    ordered: int = 0
    """The number of the last order that was passed on."""
    update: Update | None = None
    reported: threading.Event = field(default_factory=threading.Event)
    progress: Progress = field(default=Progress(LOADING_KERNELS))
    cancelled: bool = False
    finished: Finished | None = None
    over: threading.Event = field(default_factory=threading.Event)

    @property
    def snapshot(self) -> Recording | None:
        return self.update.snapshot if self.update else None

    @property
    def is_paused(self) -> bool:
        return bool(self.update and self.update.live and self.update.live.pause) and not self.cancelled

    def apply_update(self, update: Update) -> None:
        self.progress, self.update = Progress(update.activity, update.share), update
        self.reported.set()

    def finish(self, finished: Finished) -> None:
        self.finished = finished
        self.reported.set()
        self.over.set()

    def cut_short(self, status: Status, message: str) -> None:
        """Finish the run with as much as the worker had reported."""
        recording = ended(self.snapshot, status, message).model_copy(update={"name": self.file.name})
        self.finish(Finished(recording=recording))


class Worker:
    """Runs one query at a time in a warm process, and starts another process if that one dies."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._warm = self._closing = False
        self._current: Run | None = None
        self._next: Run | None = None

    def warm_up(self) -> None:
        """Start the process now, so that the first query does not wait for it."""
        with self._lock:
            if self._process is not None:
                return
            self._process = new_process()
            threading.Thread(target=self._read, args=(self._process,), daemon=True).start()

    def start(
        self, file: QueryFile, options: Options, *, paused: bool = False, conditions: Sequence[Condition] = ()
    ) -> Run:
        """Run a query, in place of any that is running."""
        with self._lock:
            self.cancel()
            run = self._next = Run(file, options, paused, list(conditions))
            self._advance()
            return run

    def ask(self, question: Question, file: QueryFile, options: Options) -> Run:
        """Have a question about a query's rows answered, in place of anything that is running."""
        with self._lock:
            self.cancel()
            run = self._next = Run(file, options, question=question)
            self._advance()
            return run

    def order(self, run: Run, order: Order) -> None:
        with self._lock:
            run.ordered = order.number
            if run is self._current and order.action == "cancel":
                self.cancel()
            elif run is self._current:
                self._send(Command(order=order))

    def cancel(self) -> None:
        with self._lock:
            if self._next:
                self._next.cut_short("cancelled", "The query was cancelled.")
                self._next = None
            if self._current and not self._current.cancelled:
                self._current.cancelled = True
                self._send(Cancel())
                is_in_the_engine = self._current.update and self._current.update.live
                grace = _ENGINES_GRACE_SECONDS if is_in_the_engine else _GRACE_SECONDS
                timer = threading.Timer(grace, self._kill_if_running, [self._current])
                timer.daemon = True
                timer.start()

    def close(self) -> None:
        """End the process, once its query has been cancelled and has removed its spill files."""
        with self._lock:
            self.cancel()
            self._closing = self._process is not None
            self._advance()

    def _advance(self) -> None:
        """Hand over the waiting run, as soon as there is a process that can take it."""
        if self._closing and self._current is None and self._process:
            kill_family(self._process.pid)
        if self._closing or self._next is None or self._current is not None:
            return
        self.warm_up()
        if self._warm:
            run = self._current = self._next
            self._next = None
            run.progress = Progress(f"Reading {run.file.name}")
            self._send(
                Start(
                    file=run.file,
                    options=run.options,
                    paused=run.starts_paused,
                    conditions=run.conditions,
                    question=run.question,
                )
            )

    def _send(self, message: Message) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):  # The process has died, which the reader is about to report.
            send(self._process.stdin, message)

    def _kill_if_running(self, run: Run) -> None:
        with self._lock:
            if self._current is run and self._process:
                kill_family(self._process.pid)

    def _read(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        try:
            with suppress(OSError), process:
                for message in receive(process.stdout):
                    with self._lock:
                        self._handle(message)
                        self._advance()
        finally:
            with self._lock:
                self._handle_exit(process.wait())
                self._advance()

    def _handle(self, message: Message) -> None:
        match message, self._current:
            case Warm(), _:
                self._warm = True
            case Update() as update, Run() as run:
                run.apply_update(update)
            case Finished() as finished, Run() as run:
                self._current = None
                run.finish(finished)

    def _handle_exit(self, exit_code: int) -> None:
        # A process that dies as it starts takes the waiting run with it, or it would be started for ever.
        lost_run = self._current if self._warm else self._next
        if not self._warm:
            self._next = None
        self._process, self._warm, self._current = None, False, None
        self._closing = False
        if lost_run and lost_run.cancelled:
            lost_run.cut_short("cancelled", "The query was cancelled.")
        elif lost_run:
            lost_run.cut_short("killed", _exit_message(exit_code))


def _exit_message(exit_code: int) -> str:
    if exit_code >= 0:
        return f"The worker process exited with code {exit_code} before the query had finished."
    return f"The worker process {ended_by(-exit_code)}"
