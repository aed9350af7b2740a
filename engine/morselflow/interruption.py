"""Ending work from within.

A task notices a cancelled query when it returns to the executor. Work that does not return for long, such as
a fallback or a user's function called for each row, passes `interruption_point` between library calls.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LONGEST_WAIT_SECONDS = 0.1
"""For the main thread. A wait with no end ignores Ctrl-C on Windows, and anywhere once Polars is imported."""

_check: ContextVar[Callable[[], None]] = ContextVar("morselflow_interruption", default=lambda: None)


def interruption_point() -> None:
    """Raise if the query that is running here must end."""
    _check.get()()


@contextmanager
def interrupted_by(check: Callable[[], None]) -> Iterator[None]:
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)
