"""One query in the worker: running it under a debugger, and reporting on it meanwhile."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from morselflow.exceptions import DataWarning
from planscope.capture.morselflow.preview import preview
from planscope.capture.pacing import Pace
from planscope.debugging.debugger import Debugger
from planscope.debugging.live import Order
from planscope.debugging.remote import Remote
from planscope.queries.job import COMPILING, Job
from planscope.recording.model import frames_of
from planscope.worker.messages import Finished, Start, Update, send
from planscope.worker.question_task import digest_of, first_rows

UPDATE_SECONDS = 0.35
# A report holds the GIL, so a large one is sent less often, lest it slow the run that it describes.
_REPORTING_SHARE = 0.08
# Most steps are over this soon. The page then never shows the moment of running in between.
_STEP_SECONDS = 0.1


@contextmanager
def _data_warnings() -> Iterator[list[str]]:
    """Gather the readers' warnings. They are still printed, as are all others."""
    warned: list[str] = []
    show = warnings.showwarning

    def gather(message: Warning | str, *rest: Any, **options: Any) -> None:
        if isinstance(message, DataWarning):
            warned.append(str(message))
        show(message, *rest, **options)

    with warnings.catch_warnings(action="always", category=DataWarning):
        warnings.showwarning = gather
        yield warned


class QueryTask:
    """Runs one query on the calling thread, while a second thread sends the page its progress."""

    def __init__(self, start: Start) -> None:
        self._debugger = Debugger(start.options.keep_rows, paused=start.paused)
        self._remote = Remote(self._debugger, start.conditions)
        self._job = Job(start.file, start.options, recorder=self._debugger)
        self._has_update, self._is_over = threading.Event(), False
        self._debugger.on_stop = self._has_update.set
        self._reporting = threading.Lock()

    def handle_order(self, order: Order) -> None:
        self._remote.obey(order)
        self._has_update.set()

    def cancel(self) -> None:
        self._job.cancel()

    def run(self, replies: IO[bytes]) -> Finished:
        # However soon the process dies, the page then has the plan.
        self._job.on_start = lambda: self._report(replies)
        reporter = threading.Thread(target=self._keep_reporting, args=(replies,), daemon=True)
        reporter.start()
        with _data_warnings() as warned:
            recording = self._job.run()
        with self._debugger.changed:
            self._is_over = True
            self._debugger.changed.notify_all()
        self._has_update.set()
        reporter.join()

        return Finished(
            recording=recording,
            results=[preview(frame) for frame in frames_of(recording)],
            first_rows=[first_rows(frame) for frame in frames_of(recording)],
            digests=[digest_of(frame) for frame in frames_of(recording)],
            warnings=list(dict.fromkeys(warned)),
            error_line=self._job.error_line,
            failing_rows=self._remote.failing_rows(),
        )

    def _keep_reporting(self, replies: IO[bytes]) -> None:
        debugger, pace = self._debugger, Pace(UPDATE_SECONDS, _REPORTING_SHARE)
        while True:
            # Nothing changes in a paused query.
            if self._has_update.wait(None if debugger.stop else pace.interval):
                with debugger.changed:
                    debugger.changed.wait_for(lambda: debugger.stop or self._is_over, _STEP_SECONDS)
                self._has_update.clear()
            if self._is_over:
                return
            with pace.reporting(), suppress(BrokenPipeError):  # The page has gone, and so will this process.
                self._report(replies)

    def _report(self, replies: IO[bytes]) -> None:
        with self._reporting:
            activity, share = self._job.progress()
            with self._debugger.changed:
                live, snapshot = self._remote.live(), self._job.snapshot()
                if activity == COMPILING and snapshot and not live:
                    live = self._remote.before_start(snapshot)
            send(replies, Update(activity=activity, share=share, snapshot=snapshot, live=live))
