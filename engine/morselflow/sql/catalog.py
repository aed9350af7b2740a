"""Where a query's tables come from."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from morselflow.logical.node import LogicalNode


class Catalog(NamedTuple):
    """Each is called only if the query uses it."""

    tables: Mapping[str, Callable[[], LogicalNode]]
    read: Callable[[Sequence[str], str | None, Mapping[str, Any]], LogicalNode]
    """Takes paths, the format if the query names one, and the options that it gives."""
