"""An expression of either engine, in a form that can be both looked into and evaluated."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any


class Term(ABC):
    """It gives one column. Aliases, and the casts that the engine added, are looked through."""

    native: Any
    """The engine's own tree."""

    @property
    @abstractmethod
    def expr(self) -> Any:
        """The engine's `Expr`. Its output has no particular name."""

    @property
    @abstractmethod
    def text(self) -> str:
        """For people. It holds the values that the user wrote."""

    @property
    @abstractmethod
    def function(self) -> str:
        """As Polars' API names it: `col`, `lit`, `!=`, `&`, `~`, `is_in`, `sum` or `over`. Or `python`."""

    @property
    @abstractmethod
    def args(self) -> Sequence[Term]:
        """A method's first argument is what it is called on. The others of `over` are its partition keys."""

    @property
    @abstractmethod
    def column(self) -> str | None:
        """The column's name, if it is a column and nothing more."""

    @property
    @abstractmethod
    def is_elementwise(self) -> bool:
        """Whether each value depends on its own row alone."""

    @property
    @abstractmethod
    def works_by_row(self) -> bool:
        """Whether its own function takes each row by itself, whatever its arguments do."""

    @property
    @abstractmethod
    def is_scalar(self) -> bool:
        """Whether it is known to give one value for all the rows, as a sum does."""

    @property
    @abstractmethod
    def is_lenient(self) -> bool:
        """Whether it is a cast or a parse that gives null for a value which it cannot convert."""

    @property
    @abstractmethod
    def has_own_order(self) -> bool:
        """Whether it orders its rows itself, as `sort_by` and `over(order_by=...)` do."""

    @cached_property
    def columns(self) -> frozenset[str]:
        """Those that it reads."""
        return frozenset(part.column for part in walk([self]) if part.column is not None)

    def __repr__(self) -> str:
        return f"<Term {self.text}>"


def walk(terms: Iterable[Term]) -> Iterator[Term]:
    """Every part of the terms, each before those below it. A part that is shared comes once."""
    waiting, seen = list(terms)[::-1], {}
    while waiting:
        term = waiting.pop()
        if id(term.native) not in seen:
            seen[id(term.native)] = term
            yield term
            waiting += reversed(term.args)


def conjuncts(condition: Term) -> list[Term]:
    """The terms that must all be true for the condition to be."""
    found, waiting = [], [condition]
    while waiting:
        term = waiting.pop()
        if term.function in ("&", "all_horizontal"):
            waiting += reversed(term.args)
        else:
            found.append(term)
    return found
