"""Two columns of lists as sets, row by row. A null item is a value like any other."""

from typing import Literal

import numpy as np

from morselflow import types
from morselflow.compute import buffers, lists
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing.grouping import group_rows
from morselflow.compute.jit import Rows, RowsOut, Words, WordsOut, kernel
from morselflow.compute.segments import Segments, offsets_of

SetOperation = Literal["union", "intersection", "difference", "symmetric_difference"]


def combined(left: Value, right: Value, operation: SetOperation) -> Array:
    """Each row's distinct items, in Polars' order. A null list on either side gives null."""
    columns = buffers.aligned(left, right)
    valid = buffers.validity_of(*columns)
    ours, theirs = (lists.as_segments(lists.null_unless(each, valid)) for each in columns)
    items = buffers.concat([buffers.imported(ours.values), buffers.imported(theirs.values)])
    owners = np.concatenate([ours.groups.ids, theirs.groups.ids])
    # A group is one value in one row, on whichever side.
    groups, firsts = group_rows([buffers.column_of(owners, types.INDEX), items])
    our_ids, their_ids = np.split(groups.ids, [len(ours.values)])
    is_ours, is_theirs = (np.bincount(ids, minlength=groups.count) > 0 for ids in (our_ids, their_ids))
    wanted = {
        "union": is_ours | is_theirs,
        "intersection": is_ours & is_theirs,
        "difference": is_ours,
        "symmetric_difference": is_ours ^ is_theirs,
    }[operation]
    rows = np.sort(firsts[wanted])
    rows = rows[np.argsort(owners[rows], kind="stable")]
    sizes = np.bincount(owners[rows], minlength=len(ours.sizes))
    if operation == "difference":
        rows, sizes = _without(rows, sizes, groups.ids, their_ids, theirs)
    chosen = buffers.exported(buffers.take_rows(items, rows), columns[0].type.value_type)
    return lists.of_sizes(chosen, sizes, valid)


def _without(rows: Rows, sizes: Words, ids: Rows, their_ids: Rows, theirs: Segments) -> tuple[Rows, Words]:
    places = np.full(len(ids), -1)
    places[ids[rows]] = np.arange(len(rows))
    offsets = offsets_of(sizes)
    ends = offsets[1:].copy()
    _remove(ids, their_ids, theirs.groups.ids, rows, places, ends)
    return rows[np.arange(len(rows)) < np.repeat(ends, sizes)], ends - offsets[:-1]


@kernel
def _remove(ids: Rows, unwanted: Rows, owners: Rows, rows: RowsOut, places: WordsOut, ends: WordsOut) -> None:
    """As in Polars, the last item of a list moves into the place of one that is removed."""
    for number in range(len(unwanted)):
        place = places[unwanted[number]]
        if place >= 0:
            ends[owners[number]] -= 1
            rows[place] = rows[ends[owners[number]]]
            places[ids[rows[place]]] = place
            places[unwanted[number]] = -1
