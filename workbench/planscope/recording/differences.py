"""What differs between two entries of a recording, which share the objects of all that stood still."""

from collections.abc import Iterator, Mapping
from itertools import compress
from operator import is_not
from typing import TypeVar

Value = TypeVar("Value")


def replaced_keys(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    """The keys of `after` that are new or have another object. No Python code runs for the others."""
    earlier = before.values() if list(before) == list(after) else map(before.get, after)
    return compress(after, map(is_not, after.values(), earlier))


def changes_between(before: Mapping[str, Value], after: Mapping[str, Value]) -> dict[str, Value | None]:
    """The items of `after` that are new or differ, and None for each key that has gone."""
    changes: dict[str, Value | None] = {
        key: after[key] for key in replaced_keys(before, after) if before.get(key) != after[key]
    }
    if len(before) + sum(key not in before for key in changes) == len(after):
        return changes
    return {key: None for key in before if key not in after} | changes
