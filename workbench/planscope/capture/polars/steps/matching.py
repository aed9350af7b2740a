"""Fitting the nodes of a plan into what the plan was made from: a logical plan, or the user's calls.

Each node starts with every origin that is like it as a candidate. Joins, group-bys, sorts and sources keep
their order when a plan is optimized, so they are anchors: what comes after one must have an origin after its
origin, and what comes before it one before. A set of origins is an integer, with a bit for each.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple

from planscope.capture.polars.steps.scans import ScansByPath
from planscope.capture.polars.steps.shapes import Family, Shape
from planscope.capture.polars.steps.words import Words, likeness

_ANCHORS = ("scan", "table", "join", "group", "sort", "unique", "union", "sinks")
_FILTERING_JOINS = ("semi", "anti")
_MAKERS: dict[Family, str] = {
    "join": "over is_in n_unique unique filter drop_nulls drop_nans is_unique is_duplicated sort_by",
    "group": "over n_unique unique unique_counts value_counts mode arg_unique is_first_distinct "
    "is_last_distinct is_unique is_duplicated filter drop_nulls drop_nans rolling sort_by entropy",
    "sort": "sort sort_by arg_sort top_k top_k_by bottom_k bottom_k_by over unique unique_counts arg_unique",
    "union": "append concat extend_constant",
    "slice": "slice",
    "filter": "filter drop_nulls drop_nans arg_where mode unique",
    "map": "explode int_range arg_where arg_unique unique unique_counts index_of over is_first_distinct",
}
_LOWERED_FROM = {family: frozenset(names.split()) for family, names in _MAKERS.items()}
"""The functions in an expression for which Polars may make a physical node of each family."""
_MAX_ROUNDS = 4


class Match(NamedTuple):
    """The origins that fit, the likeliest first."""

    origins: list[Shape]
    is_close: bool = True
    """False if even the likeliest fits only in part."""


class Matching:
    """Both graphs have inputs before their consumers. With `is_lowered`, `nodes` is a physical plan."""

    def __init__(self, nodes: Sequence[Shape], origins: Sequence[Shape], *, is_lowered: bool) -> None:
        self._nodes, self._origins, self._is_lowered = nodes, origins, is_lowered
        self._bits = {origin: 1 << number for number, origin in enumerate(origins)}
        self._all = (1 << len(origins)) - 1
        self._upstream, self._downstream = self._reach()
        self._by_family: dict[Family, list[Shape]] = defaultdict(list)
        self._by_column: dict[str | None, dict[Words, int]] = defaultdict(lambda: defaultdict(int))
        """The origins that have each expression, under each name in it. None has those with a selector."""
        self._written: dict[Words, int] = defaultdict(int)
        for origin in origins:
            self._by_family[origin.family].append(origin)
            for words in origin.expressions:
                self._written[words] |= self._bits[origin]
                for name in {None} if words.has_selector else {*words.columns, words.name} - {None}:
                    self._by_column[name][words] |= self._bits[origin]
        self._open = self._set(self._by_family["anything"])
        self._makers = {
            family: self._set(each for each in origins if _may_make(each, family, is_lowered))
            for family in _LOWERED_FROM
        }
        self._roomy = reduce(or_, self._makers.values(), self._open)
        """The origins that several anchors may share."""
        self._scans = ScansByPath((each.path, self._bits[each]) for each in self._by_family["scan"])
        # The branches of a concat have the same few shapes and sets of candidates, so answers are kept.
        self._downstream_of = cache(self._strictly_downstream)
        self._leading: dict[Hashable, int] = {}
        by_likeness = {_likeness_key(node): node for node in nodes}
        alike = {key: self._alike_to(node) for key, node in by_likeness.items()}
        self._alike = {node: alike[_likeness_key(node)] for node in nodes}
        self._doubted: set[Shape] = set()
        self._solve(may_reorder=False)
        self._in_written_order = self._candidates
        if self._doubted or (not is_lowered and any(map(self._seems_moved, nodes))):
            self._solve(may_reorder=True)

    def of_node(self, node: Shape) -> Match:
        """For a node that is known by its family and keys."""
        own = self._alike[node] & self._candidates[node]
        # Of two sorts in a row, for one, the optimizer keeps the later.
        origins = [*reversed(self._members(own)), *self._members(self._candidates[node] & ~own)]
        origins.sort(key=lambda origin: not self._bits[origin] & self._in_written_order[node] & own)
        return Match(origins, node not in self._doubted)

    def of_expression(self, node: Shape, part: Words) -> Match:
        """For an expression that the node evaluates."""
        is_condition = node.family in ("filter", "scan")
        allowed = self._allowed_when_moved[node] if is_condition else self._allowed[node]
        if is_condition and not self._is_lowered:
            allowed &= self._set([*self._by_family["filter"], *self._by_family["join"]]) | self._open
        written = self._written
        if part.columns:
            rarest = min((self._by_column[name] for name in part.columns), key=len)
            written = rarest | self._by_column[None]
        # Few have all its words, and if one of them fits, the many others need not be ranked.
        full = [each for each in written if part.symbols <= each.symbols and part.functions <= each.functions]
        ranks = _ranks(part, {each: written[each] for each in full}, allowed) or _ranks(
            part, written, allowed
        )
        best = max(ranks, default=(False,))
        is_telling = best[0] and bool(part.functions or part.symbols or part.is_aliased)
        others = 0 if is_telling else allowed & self._open
        return Match(
            [*reversed(self._members(ranks[best])), *self._members(others)], best[0] or not ranks[best]
        )

    def _set(self, origins: Iterable[Shape]) -> int:
        return reduce(or_, (self._bits[each] for each in origins), 0)

    def _members(self, origins: int) -> list[Shape]:
        return [self._origins[number] for number in _numbers_in(origins)]

    def _reach(self) -> tuple[dict[Shape, int], dict[Shape, int]]:
        """All that is upstream of each origin, and all that is downstream. Both include the origin."""
        upstream, downstream = dict(self._bits), dict(self._bits)
        for origin in self._origins:
            for source in origin.inputs:
                upstream[origin] |= upstream[source]
        for origin in reversed(self._origins):
            for source in origin.inputs:
                downstream[source] |= downstream[origin]
        return upstream, downstream

    def _strictly_downstream(self, origins: int) -> int:
        return reduce(or_, (self._downstream[each] ^ self._bits[each] for each in self._members(origins)), 0)

    def _alike_to(self, node: Shape) -> int:
        if node.family == "compute":  # Only a plain projection is known by its keys.
            is_plain = (each for each in self._by_family["compute"] if node.keys and each.keys == node.keys)
            return self._set(each for each in is_plain if all(w.only_copies for w in each.expressions))
        if node.family == "nothing":
            return 0
        if node.family == "scan":
            return self._scans.that_may_read(node.path)
        alike = [each for each in self._by_family[node.family] if _may_be(node, each)]
        if node.family == "join" and self._is_lowered:  # Lowering keeps the kind of a join.
            alike = [each for each in alike if _outer_kind(node) == _outer_kind(each) or node.variant is None]
        elif node.family == "join":  # A join that only filters may have been moved past any other.
            filters = node.variant in _FILTERING_JOINS
            alike = [each for each in alike if (each.variant in _FILTERING_JOINS) == filters] or alike
        return self._set(alike)

    def _first_candidates(self, node: Shape) -> int:
        if node.family in ("nothing", "compute"):
            return self._alike[node]
        makers = self._members(self._makers.get(node.family, 0))
        others = [each for each in self._by_family["anything"] if node.family not in each.never_makes]
        others += [each for each in makers if _shares_keys(node, each)]
        return self._alike[node] | self._set(others)

    def _solve(self, *, may_reorder: bool) -> None:
        """With `may_reorder`, joins are taken to have changed places and sides, as Polars 2 can have them."""
        self._doubted, self._may_reorder = set(), may_reorder
        self._candidates = {node: self._first_candidates(node) for node in self._nodes}
        self._anchors = {
            node
            for node in self._nodes
            if node.family in _ANCHORS and self._candidates[node] and not self._is_reordered(node)
        }
        self._keep_the_order()
        self._keep_the_closest()
        self._keep_the_order()
        self._give_each_origin_its_node()
        self._keep_the_order()

    def _seems_moved(self, node: Shape) -> bool:
        """Whether the order has left a join no call of its own kind, though there is one on its keys."""
        if node.family != "join":
            return False
        same = self._set(each for each in self._members(self._alike[node]) if each.variant == node.variant)
        return bool(same) and not same & self._candidates[node]

    def _is_reordered(self, node: Shape) -> bool:
        return self._may_reorder and node.family == "join" and node.variant != "asof"

    def _keep_the_order(self) -> None:
        for _ in range(_MAX_ROUNDS):
            before = dict(self._candidates)
            self._narrow_by_inputs()
            self._narrow_by_consumers()
            if before == self._candidates:
                return

    def _narrow(self, node: Shape, allowed: int) -> None:
        if self._candidates[node] & allowed or node not in self._anchors:
            self._candidates[node] &= allowed
        else:
            self._doubted.add(node)

    def _narrow_by_inputs(self) -> None:
        self._allowed: dict[Shape, int] = {}
        after: dict[Shape, int] = {}
        strictly_after: dict[Shape, int] = {}
        for node in self._nodes:
            combine = or_ if self._is_reordered(node) else and_
            after[node] = self._allowed[node] = _combined(combine, after, node.inputs, self._all)
            strictly_after[node] = _combined(combine, strictly_after, node.inputs, self._all)
            self._narrow(node, strictly_after[node] if node in self._anchors else after[node])
            if node in self._anchors and node not in self._doubted:
                candidates = self._candidates[node]
                strictly_after[node] = self._downstream_of(candidates) | (candidates & self._roomy)
                after[node] = strictly_after[node] | self._candidates[node]
                self._allowed[node] = after[node]

    def _narrow_by_consumers(self) -> None:
        """A node with several consumers may stand for several equal calls, so any of them may allow it."""
        self._allowed_when_moved: dict[Shape, int] = {}
        before: dict[Shape, int] = defaultdict(int)
        strictly_before: dict[Shape, int] = defaultdict(int)
        beyond: dict[Shape, int] = defaultdict(int)
        for node in reversed(self._nodes):
            if node not in before:
                before[node] = strictly_before[node] = self._all
            if self._is_reordered(node):
                self._narrow(node, before[node] | beyond[node])
            else:
                self._narrow(node, strictly_before[node] if node in self._anchors else before[node])
            # A filter moves towards the sources, past any anchor.
            self._allowed_when_moved[node] = self._allowed[node] & (before[node] | beyond[node])
            self._allowed[node] &= before[node]
            for port, source in enumerate(node.inputs):
                if node in self._anchors and node not in self._doubted:
                    candidates, earlier = self._candidates[node], self._leading_to(node, port)
                    strictly_before[source] |= earlier | (candidates & self._roomy)
                    before[source] |= earlier | candidates
                    beyond[source] |= self._downstream_of(candidates) | candidates
                else:
                    strictly_before[source] |= strictly_before[node]
                    before[source] |= before[node]
                    beyond[source] |= beyond[node]

    def _leading_to(self, node: Shape, port: int) -> int:
        key = self._candidates[node], node.family, len(node.inputs), port, self._may_reorder
        if key not in self._leading:
            origins = self._members(self._candidates[node])
            self._leading[key] = reduce(or_, (self._upstream_of(each, node, port) for each in origins))
        return self._leading[key]

    def _upstream_of(self, origin: Shape, node: Shape, port: int) -> int:
        """What leads to the origin's input that matches the node's `port`, or else to any of them."""
        has_same_ports = origin.family == node.family and len(origin.inputs) == len(node.inputs)
        has_more_nodes = self._bits[origin] & self._makers.get(node.family, 0)
        may_swap = self._may_reorder and node.family == "join"
        if has_same_ports and not has_more_nodes and not may_swap:
            return self._upstream[origin.inputs[port]]
        return self._upstream[origin] ^ self._bits[origin]

    def _keep_the_closest(self) -> None:
        """A join that no node is closest to must have been changed, so it stays wherever it fits."""
        keys = {node: (self._candidates[node], _closeness_key(node)) for node in self._nodes}
        by_key = {key: self._closest(node) for key, node in {key: node for node, key in keys.items()}.items()}
        closest = {node: by_key[key] for node, key in keys.items()}
        unclaimed = self._set(self._by_family["join"]) & ~reduce(or_, closest.values(), 0)
        for node in self._nodes:
            self._candidates[node] &= closest[node] | unclaimed

    def _closest(self, node: Shape) -> int:
        """An origin that may have any keys cannot be told apart by them, and stays."""
        rivals = self._members(self._candidates[node] & self._alike[node])
        if len(rivals) <= 1:
            return self._candidates[node]
        ranks = {each: _closeness(node, each) for each in rivals if not each.has_open_keys}
        best = max(ranks.values(), default=())
        return self._candidates[node] & ~self._set(each for each in ranks if ranks[each] < best)

    def _give_each_origin_its_node(self) -> None:
        """An origin that only one node can come from is that node's. But the optimizer may drop a sort."""
        once = twice = 0
        for node in self._nodes:
            own = self._candidates[node] & self._alike[node]
            once, twice = once | own, twice | (once & own)
        for node in self._nodes:
            own = self._candidates[node] & self._alike[node]
            if own and not own & twice and (self._is_lowered or node.family not in ("sort", "slice")):
                self._candidates[node] = own


