"""Ending a worker."""

from contextlib import suppress

import psutil


def kill_family(pid: int) -> None:
    """Kill a process and all that it started, such as the generator of the gallery's data."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
