"""One reading of a process's memory."""

from typing import NamedTuple


class Resident(NamedTuple):
    """A process's resident memory, in bytes."""

    total: int
    mapped: int | None
    """The part that is pages of files. Only Linux tells."""
