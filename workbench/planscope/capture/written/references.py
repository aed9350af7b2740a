"""Python objects in a serialized plan, by reference.

Polars pickles a plan's Python functions, which fails for a lambda and would copy a function's state. The plan
never leaves this process, so while it is written, `pickle.dumps` gives this thread a reference instead.
"""

import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakValueDictionary

_PREFIX_LENGTH = 3
"""Before a pickle, Polars writes which pickler made it, and Python's minor and micro versions."""


class Reference:
    """Stands for an object. Its pickle can be loaded for as long as the reference is alive."""

    def __init__(self, target: object) -> None:
        self.target = target

    def __reduce__(self) -> tuple[Any, ...]:
        return _target_at, (id(self.target),)


_alive: WeakValueDictionary[int, Reference] = WeakValueDictionary()
_lock = threading.RLock()
_dumps = pickle.dumps
_PICKLE_START = pickle.PROTO + bytes([pickle.DEFAULT_PROTOCOL]) + pickle.FRAME


def reference_to(target: object) -> Reference:
    """One object has one reference, so equal plans have equal bytes."""
    with _lock:
        return _alive.setdefault(id(target), Reference(target))


def target_in(callback: bytes | list[int]) -> Any:
    """The object behind a callback that was written `by_reference`. Polars puts its own fields first."""
    data = bytes(callback)
    return pickle.loads(data[data.rindex(_PICKLE_START, 0, data.rindex(__name__.encode())) :])


def callback_like(sample: list[int], reference: Reference) -> list[int]:
    """A callback in the form of `sample`, for another object."""
    return [*sample[:_PREFIX_LENGTH], *_dumps(reference)]


@contextmanager
def by_reference() -> Iterator[list[Reference]]:
    """Gives the references that are made inside the block. Keep them for as long as the plan is used."""
    made: list[Reference] = []
    thread = threading.get_ident()
    with _lock:
        usual = pickle.dumps

        def dumps(value: object, *arguments: Any, **options: Any) -> bytes:
            if threading.get_ident() != thread:
                return usual(value, *arguments, **options)
            made.append(reference_to(value))
            return _dumps(made[-1])

        pickle.dumps = dumps  # type: ignore[assignment]
        try:
            yield made
        finally:
            pickle.dumps = usual


def _target_at(address: int) -> object:
    return _alive[address].target
