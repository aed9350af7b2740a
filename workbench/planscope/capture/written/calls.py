"""Which traced call made which node.

The calls form a graph as the nodes do, and most make one node. So both are walked together from the last
one. Where a node is not of the kind that its call makes, it and all before it get no call.
"""

from typing import NamedTuple

from planscope.capture.tap.tracing import TracedCall

_KINDS: dict[str, tuple[str | None, ...]] = {
    builder: kinds
    for builders, kinds in {
        "clone update": (),
        "_filter drop_nulls drop_nans": ("Filter",),
        "select select_seq drop": ("Select",),
        "with_columns with_columns_seq cast": ("HStack",),
        "join join_asof join_where": ("Join",),
        "sort": ("Sort",),
        "unique": ("Distinct",),
        "slice tail": ("Slice",),
        "top_k bottom_k": ("Slice", "Sort"),
        "rename explode unnest unpivot with_row_index fill_nan map_batches set_sorted": ("MapFunction",),
        "group_by.agg group_by.map_groups": ("GroupBy",),
        "group_by.head group_by.tail": ("MapFunction", "GroupBy"),
    }.items()
    for builder in builders.split()
}
"""The nodes that each of Polars' functions makes, last first. None is any kind, and any other makes one."""
_STARTING_GROUPS = ("group_by", "group_by_dynamic", "rolling", "group_by.having")


class Place(NamedTuple):
    """A node's place among the calls."""

    call: TracedCall | None = None
    below: tuple[str | None, ...] = ()
    """The kinds of the nodes that the same call made before this one."""
    is_last: bool = True


NOWHERE = Place()


def place_of(call: TracedCall | None, kind: str, *, has_inputs: bool) -> Place:
    """The place of the last node of the frame that `call` returned."""
    while call and _KINDS.get(call.builder) == () and call.inputs:
        call = call.inputs[0]
    if call is None or call.instruction is None:
        return NOWHERE
    kinds = _KINDS.get(call.builder, (None,))
    if not kinds or kinds[0] not in (None, kind) or (call.inputs and not has_inputs):
        return NOWHERE
    return Place(call, kinds[1:])


def place_within(place: Place, kind: str) -> Place | None:
    """The place of a node's input, if the same call made both."""
    if place.below:
        return Place(place.call, place.below[1:], False) if place.below[0] in (None, kind) else NOWHERE
    if place.call and not place.call.inputs and place.call.builder not in _KINDS:
        return Place(place.call, (), False)  # A source, such as a scan that also numbers its rows.
    return None


def calls_before(place: Place, count: int) -> list[TracedCall | None]:
    """The calls that made the inputs of a call's first node."""
    calls = list(place.call.inputs) if place.call else []
    while len(calls) == 1 and calls[0].builder in _STARTING_GROUPS:
        calls = list(calls[0].inputs)
    return [*calls] if len(calls) == count else [None] * count
