"""Saying how a script ended. An exit code is negative for a signal, as `subprocess` has it."""

import signal

from rich.filesize import decimal

from planscope.capture.processes import ended_by
from planscope.recording.model import Outcome


def ending_of(code: int, max_memory: int | None, capacity: int, *, has_outgrown: bool) -> Outcome:
    """What a query that was still running is to be told. `capacity` is the machine's or the container's."""
    if has_outgrown and max_memory:
        message = f"The script was stopped as it passed --max-memory, {decimal(max_memory)}."
        return Outcome(status="killed", message=message, memory_allowed=max_memory)
    if code >= 0:
        message = f"The script exited with code {code} before the query had finished."
        return Outcome(status="incomplete", message=message)
    names = {each.value: each.name for each in signal.Signals}
    return Outcome(
        status="cancelled" if -code == signal.SIGINT else "killed",
        message=f"The script {ended_by(-code)}",
        signal=names.get(-code, f"signal {-code}"),
        memory_allowed=min(filter(None, [max_memory, capacity])),
    )


def as_a_shell_reports(code: int, ending: Outcome) -> tuple[int, str | None]:
    """The code, which is 128 and the number for a signal, and why the script ended unless by itself."""
    return (128 - code, ending.message) if code < 0 else (code, None)
