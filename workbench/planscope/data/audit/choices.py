"""`unique` and `first` that choose among rows which differ, though nothing says which row is wanted."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from planscope.data.audit.lineage import has_an_order, sorted_by
from planscope.data.audit.passes import Check
from planscope.data.audit.state import AuditState, columns_read, own_name
from planscope.data.written import operations as ops
from planscope.data.written.operations import Operation
from planscope.data.written.terms import Term, walk

_PICKS = ("first", "last")


def find_choices(state: AuditState, operation: Operation) -> Iterator[Check]:
    """Only the columns count on which a result depends."""
    if not isinstance(operation, ops.Unique | ops.Aggregate | ops.Project):
        return
    needed = state.lineage.needed[operation]
    if isinstance(operation, ops.Unique):
        is_ordered = has_an_order(operation.inputs[0], operation.subset)
        follows_the_order = is_ordered and (operation.keep != "any" or operation.keeps_order)
        others = [name for name in operation.schema if name in needed and name not in operation.subset]
        ties_in = sorted_by(operation.inputs[0]) if follows_the_order else []
        if others and operation.keep != "none" and (ties_in or not follows_the_order):
            about = {
                "function": "unique",
                "keys": list(operation.subset),
                "is_sorted": is_ordered and not follows_the_order,
                "ties_in": ties_in,
            }
            keys, values = ({n: state.pl.col(n) for n in names} for names in (operation.subset, others))
            end = "last" if operation.keep == "last" else "first"
            yield _count(state, operation, list(keys.values()), values, about, end)
    elif isinstance(operation, ops.Aggregate) and not operation.has_windows:
        terms = [term for name, term in operation.aggregates.items() if name in needed]
        yield from _of_picks(state, operation, list(operation.keys.values()), terms)
    elif isinstance(operation, ops.Project):
        for part in walk(term for name, term in operation.columns.items() if name in needed):
            if part.function == "over" and not part.has_own_order:
                yield from _of_picks(state, operation, part.args[1:], part.args[:1])


def _of_picks(
    state: AuditState, operation: Operation, keys: Sequence[Term], terms: Sequence[Term]
) -> Iterator[Check]:
    picks = [part for part in walk(terms) if part.function in _PICKS and part.args[0].is_elementwise]
    picks = [pick for pick in picks if pick.columns and not pick.has_own_order]
    if not (picks and keys):
        return
    ties_in: list[str] = []
    by_end = {picks[0].function: picks}
    if has_an_order(operation.inputs[0], [key.column for key in keys if key.column]):
        if not (ties_in := sorted_by(operation.inputs[0])):
            return
        # After a sort, the first rows and the last have ties of their own.
        by_end = {pick.function: [each for each in picks if each.function == pick.function] for pick in picks}
    for end, own in by_end.items():
        values = {min(pick.columns): pick.args[0].expr for pick in own}
        about = {"function": end, "keys": columns_read(keys), "ties_in": ties_in}
        yield _count(state, operation, [key.expr for key in keys], values, about, end)


def _count(
    state: AuditState,
    operation: Operation,
    keys: Sequence[Any],
    values: Mapping[str, Any],
    about: dict[str, Any],
    end: str,
) -> Check:
    """After a sort, only the rows count that tie with a key's `end`, which is its first row or its last."""
    pl = state.pl
    by = {own_name(f"key{number}"): key for number, key in enumerate(keys)}
    own = {own_name(number): value for number, value in enumerate(values.values())}
    order = {own_name(f"order{number}"): pl.col(name) for number, name in enumerate(about["ties_in"])}
    rows = operation.inputs[0].frame.with_columns(**by, **own, **order).select([*by, *own, *order])
    if order:
        ends = rows.group_by(list(by)).agg(getattr(pl.col(list(order)), end)())
        rows = rows.join(ends, on=[*by, *order], how="semi", nulls_equal=True)
    per_key = rows.group_by(list(by)).agg(*(pl.col(name).n_unique() > 1 for name in own), rows=pl.len())
    totals = per_key.filter(pl.any_horizontal(list(own))).select(
        *(state.total(pl.col(name)) for name in own), groups=pl.len(), rows=state.total(pl.col("rows"))
    )
    [[found]] = yield [totals]
    if found["groups"]:
        columns = [name for name, flag in zip(values, own, strict=True) if found[flag]]
        choice = {**about, "columns": columns, "groups": found["groups"], "rows": found["rows"]}
        state.fields[operation].setdefault("choices", []).append(choice)
