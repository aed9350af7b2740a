"""The running query's progress, on a terminal that the recorded job writes to as well.

The job's output does not pass through this process, so nothing can be printed among its lines. The
terminal's last row is instead set apart from the rows that scroll, and the cursor is always put back.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.cells import set_cell_size

from planscope.analysis.units import plural, size
from planscope.capture.polars.entry import Entry
from planscope.capture.script.progress import ProgressReader, QueryProgress
from plantext import printable

_STDERR = 2
_REFRESH_SECONDS = 0.5
_FEWEST_ROWS = 5

_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
_MAKE_ROOM = "\x1bD\x1b[A"
"""Down and up again, in the same column. On the last row this scrolls by one."""
_SCROLL_ALL_ROWS, _ERASE_BELOW, _ERASE_ROW = "\x1b[r", "\x1b[J", "\x1b[2K"
_INVERSE = "\x1b[0;7m"


def status_text(progress: QueryProgress, limit: int | None, now_ns: int) -> str:
    """Such as "job.py:27 · 12 s · 788.0 MB of 1.0 GB · phase 3 · 2,900,620 rows read"."""
    parts = [
        printable(progress.place or "a query", 40),
        f"{(now_ns - progress.started_ns) / 1e9:.0f} s",
        progress.rss and size(progress.rss) + (f" of {size(limit)}" if limit else ""),
        progress.phase and f"phase {progress.phase}",
        progress.rows_read and f"{plural(progress.rows_read, 'row')} read",
    ]
    return " · ".join(str(part) for part in parts if part)


class _LastRow:
    """Each change is one write, so that the job's output cannot come in the middle of it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._rows: int | None = None
        """The terminal's height, while its last row is set apart."""

    def show(self, text: str) -> None:
        with self._lock, suppress(OSError):
            columns, rows = os.get_terminal_size(_STDERR)
            if rows < _FEWEST_ROWS or _is_in_the_background():
                return
            start = ""
            if rows != self._rows:  # After a change of size, the old row may be anywhere below the cursor.
                start = _ERASE_BELOW if self._rows else ""
                start += f"{_MAKE_ROOM}{_SAVE_CURSOR}\x1b[1;{rows - 1}r{_RESTORE_CURSOR}"
            self._rows = rows
            line = set_cell_size(f" planscope · {text}", max(1, columns - 1))
            _write(f"{start}{_SAVE_CURSOR}\x1b[{rows};1H{_ERASE_ROW}{_INVERSE}{line}{_RESTORE_CURSOR}")

    def clear(self) -> None:
        with self._lock, suppress(OSError):
            rows, self._rows = self._rows, None
            if rows is not None:
                _write(f"{_SAVE_CURSOR}{_SCROLL_ALL_ROWS}\x1b[{rows};1H{_ERASE_ROW}{_RESTORE_CURSOR}")


@contextmanager
def showing_status(running: Callable[[], list[Entry]], limit: int | None) -> Iterator[None]:
    """While the block runs, show the latest of the `running` queries, if stderr is a terminal."""
    if not os.isatty(_STDERR) or os.environ.get("TERM", "dumb") == "dumb":
        yield
        return
    row, over = _LastRow(), threading.Event()

    def keep_showing() -> None:
        reader = ProgressReader()
        while not over.wait(_REFRESH_SECONDS):
            if entries := running():
                row.show(status_text(reader.read(entries[-1]), limit, time.monotonic_ns()))
            else:  # The script may now ask for input, or draw on the whole screen.
                row.clear()

    def suspend(_number: int, _frame: object) -> None:
        """After Ctrl-Z, the shell must find the terminal as it left it."""
        row.clear()
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, suspend)

    thread = threading.Thread(target=keep_showing, name="planscope-status", daemon=True)
    usual = signal.getsignal(signal.SIGTSTP)
    if usual == signal.SIG_DFL:
        signal.signal(signal.SIGTSTP, suspend)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        row.clear()
        signal.signal(signal.SIGTSTP, usual)


def _is_in_the_background() -> bool:
    try:
        return os.tcgetpgrp(_STDERR) != os.getpgrp()
    except OSError:  # It is not this process's controlling terminal, so no shell shares it.
        return False


def _write(text: str) -> None:
    os.write(_STDERR, text.encode())