def makes_nodes_of(words: Words, family: Family) -> bool:
    """Whether Polars may lower the expression to a node of that family."""
    return bool(words.functions & _LOWERED_FROM.get(family, frozenset()))


def _ranks(part: Words, written: dict[Words, int], allowed: int) -> dict[tuple[bool, ...], int]:
    """The allowed origins of the written expressions, by their likeness to `part`."""
    ranks: dict[tuple[bool, ...], int] = defaultdict(int)
    for words, origins in written.items():
        if origins & allowed and not words.only_copies and (rank := likeness(part, words)):
            ranks[rank] |= origins & allowed
    return ranks


def _may_make(origin: Shape, family: Family, is_lowered: bool) -> bool:
    return is_lowered and (
        family in origin.also_makes or any(makes_nodes_of(each, family) for each in origin.expressions)
    )


def _shares_keys(node: Shape, origin: Shape) -> bool:
    names = origin.keys.union(*(each.columns for each in origin.expressions))
    return node.family == "map" or not node.keys or origin.has_open_keys or bool(node.keys & names)


def _likeness_key(node: Shape) -> Hashable:
    """All that decides which origins are like a node."""
    return node.family, node.variant, frozenset(node.keys), node.path


def _may_be(node: Shape, origin: Shape) -> bool:
    match node.family:
        case "table":
            return origin.rows is None or node.keys <= origin.keys
        case "map":
            return None in (node.variant, origin.variant) or node.variant == origin.variant
        case "join" if (node.variant == "asof") != (origin.variant == "asof"):
            return False
    return not node.keys or not origin.keys or origin.has_open_keys or bool(node.keys & origin.keys)


