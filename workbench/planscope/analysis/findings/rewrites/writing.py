"""What a rewrite is, and the pieces of Python that several are written with."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from planscope.recording.model import Node

Columns = Mapping[str, str]

SAME = "The result is the same."


class Rewrite(NamedTuple):
    idea: str
    code: str | None
    difference: str
    """How the result differs, or that it does not."""


def chain(start: str, *calls: str) -> str:
    """Calls on `lf`, one a line."""
    return "\n".join(["(", f"    lf.{start}", *(f"    .{call}" for call in calls), ")"])


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if name.isprintable() else repr(name)


def listed(text: str, columns: Columns) -> str | None:
    """Such as `"a", "b"`, if the text lists columns and nothing else."""
    names = text.split(", ")
    are_columns = columns.keys() >= set(names) if columns else all(map(str.isidentifier, names))
    is_plain = are_columns and not any(", " in name for name in columns)
    return ", ".join(map(quoted, names)) if is_plain else None


def function_name(node: Node) -> str:
    name = next(iter(node.traits.python or []), "").removeprefix("map_batches(").removesuffix(")")
    return name if name.isidentifier() else "function"
