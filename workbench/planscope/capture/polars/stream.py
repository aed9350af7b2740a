"""Taking the tap's pipe apart: its events, the useful lines of Polars' log, and the job's own output."""

from collections.abc import Callable, Iterator
from typing import Any

from planscope.capture.polars import log
from planscope.capture.polars.echo import without_the_log
from planscope.capture.tap.wire import Receiver

_LONGEST_LINE = 100_000

Echo = Callable[[bytes], object]
"""Takes what was written to stderr during a query, and is not Polars' log."""
Part = str | dict[str, Any]
"""A passage of the log, or an event."""


class TapStream:
    """The log's other lines are dropped here. Some of them quote values of the data."""

    def __init__(self, echo: Echo) -> None:
        self._echo = echo
        self._receiver = Receiver()
        self._is_log_apart = False
        """Whether only Polars writes to the pipe. Otherwise all of descriptor 2 goes there."""
        self._is_verbose = False
        self._running: set[object] = set()
        self._unfinished_line = b""

    def take(self, data: bytes) -> Iterator[Part]:
        """The parts that these bytes complete, in their order."""
        for part in self._receiver.take(data):
            if isinstance(part, bytes):
                lines, line_end, self._unfinished_line = (self._unfinished_line + part).rpartition(b"\n")
                yield from self._passages(lines + line_end)
            else:
                self._note(part)
                yield part
        if len(self._unfinished_line) > _LONGEST_LINE or not self._running:
            rest, self._unfinished_line = self._unfinished_line, b""
            yield from self._passages(rest)

    def _passages(self, lines: bytes) -> Iterator[str]:
        for passage in log.passages_in(lines):
            text = passage.decode(errors="replace")
            if (start := log.start_of_line(text)) is not None:
                yield text[start:]
            if not self._is_log_apart:
                self._echo(passage if self._is_verbose else without_the_log(passage))

    def _note(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "polars":
                self._is_log_apart = event["is_log_apart"]
            case "started" | "eager":
                self._running.add(event["query"])
                self._is_verbose = event.get("is_verbose", self._is_verbose)
            case "ended":
                self._running.discard(event["query"])
            case "over":
                self._running.clear()
