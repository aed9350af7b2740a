"""Starting a script with the tap in it, and staying out of its way. Only the standard library is used."""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from planscope.capture import tap
from planscope.capture.polars.pipe import TapPipe

_STARTUP = Path(tap.__file__).parent / "startup"
_FROM_THE_KEYBOARD = ("SIGINT", "SIGQUIT")
_PASSED_ON = (*_FROM_THE_KEYBOARD, "SIGTERM", "SIGHUP", "SIGALRM", "SIGUSR1", "SIGUSR2")


def script_name(command: Sequence[str]) -> str:
    """The name of the file or module that a Python command runs."""
    return next(Path(each).name for each in command[1:] if each not in ("--", "-m"))


def usual_environment(at_start: Mapping[str, str], *, streaming: bool) -> dict[str, str]:
    """The script's variables. `at_start` are those that this process was started with."""
    environment = dict(os.environ)
    # In the C locale, Python sets LC_CTYPE as it starts. The script's Python is to decide for itself.
    environment.pop("LC_CTYPE", None)
    if "LC_CTYPE" in at_start:
        environment["LC_CTYPE"] = at_start["LC_CTYPE"]
    if streaming:
        environment["POLARS_ENGINE_AFFINITY"] = "streaming"
    return environment


def start_tapped(
    command: Sequence[str],
    environment: dict[str, str],
    pipe: TapPipe[Any],
    extras: Sequence[str] = (),
    packages: Mapping[str, str | None] = {},
) -> subprocess.Popen[bytes]:
    """`extras` and `packages` are handed to the tap's `start`."""
    pythonpath = environment.get("PYTHONPATH")
    orders = {
        "pipe": pipe.sender.pipe,
        "dot_file": str(pipe.dot_file),
        "descriptors": pipe.descriptors,
        "pythonpath": pythonpath,
        "extras": extras,
        "packages": packages,
    }
    ours = {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_STARTUP), pythonpath])),
        "PLANSCOPE_TAP": json.dumps(orders),
    }
    # It inherits whatever a shell would have handed it, such as the descriptor behind `<(...)`.
    for descriptor in pipe.descriptors:
        os.set_inheritable(descriptor, True)
    return subprocess.Popen(command, env=environment | ours, close_fds=False)


@contextmanager
def passing_signals_on(send: Callable[[int], None]) -> Iterator[None]:
    """The script decides what a signal means. A terminal sends its own to both processes."""

    def pass_on(number: int, _frame: object) -> None:
        if not (signal.Signals(number).name in _FROM_THE_KEYBOARD and _is_in_the_foreground()):
            send(number)

    numbers = (signal.Signals[name] for name in _PASSED_ON)
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, pass_on) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _is_in_the_foreground() -> bool:
    for descriptor in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


@contextmanager
def standby_reader(pipe: int) -> Iterator[None]:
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
