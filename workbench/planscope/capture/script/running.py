"""Running a script to its end, and recording its queries into a folder."""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from planscope.capture.polars.entry import Entry
from planscope.capture.polars.listener import Listener
from planscope.capture.polars.session import Session
from planscope.capture.script.background import Background
from planscope.capture.script.folder import Folder, content_of
from planscope.capture.script.job import JobMarker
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
    job = JobMarker(process.script)
    folder = Folder(path, listener, job, background)
    code = 0
    with _standby_reader(listener.reading_end), process.passing_signals_on():
        try:
            process.start(listener)
            with watcher(listener.running) if watcher else nullcontext():
                code = process.wait(lambda: bool(listener.running()))
        finally:
            ending, wall_ns = process.ending(code), job.elapsed_ns()
            listener.stop(ending)
            folder.close()
            sys.setswitchinterval(usual_interval)
            gc.set_threshold(*usual_thresholds)
            gc.unfreeze()
    code, death = (128 - code, ending.message) if code < 0 else (code, None)
    files = [saved.file for saved in folder.saved.values()]
    job.add_end(files, listener.session, code=code, message=death, wall_ns=wall_ns)
    return ScriptRun(code, death, listener.session, folder)


@contextmanager
def _standby_reader(pipe: int) -> Iterator[None]:
    """A process that empties the pipe if this one is killed, so that the script's query can go on.

    It waits for its stdin to close, which happens when this process dies. The pipe is its descriptor 1.
    """
    command = ["/bin/sh", "-c", "read -r line; exec cat <&1 >/dev/null"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
    ) as reader:
        try:
            yield
        finally:
            reader.kill()
