"""Rows that an inner join drops, though its other side looks like a lookup table that should have had them.

Most inner joins drop rows on purpose. A table's own unused rows, rows without children, and all that a
filter on the other side rules out are no loss.
"""

from __future__ import annotations

from typing import NamedTuple

from planscope.data.audit.lineage import ancestors
from planscope.data.audit.passes import Check
from planscope.data.audit.state import AuditState, Side, key_names
from planscope.data.written import operations as ops
from planscope.data.written.operations import Frame, Operation
from planscope.data.written.terms import Term

_LACKED_BY_A_SELECTION = 0.8
"""A table that lacks this share of the rows is taken for a selection, such as a list of top customers."""


class _Keys(NamedTuple):
    """Of a whole side, without its null keys."""

    rows: int
    distinct: int
    duplicates: int

    @property
    def are_mostly_unique(self) -> bool:
        return 2 * self.duplicates <= self.distinct and self.rows <= 2 * self.distinct


def find_loss(state: AuditState, join: ops.Join, side: int) -> Check:
    """The near misses must have been counted."""
    pl, names = state.pl, key_names(join.keys[side])
    own, other = (state.joins[join].sides[each] for each in (side, 1 - side))
    null_keys = 0 if join.nulls_equal else own.null_keys
    if join.written_as != "inner" or not own.unmatched or own.matched_keys is None:
        return
    near = own.near_misses.get("any", 0)
    if (near, -side) > (other.near_misses.get("any", 0), side - 1) and near:
        own.lost = {"null_keys": 0, "missing": near}
    is_one_to_many = 2 * (other.duplicate_keys or 0) > own.matched_keys
    if (is_one_to_many and not null_keys) or _is_filtered(state, join, 1 - side):
        return

    wanted = join.inputs[side].frame
    for condition in _later_conditions(state, join, side):
        wanted = wanted.filter(condition.expr)
    keyed = [state.keyed(join.inputs[each].frame, join.keys[each]) for each in (side, 1 - side)]
    dropped = state.keyed(wanted, join.keys[side]).join(
        keyed[1], on=names, how="anti", nulls_equal=join.nulls_equal
    )
    [counts], [own_keys], [other_keys], [singly] = yield [
        dropped.select(rows=pl.len(), null_keys=state.total(state.has_null(names))),
        *(_key_counts(state, each, names) for each in keyed),
        keyed[1].drop_nulls().select([pl.col(name).n_unique() for name in names]),
    ]
    keys, lookup = _Keys(**own_keys), _Keys(**other_keys)
    null_keys, missing = counts["null_keys"], counts["rows"] - counts["null_keys"]
    # If one key is enough to find the row, the others are conditions on it.
    has_conditions = len(names) > 1 and lookup.distinct in singly.values() and own.unmatched > own.rows / 2
    selects = has_conditions or _is_a_selection(join, side, own, other, keys)
    if selects or not _looks_up(side, keys, lookup):
        missing = own.lost["missing"] if own.lost else 0
    if selects or not _has_foreign_keys(side, own, other, keys, lookup):
        null_keys = 0
    own.lost = {"null_keys": null_keys, "missing": missing} if null_keys or missing else None


def _key_counts(state: AuditState, keyed: Frame, names: list[str]) -> Frame:
    pl, rows = state.pl, state.pl.col("rows")
    per_key = keyed.drop_nulls().group_by(names).agg(rows=pl.len())
    return per_key.select(rows=state.total(rows), distinct=pl.len(), duplicates=state.total(rows > 1))


def _looks_up(side: int, keys: _Keys, lookup: _Keys) -> bool:
    """Whether this side's rows look something up in the other. If the keys do not tell, the left's do."""
    if not lookup.are_mostly_unique:
        return False
    if side == 0:
        return keys.duplicates > 0 or lookup.duplicates == 0
    return not keys.are_mostly_unique


def _has_foreign_keys(side: int, own: Side, other: Side, keys: _Keys, lookup: _Keys) -> bool:
    """A row without a key in a lookup table is only one more that nobody uses."""
    if side == 0:
        return keys.duplicates > 0 or lookup.are_mostly_unique
    return not keys.are_mostly_unique or (own.rows > other.rows and keys.duplicates > 0 == lookup.duplicates)


def _is_a_selection(join: ops.Join, side: int, own: Side, other: Side, keys: _Keys) -> bool:
    """Whether the other side has only some of the keys by its nature."""
    missing, rows = own.unmatched - (0 if join.nulls_equal else own.null_keys), keys.rows
    if not missing or missing == rows or own.near_misses:
        return False
    table = join.inputs[1 - side]
    return (
        missing >= _LACKED_BY_A_SELECTION * rows
        or (not keys.duplicates and not other.unmatched and missing > rows / 2)
        or (
            not keys.duplicates and _scans(table) == _scans(join.inputs[side])
        )  # A row and the one before it.
        or table.schema.keys() <= set(other.keys)
        or any(isinstance(each, ops.Aggregate) for each in ancestors(table))
    )


def _scans(operation: Operation) -> set[Operation]:
    return {each for each in ancestors(operation) if not each.inputs}


def _is_filtered(state: AuditState, join: ops.Join, side: int) -> bool:
    """Whether rows of that side are dropped before the join, or by their own columns after it."""
    if any(_drops_rows(state, each) for each in ancestors(join.inputs[side])):
        return True
    return any(
        condition.columns & reach.other
        for reach in state.lineage.follow(join, 1 - side)
        if isinstance(reach.operation, ops.Filter)
        for condition in reach.operation.conditions
    )


def _drops_rows(state: AuditState, operation: Operation) -> bool:
    if isinstance(operation, ops.Join) and operation.how == "inner" and operation in state.joins:
        return max(state.joins[operation].sides, key=lambda side: side.rows).unmatched > 0
    is_semi = isinstance(operation, ops.Join) and operation.how in ("semi", "anti")
    is_strict = isinstance(operation, ops.Unique) and operation.keep == "none"
    if not (is_semi or is_strict or isinstance(operation, ops.Filter | ops.Slice | ops.Opaque)):
        return False
    return bool(operation.inputs) and state.rows(operation) != state.rows(operation.inputs[0])


def _later_conditions(state: AuditState, join: ops.Join, side: int) -> list[Term]:
    """Those on the side's own columns that every row must meet later. In SQL, WHERE always comes later."""
    conditions: list[Term] = []
    last: Operation = join
    for reach in state.lineage.follow(join, side):
        if len(state.lineage.consumers[last]) > 1 or reach.operation is None:
            break
        if isinstance(reach.operation, ops.Filter):
            own = (each for each in reach.operation.conditions if each.is_elementwise)
            conditions += [each for each in own if each.columns <= reach.unchanged]
        last = reach.operation
    return conditions
