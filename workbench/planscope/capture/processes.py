"""Ending a process that runs queries, and saying how one ended."""

import signal
from contextlib import suppress

import psutil


def kill_family(pid: int) -> None:
    """Kill a process and all that it started, such as the generator of the gallery's data."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.Error):
                process.kill()


def ended_by(number: int) -> str:
    """The rest of a sentence about a process that this signal ended."""
    hint = " The system does that when memory runs out." if number == signal.SIGKILL else ""
    return f"was ended by signal {number} ({signal.strsignal(number)}).{hint}"
