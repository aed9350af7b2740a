"""One audit, from a query as it was written to what its recording is to say of each step."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from planscope.data.audit import nulls
from planscope.data.audit.choices import find_choices
from planscope.data.audit.lineage import origin_of_rows
from planscope.data.audit.losses import find_loss
from planscope.data.audit.matches import count_matches, guessed_sizes
from planscope.data.audit.near_misses import find_near_misses, sample_keys
from planscope.data.audit.passes import Check, Passes
from planscope.data.audit.repeats import find_repeats
from planscope.data.audit.rows import count_rows, derive_rows, must_be_counted
from planscope.data.audit.state import AuditState
from planscope.data.audit.steps import give_steps_to_all, steps_of
from planscope.data.written import operations as ops
from planscope.data.written.operations import WrittenQuery
from planscope.data.written.terms import walk

MAX_OPERATIONS = 1_000

Report = Callable[[str, float], object]
"""Takes what the audit is doing, and roughly how much of it is done. It may raise, to stop the audit."""


def attempted_audit(
    read: Callable[[], WrittenQuery], keep_rows: int | None, report: Report, warn: Callable[[str], object]
) -> dict[str, Any]:
    """As `audit_of`, for the query that `read` gives. `warn` is told first if it will call Python."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The query itself has given its warnings.
        try:
            query = read()
        except Exception as error:  # The message may quote the data.
            return _not_audited(f"its plan could not be read ({type(error).__name__})")
        if _calls_python(query):
            warn("The audit calls this query's Python functions again.")
        return audit_of(query, keep_rows, report)


def _calls_python(query: WrittenQuery) -> bool:
    for operation in query.operations:
        if isinstance(operation, ops.Opaque) and operation.name.startswith("map_"):
            return True
        if any(part.function == "python" for part in walk(ops.terms_of(operation))):
            return True
    return False


def audit_of(query: WrittenQuery, keep_rows: int | None, report: Report) -> dict[str, Any]:
    """The fields of an `AuditResult`. With `keep_rows`, they include that many sample keys."""
    if len(query.operations) > MAX_OPERATIONS:
        return _not_audited(f"it has more than {MAX_OPERATIONS:,} operations")
    started_ns, state = time.monotonic_ns(), AuditState(query)
    give_steps_to_all(query)
    stage = ("", 0.0)
    passes = Passes(query, lambda _: report(*stage))

    def sides() -> list[tuple[ops.Join, int]]:
        return [(join, side) for join in state.joins if join.written_as for side in (0, 1)]

    stage = ("counting the tables' rows", 0.0)
    passes.run(count_rows(state, each) for each in query.operations if not each.inputs)
    stage = ("counting each step's rows and each join's keys", 0.1)
    passes.run(_counts(state))
    derive_rows(state)
    stage = ("looking at the keys that do not match once", 0.6)
    passes.run(_second_looks(state, sides(), keep_rows))
    derive_rows(state)
    stage = ("looking at the rows that joins drop", 0.8)
    passes.run(find_loss(state, join, side) for join, side in sides())

    notes = []
    if passes.errors:
        kinds = ", ".join(dict.fromkeys(passes.errors))
        notes.append(f"The audit is incomplete: {len(passes.errors)} of its checks failed ({kinds}).")
    summary = {
        "wall_ns": time.monotonic_ns() - started_ns,
        "passes": passes.count,
        "failed": len(passes.errors),
    }
    return {"audit": summary, "steps": steps_of(state), "notes": notes}


def _not_audited(reason: str) -> dict[str, Any]:
    return {"audit": None, "steps": [], "notes": [f"The query was not audited: {reason}."]}


def _counts(state: AuditState) -> Iterator[Check]:
    operations, sizes = state.query.operations, guessed_sizes(state)
    joins = [each for each in operations if isinstance(each, ops.Join) and each.how != "cross"]
    counted_as_sides = {origin_of_rows(side) for join in joins for side in join.inputs}
    for operation in operations:
        if operation.inputs and must_be_counted(operation) and operation not in counted_as_sides:
            yield count_rows(state, operation)
        if isinstance(operation, ops.Join) and operation.how != "cross":
            yield count_matches(state, operation, sizes)
        elif isinstance(operation, ops.Project):
            yield nulls.count_nulls_made(state, operation)
        elif isinstance(operation, ops.Filter):
            yield nulls.count_null_drops(state, operation)
        yield from nulls.count_failed_conversions(state, operation)
        yield from find_choices(state, operation)


def _second_looks(
    state: AuditState, sides: list[tuple[ops.Join, int]], keep_rows: int | None
) -> Iterator[Check]:
    """Most queries give these checks no cause to run a query."""
    for join, side in sides:
        yield find_near_misses(state, join, side)
        yield from find_repeats(state, join, side)
        if keep_rows:
            yield sample_keys(state, join, side, keep_rows)
    for operation in state.query.operations:  # A join's check may have failed, with the counts of its sides.
        is_counted_by_a_join = any(
            isinstance(each, ops.Join) for each, _ in state.lineage.consumers[operation]
        )
        if is_counted_by_a_join and state.rows(operation) is None:
            yield count_rows(state, operation)
