"""A progress bar on stderr, for work that turns out to be long."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from planscope.queries.job import Progress

_QUIET_SECONDS = 0.4
_REFRESH_SECONDS = 0.1


@contextmanager
def showing(progress: Callable[[], Progress]) -> Iterator[None]:
    """Watch `progress` while the block runs. Nothing is written unless stderr is a terminal."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield
        return
    over = threading.Event()
    watcher = threading.Thread(target=_watch, args=(console, progress, over), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def _watch(console: Console, progress: Callable[[], Progress], over: threading.Event) -> None:
    if over.wait(_QUIET_SECONDS):
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        shown, task = None, None
        while not over.wait(_REFRESH_SECONDS):
            activity, share = progress()
            if task is None or activity != shown:
                if task is not None:
                    bar.remove_task(task)
                shown, task = activity, bar.add_task(activity, total=None)
            if share is not None:
                # Stop short of the end: when the scans have finished, the query often has not.
                bar.update(task, total=1, completed=min(share, 0.99))
