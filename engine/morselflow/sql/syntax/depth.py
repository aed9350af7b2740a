"""Room on Python's call stack. sqlglot's parser takes some thirty frames for each bracket."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from morselflow.exceptions import SQLInterfaceError
from morselflow.source import Source

_MOST_FRAMES = 8_000
_raising_the_limit = threading.RLock()


@contextmanager
def deep_stack(source: Source) -> Iterator[None]:
    with _raising_the_limit:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, _MOST_FRAMES))
        try:
            yield
        except RecursionError:
            raise SQLInterfaceError(
                "the query is nested too deeply. Move its inner parts into a WITH clause", source
            ) from None
        finally:
            sys.setrecursionlimit(usual)
