"""Which sides of each join a later group-by adds up. Repeating the rows of such a side inflates a total."""

from collections.abc import Sequence

from planscope.data.written import operations
from planscope.data.written.operations import Operation
from planscope.data.written.terms import Term, walk

_GROW_WITH_COPIES = ("sum", "mean", "count")


def sides_added_up(ordered: Sequence[Operation]) -> dict[Operation, set[int]]:
    """For each join that gives a column to a sum, a mean or a count: the sides that do."""
    added: dict[Operation, set[str]] = {operation: set() for operation in ordered}
    found: dict[Operation, set[int]] = {}
    for operation in reversed(ordered):
        for side, input in enumerate(operation.inputs):
            names = _added_up_in(operation, side, added[operation])
            added[input] |= names
            if names and isinstance(operation, operations.Join):
                found.setdefault(operation, set()).add(side)
    return found


def _added_up_in(operation: Operation, side: int, later: set[str]) -> set[str]:
    """The columns of one input that are added up by the operation, or that make the `later` ones."""
    terms: list[Term]
    match operation:
        case operations.Join():
            return {old for new, old in operation.columns[side].items() if new in later}
        case operations.Project(keeps_rows=True):
            terms = [term for name, term in operation.columns.items() if name in later]
        case operations.Project():
            terms = [part for part in walk(operation.columns.values()) if part.function in _GROW_WITH_COPIES]
        case operations.Aggregate():
            terms = [
                part for part in walk(operation.aggregates.values()) if part.function in _GROW_WITH_COPIES
            ]
        case _:
            return later
    return {name for term in terms for name in term.columns}
