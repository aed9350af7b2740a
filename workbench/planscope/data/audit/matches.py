"""For each side of a join: its rows, and how many of them have a null key, meet no row, or meet several."""

from __future__ import annotations

from collections.abc import Mapping

from planscope.data.audit.passes import Check
from planscope.data.audit.state import AuditState, Matches, Side, columns_read, key_names, own_name
from planscope.data.written import operations as ops
from planscope.data.written.operations import Frame, Operation

ROW_IDS = (own_name("left_row"), own_name("right_row"))
_KEPT_BY_A_FILTER = 0.2


def count_matches(state: AuditState, join: ops.Join, sizes: Mapping[Operation, float]) -> Check:
    """`sizes` are guesses of the operations' rows. They affect only the speed."""
    if join.conditions or join.how == "asof":
        return _by_pairs(state, join)
    return _by_keys(state, join, smaller=int(sizes[join.inputs[1]] <= sizes[join.inputs[0]]))


def numbered_pairs(join: ops.Join) -> Frame:
    """The join's output, with each side's row numbers in `ROW_IDS`."""
    return join.apply([each.frame.with_row_index(id) for each, id in zip(join.inputs, ROW_IDS, strict=True)])


def guessed_sizes(state: AuditState) -> dict[Operation, float]:
    """From the scans' rows. A join is taken to keep its larger input, less what both have filtered out."""
    whole: dict[Operation, float] = {}
    kept: dict[Operation, float] = {}
    for operation in state.query.operations:
        whole[operation] = max((whole[each] for each in operation.inputs), default=state.rows(operation) or 0)
        kept[operation] = _KEPT_BY_A_FILTER if isinstance(operation, ops.Filter | ops.Aggregate) else 1.0
        for each in operation.inputs:
            kept[operation] *= kept[each]
    return {operation: whole[operation] * kept[operation] for operation in whole}


def _by_keys(state: AuditState, join: ops.Join, smaller: int) -> Check:
    """Count the rows of each key on the smaller side. Of the larger, only the rows that match are grouped."""
    pl, names, counts = state.pl, key_names(join.keys[0]), ("left", "right")
    keyed = [state.keyed(each.frame, keys) for each, keys in zip(join.inputs, join.keys, strict=True)]
    few, many = counts[smaller], counts[1 - smaller]
    per_key = (
        keyed[1 - smaller]
        .join(keyed[smaller].group_by(names).agg(pl.len().alias(few)), on=names, nulls_equal=join.nulls_equal)
        .group_by(names)
        .agg(pl.col(few).max().cast(pl.Int64), pl.len().cast(pl.Int64).alias(many))
    )
    totals = {"keys": pl.len(), "pairs": (pl.col("left") * pl.col("right")).sum()}
    for own, other in (counts, counts[::-1]):
        totals[f"{own} matched"] = pl.col(own).sum()
        totals[f"{own} repeated"] = state.total(pl.col(own) * (pl.col(other) > 1).cast(pl.Int64))
        totals[f"{own} duplicates"] = state.total(pl.col(own) > 1)
    [found], *wholes = yield [per_key.select(**totals), *(_whole(state, join, side) for side in (0, 1))]
    left, right = (
        Side(
            rows=whole["rows"],
            null_keys=whole["null_keys"],
            unmatched=whole["rows"] - found[f"{own} matched"],
            repeated=found[f"{own} repeated"],
            keys=columns_read(keys),
            matched_keys=found["keys"],
            duplicate_keys=found[f"{own} duplicates"],
        )
        for own, [whole], keys in zip(counts, wholes, join.keys, strict=True)
    )
    _keep(state, join, Matches((left, right), found["pairs"]))


def _by_pairs(state: AuditState, join: ops.Join) -> Check:
    """Keys alone do not tell which rows match, so the join is run on numbered rows."""
    pl = state.pl
    pairs = numbered_pairs(join).select(ROW_IDS).drop_nulls()
    partners = pl.col("partners")
    per_side = [
        pairs.group_by(id)
        .agg(partners=pl.len())
        .select(matched=pl.len(), repeated=state.total(partners > 1), pairs=state.total(partners))
        for id in ROW_IDS
    ]
    results = yield [*per_side, *(_whole(state, join, side) for side in (0, 1))]
    left, right = (
        Side(
            rows=whole["rows"],
            null_keys=whole.get("null_keys", 0),
            unmatched=whole["rows"] - found["matched"],
            repeated=found["repeated"],
            keys=columns_read(keys),
        )
        for [found], [whole], keys in zip(results[:2], results[2:], join.keys, strict=True)
    )
    _keep(state, join, Matches((left, right), results[0][0]["pairs"]))


def _whole(state: AuditState, join: ops.Join, side: int) -> Frame:
    frame, keys = join.inputs[side].frame, join.keys[side]
    if not keys:
        return frame.select(rows=state.pl.len())
    null_keys = state.total(state.has_null(key_names(keys)))
    return state.keyed(frame, keys).select(rows=state.pl.len(), null_keys=null_keys)


def _keep(state: AuditState, join: ops.Join, matches: Matches) -> None:
    state.joins[join] = matches
    for each, side in zip(join.inputs, matches.sides, strict=True):
        state.set_rows(each, side.rows)
