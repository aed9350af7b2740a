"""Running a script to its end, and recording its queries into a folder."""

import gc
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from planscope.capture.polars.entry import Entry
from planscope.capture.polars.listener import Listener
from planscope.capture.polars.session import Session
from planscope.capture.script.background import Background
from planscope.capture.script.endings import as_a_shell_reports
from planscope.capture.script.folder import Folder, content_of
from planscope.capture.script.job import JobMarker
from planscope.capture.script.launching import passing_signals_on, standby_reader
from planscope.capture.script.process import ScriptProcess

# Lines get their times when they are read, so the thread that writes recordings must give way quickly.
_SWITCH_SECONDS = 0.0005
_OBJECTS_PER_COLLECTION = 50_000
"""More than a recording has, so that one is written and gone before it is ever searched."""

Watcher = Callable[[Callable[[], list[Entry]]], AbstractContextManager[None]]
"""It is entered while the script runs, with a function that gives the queries that have not ended."""


class ScriptRun(NamedTuple):
    code: int
    """As a shell reports it: 128 and the number for a signal."""
    death: str | None
    """Why the script ended, unless it exited by itself."""
    session: Session
    folder: Folder


def record_script(process: ScriptProcess, path: Path, watcher: Watcher | None = None) -> ScriptRun:
    """Raises OSError if the script cannot be started."""
    gc.freeze()  # Searching the libraries for garbage would take time from the script.
    usual_interval, usual_thresholds = sys.getswitchinterval(), gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    sys.setswitchinterval(_SWITCH_SECONDS)
    background = Background(content_of)
    listener = Listener(process.resident)
    job = JobMarker.starting(process.script)
    folder = Folder(path, listener, job, background)
    code = 0
    with standby_reader(listener.reading_end), passing_signals_on(process.send_signal):
        try:
            process.start(listener)
            with watcher(listener.running) if watcher else nullcontext():
                code = process.wait(lambda: bool(listener.running()))
        finally:
            ending, wall_ns = process.ending(code), job.elapsed_ns()
            listener.stop(ending)
            process.close()
            folder.close()
            sys.setswitchinterval(usual_interval)
            gc.set_threshold(*usual_thresholds)
            gc.unfreeze()
    code, death = as_a_shell_reports(code, ending)
    files = [saved.file for saved in folder.saved.values()]
    job.add_end(files, listener.session, code=code, message=death, wall_ns=wall_ns)
    return ScriptRun(code, death, listener.session, folder)
