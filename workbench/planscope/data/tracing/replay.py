"""The values of the wanted rows at each operation, made from the tables' wanted rows wherever they can be."""

from planscope.data.frames import Frame
from planscope.data.tracing.backward import Ancestry
from planscope.data.tracing.picking import among
from planscope.data.written import operations
from planscope.data.written.operations import Operation


def replayed(ancestry: Ancestry) -> dict[Operation, Frame]:
    """A tagged LazyFrame for each operation that was reached. Nothing runs yet."""
    query = ancestry.query
    frames: dict[Operation, Frame] = {}
    for operation in query.ordered:
        if operation in ancestry.wanted:
            frames[operation] = query.shared(_rows_at(ancestry, operation, frames))
    return frames


def rows_of_table(scan: Operation, wanted: Frame) -> Frame:
    """The rows with these numbers. Only the stretch from the first to the last is read."""
    numbers = wanted.to_series()
    first, last = numbers.min(), numbers.max()
    return among(scan.frame.slice(first, last - first + 1).with_row_index(numbers.name, first), wanted)


def _rows_at(ancestry: Ancestry, operation: Operation, frames: dict[Operation, Frame]) -> Frame:
    query, wanted = ancestry.query, ancestry.wanted[operation]
    tagging = query.taggings[operation]
    if wanted is None:
        return query.frames[operation].clear()
    if not operation.inputs:
        return rows_of_table(operation, wanted)
    needs_all_rows = tagging.hides or operation in ancestry.unsteady or not looks_only_at_its_parts(operation)
    needs_all_rows |= _only_drops_rows(operation) and bool(tagging.carried)
    if _only_drops_rows(operation) and tagging.carried and tagging.is_unique:
        rows = query.prepared(operation, 0, frames[operation.inputs[0]])
    elif needs_all_rows:
        return among(query.frames[operation], wanted)
    else:
        rows = query.applied(operation, [frames[each] for each in operation.inputs])
    return rows if wanted is ancestry.wanted[operation.inputs[0]] else among(rows, wanted)


def _only_drops_rows(operation: Operation) -> bool:
    if isinstance(operation, operations.Join):
        return operation.how in ("semi", "anti")
    return isinstance(operation, operations.Filter | operations.Slice | operations.Unique)


def looks_only_at_its_parts(operation: Operation) -> bool:
    """Whether a row of its output is the same when the input has only the rows that it is made of."""
    match operation:
        case operations.Project(keeps_rows=True):
            return all(term.is_elementwise for term in operation.columns.values())
        case operations.Filter():
            return all(term.is_elementwise for term in operation.conditions)
        case operations.Aggregate():
            return not operation.has_windows and all(key.is_elementwise for key in operation.keys.values())
        case operations.Join():
            terms = [*operation.keys[0], *operation.keys[1], *operation.conditions]
            return all(term.is_elementwise for term in terms)
    return not isinstance(operation, operations.Opaque)
