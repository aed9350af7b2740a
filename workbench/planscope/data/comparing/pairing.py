"""Pairing each row of A with an equal row of B, whatever their order and however often a row repeats."""

from collections.abc import Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np
import pyarrow as pa

from planscope.data.codes import Rows, codes_of
from planscope.data.comparing.values import Flags, Floats, Values

_MOST_CANDIDATES = 1_000_000
"""Of the pairs that are tried one by one, in crowds of rows that all lie within the tolerance of another."""


class Pairing(NamedTuple):
    """`left[i]` goes with `right[i]`. The rows that found no partner are in `only_left` and `only_right`."""

    left: Rows
    right: Rows
    only_left: Rows
    only_right: Rows


def are_equal(columns: Sequence[Values], left: Rows, right: Rows) -> Flags:
    """For each pair of rows, whether they agree in all these columns."""
    equal = np.ones(len(left), bool)
    for column in columns:
        equal &= column.are_equal(left, right)
    return equal


def pair_up(columns: Sequence[Values], left: Rows, right: Rows) -> Pairing:
    """Pair the rows that agree in these columns. Rows that repeat are paired in their order."""
    rows = np.concatenate([left, right])
    all_floats = [floats for column in columns for floats in column.floats]
    exact = [np.zeros(len(rows), np.int64), *(column.codes[rows] for column in columns)]
    groups = codes_of([*exact, *(_neighbourhoods(floats, rows) for floats in all_floats)])
    sizes = [floats.values[rows] for floats in all_floats if floats.offsets is None]
    ours, theirs = _in_turn(groups, sizes, len(left))

    fits = are_equal(columns, rows[ours], rows[theirs])
    if not fits.all():
        crowds = np.unique(groups[ours[~fits]])
        matched = _matched_one_by_one(columns, rows, groups, crowds, len(left))
        if matched is None:
            ours, theirs = ours[fits], theirs[fits]
        else:
            settled = ~np.isin(groups[ours], crowds)
            ours, theirs = np.append(ours[settled], matched[0]), np.append(theirs[settled], matched[1])

    is_alone = np.ones(len(rows), bool)
    is_alone[ours] = is_alone[theirs] = False
    order = np.argsort(ours)
    only_left, only_right = left[is_alone[: len(left)]], right[is_alone[len(left) :]]
    return Pairing(rows[ours[order]], rows[theirs[order]], only_left, only_right)


def _neighbourhoods(floats: Floats, rows: Rows) -> Rows | pa.Array:
    """A number for each float, which changes only at a gap that is wider than the tolerance.

    Rounding would not do: it parts two close values that lie on either side of a boundary.
    """
    values, owners = floats.of_rows(rows)
    order = np.argsort(values)
    numbers = np.zeros(len(values), np.int64)
    numbers[order[1:]] = np.cumsum(~floats.are_close(values[order[:-1]], values[order[1:]]))
    if floats.offsets is None:
        return numbers
    return pa.LargeListArray.from_arrays(np.searchsorted(owners, np.arange(len(rows) + 1)), numbers)


def _in_turn(groups: Rows, sizes: Sequence[np.ndarray], left_count: int) -> tuple[Rows, Rows]:
    """Within each group, the first left row goes with the first right row, and so on, by `sizes`."""
    group_count = int(groups.max(initial=-1)) + 1
    sides = slice(0, left_count), slice(left_count, None)
    counts = [np.bincount(groups[side], minlength=group_count) for side in sides]
    paired = []
    for side, own in zip(sides, counts, strict=True):
        tiebreakers = [each[side] for each in reversed(sizes)] if own.max(initial=0) > 1 else []
        order = np.lexsort([*tiebreakers, groups[side]])
        turns = np.arange(len(order)) - np.repeat(np.cumsum(own) - own, own)
        paired.append(order[turns < np.repeat(np.minimum(*counts), own)] + side.start)
    return paired[0], paired[1]


def _matched_one_by_one(
    columns: Sequence[Values], rows: Rows, groups: Rows, crowds: Rows, left_count: int
) -> tuple[Rows, Rows] | None:
    """The most pairs that these groups allow, or None if there are too many to try."""
    members = np.flatnonzero(np.isin(groups, crowds))
    ours, theirs = members[members < left_count], members[members >= left_count]
    theirs = theirs[np.argsort(groups[theirs], kind="stable")]
    starts = np.searchsorted(groups[theirs], groups[ours], side="left")
    counts = np.searchsorted(groups[theirs], groups[ours], side="right") - starts
    if counts.sum() > _MOST_CANDIDATES:
        return None
    places = np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
    left, right = np.repeat(ours, counts), theirs[places]
    fits = are_equal(columns, rows[left], rows[right])
    graph: nx.Graph[int] = nx.Graph(list(zip(left[fits].tolist(), right[fits].tolist(), strict=True)))
    top = sorted(set(left[fits].tolist()))
    partners = nx.bipartite.hopcroft_karp_matching(graph, top)
    found = [row for row in top if row in partners]
    return np.array(found, np.int64), np.array([partners[row] for row in found], np.int64)
