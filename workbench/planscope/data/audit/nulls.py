"""The nulls that a step makes, and the rows that a filter drops only because of a null."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

from planscope.data.audit.lineage import origin_of_rows
from planscope.data.audit.passes import Check
from planscope.data.audit.state import AuditState, columns_read, own_name
from planscope.data.written import operations as ops
from planscope.data.written.operations import Operation
from planscope.data.written.terms import Term, walk

_NEVER_MAKE_A_NULL = frozenset(
    [
        "col",
        "+",
        "-",
        "*",
        "==",
        "!=",
        "<",
        "<=",
        ">",
        ">=",
        "&",
        "|",
        "~",
        "is_null",
        "is_not_null",
        "is_between",
        "abs",
        "round",
        "dt.year",
        "dt.month",
        "dt.date",
    ]
)
_TRY_IN_TURN = ("coalesce", "fill_null")
_EXPECT_A_NULL = ("is_null", "is_not_null", "when")
_NULL_TEXTS = ("null", "NULL", "lit(None)", "None")


def count_nulls_made(state: AuditState, project: ops.Project) -> Check:
    """For each computed column: the rows in which it is null, though none of the columns that it reads is."""
    computed = {name: term for name, term in project.columns.items() if _may_make_a_null(term)}
    if not computed or not project.keeps_rows or _is_a_product(project.inputs[0]):
        return
    counts = []
    for number, term in enumerate(computed.values()):
        given = [part.expr.is_not_null() for part in walk([term]) if part.column is not None]
        counts.append(state.pl.all_horizontal(term.expr.is_null(), *given).alias(own_name(number)))
    flags = project.inputs[0].frame.with_columns(counts)
    [[found]] = yield [flags.select([state.total(state.pl.col(own_name(n))) for n in range(len(counts))])]
    state.fields[project]["nulls_made"] = {
        name: rows for name, rows in zip(computed, found.values(), strict=True) if rows
    }


def _may_make_a_null(term: Term) -> bool:
    return term.column is None and any(
        part.text.endswith(_NULL_TEXTS) if part.function == "lit" else part.function not in _NEVER_MAKE_A_NULL
        for part in walk([term])
    )


def _is_a_product(operation: Operation) -> bool:
    """The engine may never make a cross join's pairs, since a filter follows. Neither must the audit."""
    origin = origin_of_rows(operation)
    return isinstance(origin, ops.Join) and origin.how == "cross"


def nulls_for_missing_rows(state: AuditState, operation: Operation) -> dict[str, int]:
    """Those with which an outer join or a union fills the columns that a row does not have."""
    nulls: dict[str, int] = {}
    if isinstance(operation, ops.Union):
        for each in operation.inputs:
            for name in operation.schema.keys() - each.schema.keys():
                nulls[name] = nulls.get(name, 0) + (state.rows(each) or 0)
    elif isinstance(operation, ops.Join) and operation in state.joins:
        kept = {"left": [0], "asof": [0], "right": [1], "full": [0, 1]}.get(operation.written_as or "", [])
        for side in kept:
            has_own_key = {key.column for key in operation.keys[side]} & {*operation.columns[side].values()}
            merged = set() if has_own_key else {key.column for key in operation.keys[1 - side]}
            padded = (new for new, old in operation.columns[1 - side].items() if old not in merged)
            nulls |= dict.fromkeys(padded, state.joins[operation].sides[side].unmatched)
    return {name: nulls[name] for name in operation.schema if nulls.get(name)}


def count_failed_conversions(state: AuditState, operation: Operation) -> Iterator[Check]:
    """A check for each input whose values the operation converts leniently."""
    for port, terms in enumerate(_terms_by_input(operation)):
        attempts = {attempt.text: (name, attempt) for name, term in terms for attempt in _attempts(term)}
        if attempts and not _is_a_product(operation.inputs[port]):
            yield _count_failures(state, operation, port, list(attempts.values()))


def _terms_by_input(operation: Operation) -> list[list[tuple[str | None, Term]]]:
    match operation:
        case ops.Project():
            return [list(operation.columns.items())]
        case ops.Aggregate():
            return [[*operation.keys.items(), *operation.aggregates.items()]]
        case ops.Filter():
            return [[(None, each) for each in operation.conditions]]
        case ops.Join():
            return [[(None, each) for each in keys] for keys in operation.keys]
    return []


def _attempts(term: Term) -> Iterator[Term]:
    """Its lenient conversions. Several that are tried in turn, by `coalesce`, are one."""
    waiting = [term]
    while waiting:
        part = waiting.pop()
        has_fallback = part.function in _TRY_IN_TURN and sum(bool(each.columns) for each in part.args) > 1
        if has_fallback and _lenient_parts(part):
            yield part
        elif part.function not in _EXPECT_A_NULL:
            if part.is_lenient and part.columns and part.args[0].is_elementwise:
                yield part
            waiting += part.args


def _lenient_parts(term: Term) -> list[Term]:
    return [part for part in walk([term]) if part.is_lenient and part.args[0].is_elementwise]


