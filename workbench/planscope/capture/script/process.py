"""The script's process: starting it with the tap, watching its memory, and saying how it ended."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

import psutil
from rich.filesize import decimal

from morselflow import machine
from planscope.capture import tap
from planscope.capture.polars.listener import Listener
from planscope.capture.processes import Resident, ended_by, kill_family, resident_in
from planscope.capture.script.memory import MemoryLimit
from planscope.capture.tap.child import WHERE_ARE_YOU
from planscope.recording.model import Outcome

_STARTUP = Path(tap.__file__).parent / "startup"
_LENT_TO_AN_AUDIT = ("planscope", "msgpack")
"""The script's own Python may lack them. msgpack falls back on pure Python if it was built for another."""
_CHECK_SECONDS = 0.01
_LAST_WORDS_SECONDS = 0.02
_SHARE_FOR_NODES = 0.25
"""Of `--max-memory`: where morselflow starts to spill, if it shares the process with Polars."""
_DIGEST_BYTES = 24_000_000
"""Room for a digest's batches, and for the parts of Polars that it loads. They do not count as the job's."""
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)


class ScriptProcess:
    def __init__(
        self, command: Sequence[str], max_memory: int | None, *, streaming: bool, extras: Sequence[str] = ()
    ) -> None:
        """`extras` are what the tap is to do beyond recording, such as `digest`."""
        self._extras = extras
        self._command, self._max_memory, self._streaming = command, max_memory, streaming
        self._popen: subprocess.Popen[bytes] | None = None
        self._python: psutil.Process | None = None
        self._has_outgrown = False

    @property
    def script(self) -> str:
        """The name of the file or module."""
        return next(Path(each).name for each in self._command[1:] if each not in ("--", "-m"))

    def start(self, listener: Listener) -> None:
        pythonpath = os.environ.get("PYTHONPATH")
        orders = {
            "pipe": listener.sender.pipe,
            "dot_file": str(listener.dot_file),
            "descriptors": listener.descriptors,
            "pythonpath": pythonpath,
            "extras": self._extras,
            "packages": {name: import_module(name).__file__ for name in _LENT_TO_AN_AUDIT},
        }
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(_STARTUP), pythonpath])),
            "PLANSCOPE_TAP": json.dumps(orders),
        }
        # In the C locale, Python sets LC_CTYPE as it starts. The script's Python is to decide for itself.
        environment.pop("LC_CTYPE", None)
        if (locale := psutil.Process().environ().get("LC_CTYPE")) is not None:
            environment["LC_CTYPE"] = locale
        if self._streaming:
            environment["POLARS_ENGINE_AFFINITY"] = "streaming"
        if "morselflow" in self._extras and self._max_memory:
            environment.setdefault("MORSELFLOW_MEMORY_LIMIT", str(int(self._max_memory * _SHARE_FOR_NODES)))
        # It inherits whatever a shell would have handed it, such as the descriptor behind `<(...)`.
        for descriptor in listener.descriptors:
            os.set_inheritable(descriptor, True)
        self._popen = subprocess.Popen(self._command, env=environment, close_fds=False)

    def resident(self, pid: int | None) -> Resident | None:
        """The memory of the Python that has said hello. A launcher may stand between it and this process."""
        with suppress(psutil.Error):
            if pid is not None:
                self._python = self._python or psutil.Process(pid)
                resident = resident_in(self._python)
                return resident if resident.total else None
        return None

    def wait(self, is_in_a_query: Callable[[], bool]) -> int:
        """The exit code, which is negative for a signal."""
        assert self._popen
        ours = _DIGEST_BYTES if "digest" in self._extras else 0
        limit = None if self._max_memory is None else MemoryLimit(self._popen.pid, self._max_memory + ours)
        while limit and self._popen.poll() is None:
            if limit.is_passed():
                self._stop(ask_where=not is_in_a_query())
                break
            time.sleep(_CHECK_SECONDS)
        return self._popen.wait()

    @contextmanager
    def passing_signals_on(self) -> Iterator[None]:
        """The script decides what a signal means. A terminal sends its own to both processes."""

        def pass_on(number: int, _frame: object) -> None:
            if self._popen and not (number in _FROM_THE_KEYBOARD and _is_in_the_foreground()):
                self._popen.send_signal(number)

        numbers = (
            *_FROM_THE_KEYBOARD,
            signal.SIGTERM,
            signal.SIGHUP,
            signal.SIGALRM,
            signal.SIGUSR1,
            signal.SIGUSR2,
        )
        heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
        before = {number: signal.signal(number, pass_on) for number in heeded}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def ending(self, code: int) -> Outcome:
        """What a query that was still running is to be told."""
        if self._has_outgrown and self._max_memory:
            message = f"The script was stopped as it passed --max-memory, {decimal(self._max_memory)}."
            return Outcome(status="killed", message=message, memory_allowed=self._max_memory)
        if code >= 0:
            message = f"The script exited with code {code} before the query had finished."
            return Outcome(status="incomplete", message=message)
        names = {each.value: each.name for each in signal.Signals}
        return Outcome(
            status="cancelled" if -code == signal.SIGINT else "killed",
            message=f"The script {ended_by(-code)}",
            signal=names.get(-code, f"signal {-code}"),
            memory_allowed=min(filter(None, [self._max_memory, machine.capacity()])),
        )

    def _stop(self, *, ask_where: bool) -> None:
        assert self._popen
        self._has_outgrown = True
        with suppress(psutil.Error):
            if ask_where and self._python:
                self._python.send_signal(WHERE_ARE_YOU)
                time.sleep(_LAST_WORDS_SECONDS)
            # Counting the family takes a while, and it must not grow meanwhile.
            psutil.Process(self._popen.pid).suspend()
        kill_family(self._popen.pid)


def _is_in_the_foreground() -> bool:
    for descriptor in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False
