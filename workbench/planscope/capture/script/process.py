"""The script's process: starting it with the tap, watching its memory, and saying how it ended."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

import psutil

from morselflow import machine
from planscope.capture.gauge import ResidentGauge
from planscope.capture.polars.listener import Listener
from planscope.capture.processes import kill_family
from planscope.capture.resident import Resident
from planscope.capture.script.endings import ending_of
from planscope.capture.script.launching import script_name, start_tapped, usual_environment
from planscope.capture.script.memory import MemoryLimit
from planscope.capture.tap.child import WHERE_ARE_YOU
from planscope.recording.model import Outcome

_LENT_TO_AN_AUDIT = ("planscope", "msgpack")
"""The script's own Python may lack them. msgpack falls back on pure Python if it was built for another."""
_CHECK_SECONDS = 0.01
_LAST_WORDS_SECONDS = 0.02
_SHARE_FOR_NODES = 0.25
"""Of `--max-memory`: where morselflow starts to spill, if it shares the process with Polars."""
_DIGEST_BYTES = 24_000_000
"""Room for a digest's batches, and for the parts of Polars that it loads. They do not count as the job's."""


class ScriptProcess:
    def __init__(
        self, command: Sequence[str], max_memory: int | None, *, streaming: bool, extras: Sequence[str] = ()
    ) -> None:
        """`extras` are what the tap is to do beyond recording, such as `digest`."""
        self._extras = extras
        self._command, self._max_memory, self._streaming = command, max_memory, streaming
        self._popen: subprocess.Popen[bytes] | None = None
        self._python: psutil.Process | None = None
        self._gauge: ResidentGauge | None = None
        self._has_outgrown = False

    @property
    def script(self) -> str:
        """The name of the file or module."""
        return script_name(self._command)

    def start(self, listener: Listener) -> None:
        packages = {name: import_module(name).__file__ for name in _LENT_TO_AN_AUDIT}
        environment = usual_environment(psutil.Process().environ(), streaming=self._streaming)
        if "morselflow" in self._extras and self._max_memory:
            environment.setdefault("MORSELFLOW_MEMORY_LIMIT", str(int(self._max_memory * _SHARE_FOR_NODES)))
        self._popen = start_tapped(self._command, environment, listener, self._extras, packages)

    def send_signal(self, number: int) -> None:
        """Nothing happens before the script has started."""
        if self._popen:
            self._popen.send_signal(number)

    def resident(self, pid: int | None) -> Resident | None:
        """The memory of the Python that has said hello. A launcher may stand between it and this process."""
        with suppress(psutil.Error, OSError):
            if pid is not None:
                self._python = self._python or psutil.Process(pid)
                self._gauge = self._gauge or ResidentGauge(pid)
                resident = self._gauge.read()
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

    def ending(self, code: int) -> Outcome:
        """What a query that was still running is to be told."""
        return ending_of(code, self._max_memory, machine.capacity(), has_outgrown=self._has_outgrown)

    def close(self) -> None:
        """Call it once `resident` is no longer asked."""
        if self._gauge:
            self._gauge.close()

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
