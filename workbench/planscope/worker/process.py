"""Starting a worker's process. This imports only the standard library, so that a launch can do it first."""

import atexit
import subprocess
import sys

_started_early: list[subprocess.Popen[bytes]] = []


def start_early() -> None:
    """Start the first worker now, so that it imports the engine while this process imports the page."""
    _started_early.append(_start())
    atexit.register(_end_unused)


def new_process() -> subprocess.Popen[bytes]:
    """A worker that has had no message yet."""
    return _started_early.pop() if _started_early else _start()


def _start() -> subprocess.Popen[bytes]:
    # -P keeps the working folder off the import path, where a file could shadow a library.
    # In a session of its own, the worker is spared the Ctrl-C that stops the page.
    command = [sys.executable, "-P", "-m", "planscope.worker"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def _end_unused() -> None:
    for process in _started_early:
        with process:
            process.kill()
