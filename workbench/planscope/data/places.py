"""Operations and terms as the user knows them."""

from collections.abc import Sequence
from typing import NamedTuple

from planscope.data.written import operations
from planscope.data.written.operations import Operation, WrittenQuery
from planscope.data.written.terms import Term
from planscope.recording.model import Source
from planscope.recording.sources import place_text
from plantext import printable

_OPERATORS = ("==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "&", "|")
_LONGEST_TERM = 200
_METHODS: dict[type[Operation], str] = {operations.Project: "select", operations.Aggregate: "group_by"}


class Place(NamedTuple):
    """The step that an operation belongs to. One of Polars' has no line unless its call was traced."""

    step: str | None
    method: str
    source: Source | None
    table: str | None
    """For a table, what to call it."""

    def __str__(self) -> str:
        what = f"{self.method} {self.table}" if self.table else self.method
        return printable(f"{what} {place_text(self.source)}" if self.source else what)


class AtAStep:
    """What is said of one step of a query."""

    _place: Place

    @property
    def id(self) -> str | None:
        """The id that the step has in a recording of the query."""
        return self._place.step

    @property
    def method(self) -> str:
        """What the user called, such as `join`, or the SQL clause."""
        return self._place.method

    @property
    def source(self) -> Source | None:
        """Its `file` and `line`. None for a Polars frame that was built outside `planscope.watch`."""
        return self._place.source


def place_of(written: WrittenQuery, operation: Operation) -> Place:
    """A call that was not traced is named after what it does."""
    step = operation.step
    method = written.methods.get(step or "") or _METHODS.get(
        type(operation), type(operation).__name__.lower()
    )
    if isinstance(operation, operations.Opaque) and not written.methods.get(step or ""):
        method = operation.name
    table = None
    if isinstance(operation, operations.Scan):  # In SQL, a table has the step of the clause that names it.
        table = operation.name or ("a table" if method in ("FROM", "JOIN") else None)
    return Place(step, method, written.sources.get(step or ""), table)


def mentions_of(operation: Operation, ordered: Sequence[Operation]) -> list[Operation]:
    """The operation, and if it reads a table, the others that read the same."""
    if not isinstance(operation, operations.Scan) or operation.table is None:
        return [operation]
    return [each for each in ordered if isinstance(each, operations.Scan) and each.table is operation.table]


def text_of(term: Term) -> str:
    """A term for a sentence. Both engines put brackets round every operator and operand."""
    if term.function not in _OPERATORS or len(term.args) != 2 or len(term.text) > _LONGEST_TERM:
        return printable(term.text, _LONGEST_TERM)
    left, right = (
        f"({text_of(each)})" if each.function in _OPERATORS else text_of(each) for each in term.args
    )
    return f"{left} {term.function} {right}"
