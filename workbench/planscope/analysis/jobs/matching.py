"""Which query of one run is which of another. Neither its line nor its place in the run decides.

The rounds of a loop are taken together. Loops that have an identical query in common are joined first.
The rest are paired by their likeness, the most alike first, and a query that is like no other stays alone.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from networkx.utils import UnionFind

from planscope.analysis.changes import total
from planscope.analysis.fingerprints import Fingerprint, fingerprint_of, likeness
from planscope.recording.model import Recording

_Loop = tuple[int, ...]
"""The indexes of its rounds. Most queries are a loop of one."""


class QueryMatch(NamedTuple):
    """One query, as indexes into each run. It has several in a loop, and none in a run that lacks it."""

    before: list[int]
    after: list[int]
    pairs: list[tuple[int, int]]
    """The rounds that stand for each other. A round that may be only a part of its partner is in none."""


def match_queries(before: Sequence[Recording], after: Sequence[Recording]) -> list[QueryMatch]:
    """Each recording is in one match. They come in the order of `after`, and then those that are gone."""
    return match_fingerprints(list(map(fingerprint_of, before)), list(map(fingerprint_of, after)))


def match_fingerprints(before: Sequence[Fingerprint], after: Sequence[Fingerprint]) -> list[QueryMatch]:
    """As `match_queries`, for a caller that keeps only the fingerprints."""
    identical = dict(_identical(before, after))
    joined: UnionFind[tuple[int, int]] = UnionFind()
    for side, run in enumerate((before, after)):
        for loop in loops_in(run):
            joined.union(*((side, index) for index in loop))
    for one, other in identical.items():
        joined.union((0, one), (1, other))

    groups = [_sides(members) for members in joined.to_sets()]
    gone = {ones: _whole(before, ones) for ones, others in sorted(groups) if not others}
    new = {others: _whole(after, others) for ones, others in sorted(groups) if not ones}
    groups = [(ones, others) for ones, others in groups if ones and others]
    groups += _take_split(gone, new)
    groups += _take_alike(gone, new, lambda query: query.shape)
    groups += _take_alike(gone, new, lambda _: None)
    groups += [(loop, ()) for loop in gone] + [((), loop) for loop in new]
    groups.sort(key=lambda group: (not group[1], group[1] or group[0]))
    return [QueryMatch(list(ones), list(others), _rounds(ones, others, identical)) for ones, others in groups]


def loops_in(run: Sequence[Fingerprint]) -> list[_Loop]:
    """The queries that one line ran, and that differ at most in their literals and files."""
    loops = _indexes_by(run, lambda query: (query.call_site, query.shape) if query.call_site else id(query))
    return [tuple(indexes) for indexes in loops.values()]


def _indexes_by(
    run: Sequence[Fingerprint], key: Callable[[Fingerprint], Hashable]
) -> dict[Hashable, list[int]]:
    indexes: dict[Hashable, list[int]] = {}
    for index, query in enumerate(run):
        indexes.setdefault(key(query), []).append(index)
    return indexes


def _identical(before: Sequence[Fingerprint], after: Sequence[Fingerprint]) -> Iterator[tuple[int, int]]:
    """Among identical queries, those with the same text go together first, and the rest by their order."""
    paired: tuple[set[int], set[int]] = (set(), set())
    keys: list[Callable[[Fingerprint], Hashable]] = [
        lambda query: (query.identity, query.code),
        lambda query: query.identity,
    ]
    for key in keys:
        partners = _indexes_by(after, key)
        for value, indexes in _indexes_by(before, key).items():
            ones = [index for index in indexes if index not in paired[0] and _is_known(before[index])]
            others = [index for index in partners.get(value, ()) if index not in paired[1]]
            for one, other in zip(ones, others, strict=False):
                paired[0].add(one)
                paired[1].add(other)
                yield one, other


def _is_known(query: Fingerprint) -> bool:
    return query.has_plan or bool(query.code)


def _sides(members: Iterable[tuple[int, int]]) -> tuple[_Loop, _Loop]:
    members = sorted(members)
    return tuple(at for side, at in members if side == 0), tuple(at for side, at in members if side == 1)


def _whole(run: Sequence[Fingerprint], loop: _Loop) -> Fingerprint:
    """A fingerprint for all the rounds of a loop together."""
    rounds = [run[index] for index in loop]
    return replace(
        rounds[0],
        tables=frozenset().union(*(each.tables for each in rounds)),
        table_marks=frozenset().union(*(each.table_marks for each in rounds)),
        result_rows=total(each.result_rows for each in rounds),
    )


def _take_split(gone: dict[_Loop, Fingerprint], new: dict[_Loop, Fingerprint]) -> list[tuple[_Loop, _Loop]]:
    """A query that a fix has split into pieces is known by its end: the same call, with the same columns."""
    pairs: list[tuple[_Loop, _Loop]] = []
    for ending, outputs in dict.fromkeys(
        (each.ending, each.outputs) for each in new.values() if each.reads_pieces
    ):
        ones, others = (  # An engine may not tell a query's columns.
            [
                loop
                for loop, query in side.items()
                if query.ending == ending and (query.outputs == outputs or not (query.outputs and outputs))
            ]
            for side in (gone, new)
        )
        if len(ones) == len(others) and not any(gone[one].reads_pieces for one in ones):
            for one, other in zip(ones, others, strict=True):
                del gone[one], new[other]
                pairs.append((one, other))
    return pairs


def _take_alike(
    gone: dict[_Loop, Fingerprint], new: dict[_Loop, Fingerprint], key: Callable[[Fingerprint], Hashable]
) -> list[tuple[_Loop, _Loop]]:
    """Pair loops whose keys are equal, and take them out of `gone` and `new`."""
    candidates = defaultdict(list)
    for loop, query in new.items():
        candidates[key(query)].append(loop)
    scores = (
        (likeness(query, new[other]), one, other)
        for one, query in gone.items()
        for other in candidates[key(query)]
    )
    pairs = []
    for _, one, other in sorted((-score, one, other) for score, one, other in scores if score):
        if one in gone and other in new:
            del gone[one], new[other]
            pairs.append((one, other))
    return pairs


def _rounds(ones: _Loop, others: _Loop, identical: dict[int, int]) -> list[tuple[int, int]]:
    pairs = [(one, identical[one]) for one in ones if one in identical]
    taken = {other for _, other in pairs}
    left = [one for one in ones if one not in identical]
    right = [other for other in others if other not in taken]
    return sorted([*pairs, *(zip(left, right, strict=True) if len(left) == len(right) else ())])
