"""Which other rows a row's values were computed from, as by `over`, `cum_sum` or `x - x.mean()`."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from planscope.data.written import operations
from planscope.data.written.operations import Operation
from planscope.data.written.terms import Term


class Window(NamedTuple):
    """A term that reads all the rows with the same keys. With no keys, it reads the whole input."""

    term: Term
    keys: Sequence[Term]


def windows_of(ordered: Sequence[Operation], columns: Collection[str]) -> dict[Operation, list[Window]]:
    """The windows that decide which rows the last operation gives, or their values in these columns."""
    needed: dict[Operation, set[str]] = {operation: set() for operation in ordered}
    needed[ordered[-1]] |= set(columns)
    found: dict[Operation, list[Window]] = {}
    for operation in reversed(ordered):
        wanted = needed[operation]
        terms = _terms_needed(operation, wanted)
        if isinstance(operation, operations.Project | operations.Filter):
            found[operation] = _windows_in(terms)
        for side, input in enumerate(operation.inputs):
            needed[input] |= _columns_needed(operation, side, wanted, terms)
    return found


def _terms_needed(operation: Operation, wanted: set[str]) -> list[Term]:
    match operation:
        case operations.Project(keeps_rows=True):
            return [term for name, term in operation.columns.items() if name in wanted]
        case operations.Project():
            return list(operation.columns.values())
        case operations.Aggregate():
            aggregates = (term for name, term in operation.aggregates.items() if name in wanted)
            return [*operation.keys.values(), *aggregates]
        case operations.Filter() | operations.Join():
            return list(operation.conditions)
        case operations.Sort():
            return list(operation.keys)
    return []


def _columns_needed(operation: Operation, side: int, wanted: set[str], terms: Sequence[Term]) -> set[str]:
    read = _read_by(terms)
    match operation:
        case operations.Project() | operations.Aggregate(has_windows=False):
            return read
        case operations.Join():
            given = {old for new, old in operation.columns[side].items() if new in wanted or new in read}
            return given | _read_by(operation.keys[side])
        case operations.Unique():
            return wanted | set(operation.subset)
        case operations.Explode():
            return wanted | set(operation.columns)
        case operations.Filter() | operations.Sort() | operations.Slice() | operations.Union():
            return wanted | read
    return set(operation.inputs[side].schema)


def _read_by(terms: Iterable[Term]) -> set[str]:
    return {name for term in terms for name in term.columns}


def _windows_in(terms: Iterable[Term]) -> list[Window]:
    """One for each set of keys. A row's number reads no values, and so is no window."""
    found: dict[tuple[str, ...], Window] = {}
    waiting = list(terms)[::-1]
    while waiting:
        term = waiting.pop()
        if term.is_elementwise:
            continue
        if term.works_by_row:
            waiting += reversed(term.args)
        elif term.columns or term.function in ("over", "len"):
            keys = term.args[1:] if term.function == "over" else []
            keys = keys if all(key.is_elementwise for key in keys) else []
            found.setdefault(tuple(key.text for key in keys), Window(term, keys))
    return [found[()]] if () in found else list(found.values())