def _outer_kind(join: Shape) -> str | None:
    """None for the kinds that Polars runs as an inner join."""
    return join.variant if join.variant in ("left", "right", "full", *_FILTERING_JOINS) else None


def _closeness_key(node: Shape) -> Hashable:
    """All that decides which origins are closest to a node."""
    aggregates = tuple(node.expressions) if node.family == "group" else ()
    return _likeness_key(node), node.descending, node.rows, aggregates


def _closeness(node: Shape, origin: Shape) -> tuple[object, ...]:
    """Greater is closer. The optimizer may change each of these, so none rules an origin out by itself."""
    parts = [each for each in node.expressions if not each.only_copies] if node.family == "group" else []
    ranks = [max(likeness(part, each) or () for each in origin.expressions or [Words()]) for part in parts]
    return (
        node.keys <= origin.keys,
        node.keys == origin.keys,
        node.variant is None or node.variant == origin.variant,
        None in (node.descending, origin.descending) or node.descending == origin.descending,
        node.rows == origin.rows,
        sum(map(bool, ranks)),
        sum(all(rank[:3]) for rank in ranks if rank),
    )


def _combined(
    combine: Callable[[int, int], int], sets: dict[Shape, int], inputs: Sequence[Shape], default: int
) -> int:
    return reduce(combine, (sets[each] for each in inputs)) if inputs else default


def _numbers_in(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
