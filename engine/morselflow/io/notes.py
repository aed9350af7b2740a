"""Counts and warnings from a scan's readers, for the user and for the scan's node."""

import threading
import warnings
from collections import Counter

from morselflow.exceptions import DataWarning
from morselflow.source import Source
from morselflow.text import printable


class Notes:
    """What the readers of one scan have to tell the user. Any thread may add to it."""

    def __init__(self, source: Source | None = None) -> None:
        self._source = source or Source("<query>", 0)
        self._counts = Counter[str]()
        self._warnings: dict[object, str] = {}
        self._lock = threading.Lock()

    def count(self, what: str, more: int) -> None:
        with self._lock:
            self._counts[what] += more

    def warn(self, topic: object, text: str, value: str | None = None) -> None:
        """Only the first on each topic is given. The facts leave the `value` out, as they hold no data."""
        with self._lock:
            if topic in self._warnings:
                return
            self._warnings[topic] = text
        warnings.warn_explicit(with_example(text, value), DataWarning, self._source.file, self._source.line)

    def facts(self) -> dict[str, str]:
        with self._lock:
            counts = {what: f"{count:,}" for what, count in self._counts.items() if count}
            return counts | {f"warning {n}": text for n, text in enumerate(self._warnings.values(), 1)}


def with_example(text: str, value: str | None) -> str:
    return printable(text) + ("" if value is None else f'. One such value is "{printable(value, 60)}"')
