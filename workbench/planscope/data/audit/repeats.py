"""Rows that a join repeats, where the repeats change the result.

To repeat rows is what a one-to-many join is for. It is a fault if the other side was meant to have each key
once, or if a total then counts a repeated row's own value several times.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from planscope.data.audit.lineage import Reach, holds_an_amount
from planscope.data.audit.matches import ROW_IDS, numbered_pairs
from planscope.data.audit.passes import Check
from planscope.data.audit.state import AuditState, Side, key_names
from planscope.data.written import operations as ops
from planscope.data.written.operations import Frame
from planscope.data.written.terms import Term, walk

_TOTALS = ("sum", "mean", "count", "len")
_MOST_DUPLICATES = 1 / 10
_MOST_PAIRS = 1 / 3
"""Where the left has each key once too, a larger share of repeated keys makes it a one-to-many join.

The share may be higher if no key has more than two rows, since a row's children seldom stop at two.
"""


def find_repeats(state: AuditState, join: ops.Join, side: int) -> Iterator[Check]:
    """The checks for one side of a join."""
    own, other = (state.joins[join].sides[each] for each in (side, 1 - side))
    if not own.repeated or join.written_as in (None, "semi", "anti"):
        return
    reaches = list(state.lineage.follow(join, side))
    if _is_a_lookup_with_duplicates(side, own, other):
        harmed = [end for end in reaches if end.is_an_end and _is_changed_by_repeats(end, own)]
        yield from (_count_multiplied(state, join, side, end) for end in harmed)
    for reach in reaches:
        for keys, aggregates in _groupings(reach):
            if totals := list(_one_sided_totals(reach, aggregates)):
                yield _count_overcounted(state, join, side, reach, keys, totals)


def _is_a_lookup_with_duplicates(side: int, own: Side, other: Side) -> bool:
    """Whether `other` has most of its matched keys once, and is the side that is looked up in."""
    if own.matched_keys is None or own.duplicate_keys is None or other.duplicate_keys is None:
        return False
    if 2 * other.duplicate_keys > own.matched_keys:
        return False
    if not own.duplicate_keys:
        share = other.duplicate_keys / own.matched_keys
        are_pairs = other.rows - other.unmatched == own.matched_keys + other.duplicate_keys
        is_covered = own.unmatched - own.null_keys < own.rows / 2
        return side == 0 and is_covered and share <= (_MOST_PAIRS if are_pairs else _MOST_DUPLICATES)
    mine, theirs = ((each.rows - each.unmatched, each.duplicate_keys) for each in (own, other))
    is_a_self_join = mine == theirs and (own.rows, own.keys, own.repeated) == (
        other.rows,
        other.keys,
        other.repeated,
    )
    return not is_a_self_join and (mine, -side) > (theirs, side - 1)


def _aggregates_of(end: Reach) -> dict[str, Term] | None:
    if isinstance(end.operation, ops.Aggregate):
        return dict(end.operation.aggregates)
    return dict(end.operation.columns) if isinstance(end.operation, ops.Project) else None


def _is_changed_by_repeats(end: Reach, own: Side) -> bool:
    if isinstance(end.operation, ops.Join):  # A semi or anti join only asks whether a key is there.
        return False
    if (aggregates := _aggregates_of(end)) is None:
        return True
    totals = [part for part in walk(aggregates.values()) if part.function in _TOTALS]
    if own.duplicate_keys:
        return bool(totals)
    # With unique keys on this side, to count or add up the other side's rows is a one-to-many join's purpose.
    return any(total.columns and total.columns <= end.own for total in totals)


def _groupings(reach: Reach) -> Iterator[tuple[Sequence[Term], dict[str, Term]]]:
    """The keys and the aggregates of a group-by, of a select that reduces, or of each window."""
    operation = reach.operation
    if reach.is_an_end:
        keys = list(operation.keys.values()) if isinstance(operation, ops.Aggregate) else []
        yield keys, _aggregates_of(reach) or {}
    elif isinstance(operation, ops.Project):
        for name, term in operation.columns.items():
            for window in (part for part in walk([term]) if part.function == "over"):
                yield window.args[1:], {name: window.args[0]}


def _one_sided_totals(end: Reach, aggregates: dict[str, Term]) -> Iterator[tuple[str, str]]:
    """The column and the function of each sum, mean or count that reads only the repeated side."""
    for name, term in aggregates.items():
        for part in walk([term]):
            if part.function in ("sum", "mean", "count") and part.args and part.columns <= end.own:
                values = part.args[0].args if part.args[0].function == "filter" else part.args[:1]
                if all(each.is_elementwise for each in values) and holds_an_amount(values[0], end.amounts):
                    yield name, part.function
                    break


def _count_multiplied(state: AuditState, join: ops.Join, side: int, end: Reach) -> Check:
    """Later steps may choose among a row's partners, as a filter on dates of validity does."""
    own = state.joins[join].sides[side]
    rows = own.repeated
    if any(map(_may_choose_a_partner, end.path())):
        [[found]] = yield [_partners(state, join, side, end, []).select(rows=_several(state))]
        rows = found["rows"]
    own.multiplied = max(own.multiplied or 0, rows) or None


def _may_choose_a_partner(reach: Reach) -> bool:
    return isinstance(reach.operation, ops.Filter | ops.Unique) or (
        isinstance(reach.operation, ops.Join) and reach.operation.how in ("inner", "semi", "anti")
    )


def _count_overcounted(
    state: AuditState,
    join: ops.Join,
    side: int,
    end: Reach,
    keys: Sequence[Term],
    totals: Sequence[tuple[str, str]],
) -> Check:
    """A row that is in several groups, once in each, is counted rightly in each."""
    assert end.operation
    partners = _partners(state, join, side, end, keys)
    groups = partners.select(key_names(keys)).unique() if keys else partners.head(1)
    repeated = partners.filter(state.pl.col("partners") > 1).select(
        rows=state.pl.col(ROW_IDS[side]).n_unique()
    )
    count = state.pl.len()
    [found], [members], [all_groups] = yield [
        repeated,
        partners.select(count=count),
        groups.select(count=count),
    ]
    # In a group of one row's copies, the mean is that row's value, and a count is that of its partners.
    has_one_row_a_group = members == all_groups
    for column, function in totals:
        if found["rows"] and (function == "sum" or not has_one_row_a_group):
            overcount = {"step": end.operation.step, "column": column, "function": function, **found}
            state.joins[join].sides[side].overcounts.append(overcount)


def _partners(state: AuditState, join: ops.Join, side: int, end: Reach, keys: Sequence[Term]) -> Frame:
    """For each row of the side, in each group: with how many rows of the other side it arrives at `end`."""
    pl, own, other = state.pl, ROW_IDS[side], ROW_IDS[1 - side]
    arriving = state.with_keys(end.carry(numbered_pairs(join)), keys).filter(pl.col(own).is_not_null())
    return arriving.group_by([*key_names(keys), own]).agg(partners=pl.col(other).n_unique())


def _several(state: AuditState) -> object:
    return state.total(state.pl.col("partners") > 1)
