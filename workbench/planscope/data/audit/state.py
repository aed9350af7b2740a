"""What the checks of one audit share, and what they have found so far."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from planscope.data.audit.lineage import Lineage, origin_of_rows
from planscope.data.written import operations as ops
from planscope.data.written.operations import Frame, Operation, WrittenQuery
from planscope.data.written.terms import Term

_PREFIX = "__audit_"


def own_name(name: object) -> str:
    """For a column of the audit's, which must not have the name of one of the user's."""
    return f"{_PREFIX}{name}"


@dataclass
class Side:
    """One input of a join. Its fields are those of the recording's `JoinSide`."""

    rows: int
    null_keys: int
    unmatched: int
    repeated: int
    keys: list[str]
    matched_keys: int | None = None
    duplicate_keys: int | None = None
    near_misses: dict[str, int] = field(default_factory=dict)
    lost: dict[str, int] | None = None
    multiplied: int | None = None
    overcounts: list[dict[str, Any]] = field(default_factory=list)
    samples: dict[str, list[str]] | None = None


def has_unmatched_values(side: Side, join: ops.Join) -> bool:
    """Whether a key that is not null may have met no row."""
    return side.unmatched > (0 if join.nulls_equal else side.null_keys)


@dataclass
class Matches:
    """Of one join."""

    sides: tuple[Side, Side]
    pairs: int


class AuditState:
    """The checks write into it."""

    def __init__(self, query: WrittenQuery) -> None:
        self.query, self.pl, self.lineage = query, query.engine, Lineage(query)
        self.joins: dict[ops.Join, Matches] = {}
        self.fields: dict[Operation, dict[str, Any]] = defaultdict(dict)
        """What each operation adds to its step, by the name of the step's field."""
        self._rows: dict[Operation, int] = {}

    def rows(self, operation: Operation) -> int | None:
        """Those of its output, if they are known."""
        return self._rows.get(origin_of_rows(operation))

    def set_rows(self, operation: Operation, rows: int) -> None:
        """They also hold for the operations around it that keep their rows."""
        self._rows[origin_of_rows(operation)] = rows

    def keyed(self, frame: Frame, keys: Sequence[Term]) -> Frame:
        """Only the keys' values, under the `key_names`."""
        return self.with_keys(frame, keys).select(key_names(keys))

    def with_keys(self, frame: Frame, keys: Sequence[Term]) -> Frame:
        """The frame with the keys' values beside its columns."""
        named = [key.expr.alias(name) for key, name in zip(keys, key_names(keys), strict=True)]
        return frame.with_columns(named) if named else frame

    def has_null(self, names: Sequence[str]) -> Any:
        """True in the rows where one of these columns is null."""
        return self.pl.any_horizontal([self.pl.col(name).is_null() for name in names])

    def total(self, values: Any) -> Any:
        """The sum, in a type that does not overflow. A null counts as 0."""
        return values.cast(self.pl.Int64).sum()


def key_names(keys: Sequence[Term]) -> list[str]:
    """The audit's own names for some keys."""
    return [own_name(f"key{number}") for number in range(len(keys))]


def columns_read(keys: Sequence[Term]) -> list[str]:
    """The user's names for some keys. A computed one goes by the columns that it reads."""
    return list(dict.fromkeys(name for key in keys for name in sorted(key.columns)))
