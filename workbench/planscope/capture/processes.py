"""Measuring a process that runs queries, ending it, and saying how one ended."""

import signal
from contextlib import suppress

import psutil

from planscope.capture.resident import Resident


def resident_in(process: psutil.Process) -> Resident:
    """Raises psutil.Error if the process is gone."""
    memory = process.memory_info()
    return Resident(memory.rss, getattr(memory, "shared", None))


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
