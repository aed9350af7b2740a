"""What a node says of itself for a program to read. None of it is a value of the user's data."""

from typing import TypedDict


class TableTraits(TypedDict):
    """What a source reads from, before any filter or slice."""

    files: str | None
    """Equal for scans of the same files. None for a table in memory."""
    rows: int | None
    """None for files that do not state it, until they have been read to their end."""
    columns: int
    pieces: int | None
    """The parts of the files that are decoded one at a time, such as row groups."""


class KeyTraits(TypedDict):
    """How often a join's keys repeat. Each pair is for its left input and its right."""

    keys: int
    """The keys that were found in both inputs."""
    rows: tuple[int, int]
    """The rows that have those keys."""
    most: tuple[int, int]
    """The most rows that one key has."""
    pairs: int
    """The rows that they make together."""


class Traits(TypedDict, total=False):
    reads: list[str]
    """The columns that it looks at. It only carries the others."""
    python: list[str]
    """Its calls of the user's functions, such as `map_elements(parse)`."""
    table: TableTraits
    repeated_keys: KeyTraits
