"""What to call a node in a sentence."""

from collections.abc import Sequence

from morselflow.text import printable
from planscope.recording.model import Node

_MAX_SUBJECT = 36

# What a kind is called, and the word that leads to its subject. Any other kind goes by its own name.
_NOUNS = {
    "equi-join": ("join", "on"),
    "semi-join": ("semi-join", "on"),
    "anti-join": ("anti-join", "on"),
    "group-by": ("group-by", "on"),
    "sort": ("sort", "by"),
    "top-k": ("top-k", None),
    "in-memory-sink": ("sink", None),
    "in-memory-source": ("in-memory table", None),
}


def is_scan(node: Node) -> bool:
    return node.kind.startswith("multi-scan")


def name_of(node: Node) -> str:
    """Such as "the lineitem scan", "the join on o_orderkey" or "the multiplexer"."""
    subject = node.subject and printable(node.subject, _MAX_SUBJECT)
    if is_scan(node):
        return f"the {subject} scan" if subject else "the scan"
    noun, link = _NOUNS.get(node.kind, (printable(node.kind, _MAX_SUBJECT), None))
    return f"the {noun} {link} {subject}" if link and subject else f"the {noun}"


def in_words(phrases: Sequence[str], most: int = 3) -> str:
    """Such as "a, b and c", or "a, b and 4 others"."""
    if len(phrases) > most:
        phrases = [*phrases[: most - 1], f"{len(phrases) - most + 1} others"]
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last
