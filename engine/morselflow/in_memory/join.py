"""Joining two whole frames."""

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.compute.grouping import group_rows
from morselflow.compute.jit import NO_ROW
from morselflow.compute.join_table import JoinTable
from morselflow.compute.joining import every_pair, renamed, side_by_side, with_unmatched
from morselflow.exceptions import ComputeError
from morselflow.in_memory.expressions import Evaluator
from morselflow.logical.join import LEFT, RIGHT, SIDE_NAMES, Join, JoinOptions

_BATCH = 1 << 22


def join_frames(node: Join, inputs: list[Frame]) -> Frame:
    options = node.options
    keys = [list(map(Evaluator(frame).by_row, own)) for frame, own in zip(inputs, node.keys, strict=True)]
    sides = [renamed(frame, outputs) for frame, outputs in zip(inputs, node.outputs, strict=True)]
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

    none = np.zeros(0, np.uint32)
    probe_rows, build_rows = map(np.concatenate, zip((none, none), *batches, strict=True))
    if options.keeps_unmatched(build):
        unmatched = np.setdiff1d(np.arange(sides[build].height, dtype=np.uint32), build_rows)
        probe_rows = np.concatenate([probe_rows, np.full(len(unmatched), NO_ROW)])
        build_rows = np.concatenate([build_rows, unmatched])
    rows = {probe: probe_rows, build: build_rows}
    return side_by_side(*(sides[side].take(rows[side], with_gaps=True) for side in (LEFT, RIGHT)))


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