def _count_failures(
    state: AuditState, operation: Operation, port: int, attempts: list[tuple[str | None, Term]]
) -> Check:
    pl, frame = state.pl, operation.inputs[port].frame
    counts = []
    for _, attempt in attempts:
        parts = [attempt] if attempt.is_lenient else _lenient_parts(attempt)
        value = parts[0].args[0].expr
        has_value = reduce(or_, (part.args[0].expr.is_not_null() for part in parts))
        failed = attempt.expr.is_null() & has_value
        totals: dict[str, Any] = {"values": state.total(has_value), "failed": state.total(failed)}
        if str(frame.select(value=value).collect_schema()["value"]) == "String":
            totals["blank"] = state.total(failed & (value.str.strip_chars() == pl.lit("")))
        counts.append(frame.select(**totals))
    results = yield counts
    for (name, attempt), [found] in zip(attempts, results, strict=True):
        if found["failed"]:
            function = _lenient_parts(attempt)[0].function
            failure = {"column": name, "reads": columns_read([attempt]), "function": function, **found}
            failure["is_handled"] = name is not None and _is_looked_at_later(state, operation, name)
            state.fields[operation].setdefault("conversions", []).append(failure)


def _is_looked_at_later(state: AuditState, operation: Operation, name: str) -> bool:
    """Whether a later step tests that column for null, or falls back on another where it is null."""
    for later in _next_steps(state, operation, name):
        for part in walk(term for terms in _terms_by_input(later) for _, term in terms):
            has_fallback = part.function in _TRY_IN_TURN and len(part.columns) > 1
            if (has_fallback or part.function == "is_null") and any(
                each.column == name for each in part.args
            ):
                return True
    return False


def _next_steps(state: AuditState, operation: Operation, name: str) -> Iterator[Operation]:
    """Those that see this column of the operation's output, under the same name."""
    waiting, seen = [operation], set()
    while waiting:
        for later, _ in state.lineage.consumers[waiting.pop()]:
            if later is not None and later not in seen:
                seen.add(later)
                yield later
                is_replaced = (
                    isinstance(later, ops.Project)
                    and name in later.schema
                    and later.columns[name].column != name
                )
                if name in later.schema and not is_replaced and not isinstance(later, ops.Aggregate):
                    waiting.append(later)


def count_null_drops(state: AuditState, filter: ops.Filter) -> Check:
    """For each `!=` and negation: the rows in which it is null, and which no other condition rules out."""
    if _is_a_product(filter.inputs[0]) and not _follows_not_in(filter):
        return
    tests = {each: test for each in filter.conditions if (test := _exclusion(state, filter, each))}
    if not tests:
        return
    pl = state.pl
    passes = [each.expr.fill_null(True) if each in tests else each.expr for each in filter.conditions]
    counts = [state.total(pl.all_horizontal(each.expr.is_null(), *passes)) for each in tests]
    if _follows_not_in(filter):
        counts = [state.total(~each.expr) for each in tests]
    [[found]] = yield [filter.inputs[0].frame.select([c.alias(f"rows{n}") for n, c in enumerate(counts)])]
    for (condition, test), rows in zip(tests.items(), found.values(), strict=True):
        if rows:
            own = filter.inputs[0].inputs[0].schema if _follows_not_in(filter) else condition.columns
            columns = [name for name in columns_read([condition]) if name in own]
            drop = {"test": test, "columns": columns, "rows": rows}
            state.fields[filter].setdefault("null_drops", []).append(drop)


def _exclusion(state: AuditState, filter: ops.Filter, condition: Term) -> str | None:
    """How the condition names the values that it does not want, if it does."""
    if _follows_not_in(filter):
        return "not-in-subquery"
    negated = condition.args[0] if condition.function == "~" else None
    test = negated or condition
    is_a_list = test.function == "is_in" or (test.function == "|" and _lists_values(test))
    if test.function == "is_nan" or not (negated or test.function == "!="):  # `is_not_nan` is no negation.
        return None
    if any(each.function == "lit" and each.text in ('""', "''") for each in test.args):
        return None  # To drop empty text is to drop what is missing.
    for name in condition.columns:
        for later in _next_steps(state, filter, name):
            required = walk(later.conditions) if isinstance(later, ops.Filter) else ()
            if any(part.function == "is_not_null" and part.columns == {name} for part in required):
                return None
    if is_a_list:
        return "not-in"
    return "not" if negated and test.function != "==" else "!="


def _lists_values(either: Term) -> bool:
    """SQL plans an IN of a few values, or with a NULL among them, as an OR of equalities."""
    waiting, needles = [either], set()
    while waiting:
        part = waiting.pop()
        if part.function == "|":
            waiting += part.args
        elif part.function in ("==", "is_in"):
            needles.add(part.args[0].text)
        elif part.function != "lit":
            return False
    return len(needles) == 1


def _follows_not_in(filter: ops.Filter) -> bool:
    """SQL plans NOT IN as an anti join, a join with the subquery's count of nulls, and a filter on that."""
    [join] = filter.inputs
    if not isinstance(join, ops.Join) or join.written_as is not None or len(filter.conditions) > 1:
        return False
    before, [condition] = join.inputs[0], filter.conditions
    is_anti = isinstance(before, ops.Join) and before.how == "anti" and before.step == filter.step
    return is_anti and condition.function == "~" and condition.args[0].function == "|"
