"""Work that waits for an idle core, so that it takes no time from the script."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Generic, NoReturn, TypeVar

Result = TypeVar("Result")


class Background(Generic[Result]):
    """Calls a function in a copy of this process, which runs only when no other wants the core.

    A thread would not do: it could be set aside while it holds the GIL, and so stop the threads that read the
    log and watch the memory limit. Make this before those threads, since it forks. Nothing ever waits long
    for the copy, not even for its end, because a busy machine may not run it for seconds. Only Linux has
    such a priority, so elsewhere the caller does the work.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function
        self._connection, theirs = Pipe()
        self._is_free = self._is_closed = False
        self._woken = threading.Event()
        with theirs, suppress(OSError):  # A sandbox may refuse the process, or its priority.
            if sys.platform == "linux":
                if not (pid := os.fork()):
                    self._serve(theirs)
                os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))
                self._is_free = True

    def call(self, patience: float, *arguments: object) -> Result:
        """The function's result. If no core was idle for `patience` seconds, this thread works it out."""
        self._woken.clear()
        if self._is_free and patience > 0 and not self._is_closed:
            self._is_free = False
            results: list[Result] = []
            threading.Thread(target=self._ask, args=(arguments, results), daemon=True).start()
            self._woken.wait(patience)
            if results:
                return results[0]
        return self._function(*arguments)

    def stop_waiting(self) -> None:
        """From now on the caller does the work, that of a call which is waiting too."""
        self._is_closed = True
        self._woken.set()

    def _ask(self, arguments: tuple[object, ...], results: list[Result]) -> None:
        # The copy ends if the function raises. The caller then calls it too, and sees why.
        with suppress(OSError, EOFError):
            self._connection.send(arguments)
            results.append(self._connection.recv())
            self._is_free = True
        self._woken.set()

    def _serve(self, connection: Connection) -> NoReturn:
        """Answer until the other end is closed, as it is when the parent ends in any way."""
        try:
            os.setpgid(0, 0)  # A terminal's signals are for the script.
            os.closerange(0, connection.fileno())
            os.closerange(connection.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
            while True:
                connection.send(self._function(*connection.recv()))
        finally:
            os._exit(0)
