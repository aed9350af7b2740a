"""The rows of each operation. Only those are counted that do not follow from other counts."""

from __future__ import annotations

from planscope.data.audit.lineage import keeps_rows
from planscope.data.audit.passes import Check
from planscope.data.audit.state import AuditState, Matches
from planscope.data.written import operations as ops
from planscope.data.written.operations import Operation


def must_be_counted(operation: Operation) -> bool:
    """A join's rows follow from its matches, so its pairs need never be made."""
    return not (keeps_rows(operation) or isinstance(operation, ops.Join | ops.Union | ops.Slice))


def count_rows(state: AuditState, operation: Operation) -> Check:
    """The engine then reads no more columns than the count depends on."""
    [[counts]] = yield [operation.frame.select(rows=state.pl.len())]
    state.set_rows(operation, counts["rows"])


def derive_rows(state: AuditState) -> None:
    """Work out all that follows from what has been counted."""
    for operation in state.query.operations:
        inputs = [rows for each in operation.inputs if (rows := state.rows(each)) is not None]
        if state.rows(operation) is not None or len(inputs) < len(operation.inputs):
            continue
        match operation:
            case ops.Union():
                state.set_rows(operation, sum(inputs))
            case ops.Slice():
                start = operation.offset + inputs[0] if operation.offset < 0 else operation.offset
                end = inputs[0] if operation.length is None else min(start + operation.length, inputs[0])
                state.set_rows(operation, max(end - max(start, 0), 0))
            case ops.Join(how="cross"):
                state.set_rows(operation, inputs[0] * inputs[1])
            case ops.Join() if operation in state.joins:
                state.set_rows(operation, _rows_of_join(operation.how, state.joins[operation]))


def _rows_of_join(how: str, matches: Matches) -> int:
    left, right = matches.sides
    return {
        "inner": matches.pairs,
        "left": matches.pairs + left.unmatched,
        "right": matches.pairs + right.unmatched,
        "full": matches.pairs + left.unmatched + right.unmatched,
        "semi": left.rows - left.unmatched,
        "anti": left.unmatched,
        "asof": left.rows,
    }[how]
