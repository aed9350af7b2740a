"""What is changed in the process while a query runs, and changed back after it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping

_STDERR = 2


class Switch:
    """On for as long as any query needs it. `turn_on` returns the function that turns it off."""

    def __init__(self, turn_on: Callable[[], Callable[[], None]]) -> None:
        self._turn_on = turn_on
        self._turn_off: Callable[[], None] = lambda: None
        self._users: set[object] = set()
        self._lock = threading.Lock()

    @property
    def is_on(self) -> bool:
        return bool(self._users)

    def hold(self, user: object) -> None:
        with self._lock:
            if not self._users:
                self._turn_off = self._turn_on()
            self._users.add(user)

    def release(self, user: object) -> None:
        with self._lock:
            if self._users == {user}:
                self._turn_off()
            self._users.discard(user)


def set_variables(values: Mapping[str, str], reload: Callable[[str], None]) -> Callable[[], None]:
    """Polars keeps its own copy of some variables, and `reload` makes it read one again."""

    def put(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
            reload(name)

    before = {name: os.environ.get(name) for name in values}
    put(values)
    return lambda: put(before)


def divert_stderr(pipe: int) -> Callable[[], None]:
    before = os.dup(_STDERR)
    os.dup2(pipe, _STDERR)

    def restore() -> None:
        os.dup2(before, _STDERR)
        os.close(before)

    return restore
