"""The three styles in which a physical node is drawn."""

from enum import StrEnum


class Style(StrEnum):
    FALLBACK = "in-memory-fallback"
    """Red: collects its whole input and hands it to the in-memory executor."""

    MEMORY_INTENSIVE = "memory-intensive"
    """Yellow: streams, but may hold an amount of data that grows with its input."""

    GENERIC = "generic"
    """No fill: holds a bounded amount."""
