"""Joining two whole frames."""

from collections.abc import Iterable

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.hashing.grouping import Groups, group_rows
from morselflow.compute.jit import NO_ROW, Rows
from morselflow.compute.joins.join_table import JoinTable
from morselflow.compute.joins.joining import Pairs, every_pair, renamed, side_by_side, with_unmatched
from morselflow.compute.joins.range_table import RangeTable
from morselflow.compute.order.ordering import OrderCheck
from morselflow.exceptions import ComputeError
from morselflow.in_memory.expressions import Evaluator
from morselflow.logical.join import LEFT, RIGHT, SIDE_NAMES, Join, JoinOptions, RangeJoin
from morselflow.logical.node import brief
from morselflow.logical.ordered import AsOfJoin

_BATCH = 1 << 22


def join_frames(node: Join, inputs: list[Frame]) -> Frame:
    options = node.options
    keys, sides = _keys_and_outputs(node, inputs)
    _validate(keys, options)
    build = (
        RIGHT
        if options.fixed_build_side is None or options.how in ("semi", "anti")
        else options.fixed_build_side
    )
    probe = 1 - build

    if options.how == "cross":
        batches = every_pair(sides[probe].height, sides[build].height, _BATCH)
    else:
        table = JoinTable(keys[build], nulls_equal=options.nulls_equal)
        table.link(0, 1)
        if options.how in ("semi", "anti"):
            return sides[LEFT].keep(buffers.rows_where(table.contains(keys[LEFT]) == (options.how == "semi")))
        batches = table.matches(keys[probe], _BATCH)
    if options.keeps_unmatched(probe):
        batches = with_unmatched(batches, sides[probe].height)

    probe_rows, build_rows = _all_pairs(batches)
    if options.keeps_unmatched(build):
        unmatched = np.setdiff1d(np.arange(sides[build].height, dtype=np.uint32), build_rows)
        probe_rows = np.concatenate([probe_rows, np.full(len(unmatched), NO_ROW)])
        build_rows = np.concatenate([build_rows, unmatched])
    return _taken(sides, {probe: probe_rows, build: build_rows})


def _validate(keys: list[list[Array]], options: JoinOptions) -> None:
    for side, expected in enumerate(options.validate.split(":")):
        if expected == "1":
            groups, _ = group_rows(keys[side])
            valid = None if options.nulls_equal else buffers.validity_of(*keys[side])
            if valid is not None:
                groups = groups.keep(buffers.rows_where(valid))
            if (most := groups.sizes().max(initial=0)) > 1:
                raise ComputeError(
                    f'the join keys do not fulfil validate="{options.validate}": '
                    f"one occurs {most:,} times on the {SIDE_NAMES[side]}"
                )


def range_join_frames(node: RangeJoin, inputs: list[Frame]) -> Frame:
    keys, sides = _keys_and_outputs(node, inputs)
    build, probe = node.build_side, 1 - node.build_side
    pairs = _all_pairs(RangeTable(keys[build][0]).matches(node.symbols, keys[probe], _BATCH))
    return _taken(sides, dict(zip((probe, build), pairs, strict=True)))


def asof_join_frames(node: AsOfJoin, inputs: list[Frame]) -> Frame:
    """Match within each group of equal `by` keys. A null key matches nothing, unless the options say so."""
    keys, sides = _keys_and_outputs(node, inputs)
    needed = [own[:1] if node.options.nulls_equal else own for own in keys]
    rows = [buffers.rows_where(buffers.valid_flags(*own)) for own in needed]
    known = [[buffers.take_rows(key, own) for key in side] for side, own in zip(keys, rows, strict=True)]
    by = [buffers.concat([*pair]) for pair in zip(known[LEFT][1:], known[RIGHT][1:], strict=True)]
    both = group_rows(by)[0] if by else Groups.single(sum(map(len, rows)))
    arranged = [Groups(ids, both.count).arrange() for ids in np.split(both.ids, [len(rows[LEFT])])]
    matches = np.full(sides[LEFT].height, NO_ROW)
    for group in range(both.count):
        left, right = (order[offsets[group] : offsets[group + 1]] for order, offsets in arranged)
        values = [buffers.take_rows(side[0], own) for side, own in zip(known, (left, right), strict=True)]
        if node.matching.check_sortedness:
            for key, column in zip(node.keys, values, strict=True):
                OrderCheck([brief(key[0])], "join_asof")([column])
        found = node.matching.match(*values)
        matches[rows[LEFT][left[found != NO_ROW]]] = rows[RIGHT][right[found[found != NO_ROW]]]
    return side_by_side(sides[LEFT], sides[RIGHT].take(matches, with_gaps=True))


def _keys_and_outputs(node: Join, inputs: list[Frame]) -> tuple[list[list[Array]], list[Frame]]:
    keys = [list(map(Evaluator(frame).by_row, own)) for frame, own in zip(inputs, node.keys, strict=True)]
    return keys, [renamed(frame, outputs) for frame, outputs in zip(inputs, node.outputs, strict=True)]


def _all_pairs(batches: Iterable[Pairs]) -> Pairs:
    none = np.zeros(0, np.uint32)
    probe_rows, build_rows = map(np.concatenate, zip((none, none), *batches, strict=True))
    return probe_rows, build_rows


def _taken(sides: list[Frame], rows: dict[int, Rows]) -> Frame:
    return side_by_side(*(sides[side].take(rows[side], with_gaps=True) for side in (LEFT, RIGHT)))
