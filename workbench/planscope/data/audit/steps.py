"""From what the audit knows of each operation to what the recording says of each step."""

from __future__ import annotations

import re
from dataclasses import asdict
from typing import Any

from planscope.data.audit import nulls
from planscope.data.audit.state import AuditState
from planscope.data.written import operations as ops
from planscope.data.written.operations import Operation, WrittenQuery

_ENGINES_OWN = "__POLARS_"
"""How the names begin of the columns that Polars adds within one call."""


def give_steps_to_all(query: WrittenQuery) -> None:
    """An operation whose call was not traced becomes a step of its own, which has no place."""
    methods = dict(query.methods)
    for number, operation in enumerate(each for each in query.operations if each.step is None):
        operation.step = f"u{number + 1}"
        methods[operation.step] = _method_of(operation)
    query.methods = methods


def _method_of(operation: Operation) -> str:
    match operation:
        case ops.Opaque():
            return operation.name
        case ops.Scan():
            return "scan" if operation.name else "LazyFrame"
        case ops.Project():
            return (
                "with_columns" if operation.inputs[0].schema.keys() <= operation.schema.keys() else "select"
            )
        case ops.Aggregate():
            return "group_by"
        case ops.Union():
            return "concat"
        case ops.Join(how="asof"):
            return "join_asof"
    return type(operation).__name__.lower()


def steps_of(state: AuditState) -> list[dict[str, Any]]:
    """The fields of each step that has an operation."""
    by_step: dict[str, list[Operation]] = {}
    for operation in state.query.operations:
        by_step.setdefault(operation.step or "", []).append(operation)
    return [_step(state, id, operations) for id, operations in by_step.items()]


def _step(state: AuditState, id: str, operations: list[Operation]) -> dict[str, Any]:
    inputs = [each for operation in operations for each in operation.inputs]
    step: dict[str, Any] = {
        "id": id,
        "method": state.query.methods[id],
        "inputs": list(dict.fromkeys(each.step for each in inputs if each.step != id)),
    }
    used = set(inputs)
    last, *others = [each for each in operations if each not in used]
    # A FROM with several tables has no one output, and nor has a CROSS JOIN whose keys are in WHERE.
    is_put_off = step["method"] == "JOIN" and not any(isinstance(each, ops.Join) for each in operations)
    if not (others or is_put_off):
        step |= {"rows": state.rows(last), "columns": _column_changes(last, is_sql=step["method"].isupper())}
    joins = [
        _join(state, each)
        for each in operations
        if isinstance(each, ops.Join) and each.written_as and each in state.joins
    ]
    step |= {"join": joins[0] if joins else None, "other_joins": joins[1:]}
    nulls_made: dict[str, int] = {}
    for operation in operations:
        fields = dict(state.fields[operation])
        is_padding = bool(joins) and isinstance(operation, ops.Project | ops.Union)  # SQL's own, for a join.
        if isinstance(operation, ops.Project):  # It may rename what an earlier part of the step made.
            sources = ((name, term.column) for name, term in operation.columns.items())
            nulls_made = {name: nulls_made[old] for name, old in sources if old in nulls_made}
        if not is_padding:
            nulls_made |= fields.get("nulls_made", {}) | nulls.nulls_for_missing_rows(state, operation)
        for name in fields.keys() - {"nulls_made"}:
            step.setdefault(name, []).extend(fields[name])
    return step | {"nulls_made": {name: rows for name, rows in nulls_made.items() if name in last.schema}}


def _join(state: AuditState, join: ops.Join) -> dict[str, Any]:
    matches = state.joins[join]
    left, right = map(asdict, matches.sides)
    return {
        "how": join.written_as,
        "pairs": matches.pairs,
        "nulls_equal": join.nulls_equal,
        "left": left,
        "right": right,
    }


def _column_changes(last: Operation, *, is_sql: bool) -> dict[str, Any]:
    """Against the step's first input."""
    first = last
    while first.inputs and first.step == last.step:
        first = first.inputs[0]
    before, after = {} if first.step == last.step else first.schema, last.schema
    before, after = (
        {n: t for n, t in each.items() if not n.startswith(_ENGINES_OWN)} for each in (before, after)
    )
    if is_sql:  # Within a statement, a name that is taken gets its table's name or a number.
        titles = {name: re.sub(r"^\w+\.|_\d+$", "", name) for name in (*before, *after)}
        gone = {titles[name]: name for name in before if name not in after}
        twins = {gone[titles[name]]: name for name in after if name not in before and titles[name] in gone}
        before = {twins.get(name, name): dtype for name, dtype in before.items()}
    return {
        "added": {name: dtype for name, dtype in after.items() if name not in before},
        "removed": [name for name in before if name not in after],
        "retyped": {
            name: {"before": before[name], "after": dtype}
            for name, dtype in after.items()
            if before.get(name, dtype) != dtype
        },
    }
