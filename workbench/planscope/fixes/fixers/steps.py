"""Fixes for a whole step that falls back to memory, such as a group-by."""

from planscope.fixes.fixers.expressions import ROW_BY_ROW
from planscope.fixes.fixers.sorts import groups_in_any_order, works_row_by_row
from planscope.fixes.python.chains import Call
from planscope.fixes.python.properties import are_names, column_names
from planscope.fixes.site import Remedy, Site, changing
from planscope.recording.causes import never_streams
from planscope.recording.operators import Aggregate
from planscope.recording.spelling import quoted


def streamable_function(site: Site) -> Remedy | None:
    """Let `map_batches` call its function on each morsel."""
    if site.call.method != "map_batches" or site.call.argument("streamable"):
        return None
    site.editor.set_option(site.call, "streamable", "True")
    return changing("If each row that the function returns depends on one row alone, say so.", ROW_BY_ROW)


def sorted_groups(site: Site) -> Remedy | None:
    """Sort by the keys first, so that one group at a time is held."""
    call = site.call
    if call.method != "group_by" or call.option_names - {"maintain_order"}:
        return None
    if not isinstance(site.node.op, Aggregate):  # `map_groups` falls back however its rows come.
        return None
    earlier = call.preceding()
    if (
        not call.node.args
        or not all(map(are_names, call.positional()))
        or (earlier and earlier.method == "sort")
    ):
        return None
    was_ordered = call.option("maintain_order", False) is not False
    site.editor.insert_before(
        call, f"sort({site.editor.arguments(call, but=['maintain_order'])}, maintain_order=True)"
    )
    site.editor.set_option(call, "maintain_order", "True")
    promise = (
        "The groups come in the order of their keys, and not of their first rows." if was_ordered else None
    )
    idea = "Sort by the keys first. The groups then pass one after another."
    return site.reordering(idea, broken_promise=promise)


def truncated_windows(site: Site) -> Remedy | None:
    """Windows that do not overlap are groups by their start."""
    call = site.call
    if call.method != "group_by_dynamic" or call.option_names - {
        "index_column",
        "every",
        "period",
        "group_by",
    }:
        return None
    every, index, keys = call.option("every"), call.option("index_column"), call.term("group_by")
    if not isinstance(every, str) or not isinstance(index, str) or call.option("period", every) != every:
        return None
    names = keys and column_names([keys])
    following = call.chained()
    if not names or not following or not site.is_only_use or not site.has_type(index, "Date"):
        return None
    if isinstance(site.node.op, Aggregate) and any(map(never_streams, site.node.op.aggregates.values())):
        return None  # The plain group-by would fall back too.
    # Within `agg`, a dynamic group-by's index is still the column, which a key of that name would hide.
    if any(each.function in ("selector", "unknown") for term in following.terms() for each in term.walk()):
        return None
    start = f"{site.editor.pl}.col({quoted(index)}).dt.truncate({quoted(every)})"
    site.editor.replace_call(call, f"group_by({', '.join(map(quoted, names))}, {start})")
    idea = "The windows do not overlap, so group by the start of each."
    return site.reordering(idea, broken_promise="A key's windows no longer come in the order of time.")


def numbered_unique(site: Site) -> Remedy | None:
    """`unique(keep="last", maintain_order=True)` streams if the order is restored afterwards."""
    call = site.call
    subset = call.term("subset") if call.method == "unique" else None
    if subset is None or not are_names(subset) or call.option("maintain_order") is not True:
        return None
    if (following := site.plan.next_operation(site.node)) and _loses_order(call):
        remedy = site.reordering(
            "Leave out maintain_order. The next step loses that order.", [(site.plan, following)]
        )
        if remedy.keeps_result and not site.elsewhere:
            site.editor.drop_option(call, "maintain_order")
            return remedy.noting("A sum of floats may change in its last digits.")
    row = site.new_column("_row")
    site.editor.insert_before(call, f"with_row_index({row})")
    site.editor.drop_option(call, "maintain_order")
    site.editor.insert_after(call, f"sort({row})", f"drop({row})", accepting="full-sort")
    return Remedy("Number the rows, and sort those that are kept. A comment accepts that sort.")


def _loses_order(call: Call) -> bool:
    reader = next((each for each in call.later() if not works_row_by_row(each)), None)
    if reader and reader.method == "join":
        return reader.option("maintain_order") in (None, "none")
    return reader is not None and groups_in_any_order(reader)


def asof_keys(call: Call) -> list[list[str]] | None:
    """For each side of an as-of join, the names of its `by` keys and then of its ordered key."""
    sides = []
    for by, on in (("by_left", "left_on"), ("by_right", "right_on")):
        terms = [call.term(by) or call.term("by"), call.term(on) or call.term("on")]
        sides.append(None if None in terms else column_names(filter(None, terms)))
    return None if call.hides_options or None in sides else [names for names in sides if names]


def sorted_asof_join(site: Site) -> Remedy | None:
    """An as-of join by key streams if both inputs are sorted by that key."""
    call = site.call
    other = call.argument("other") if call.method == "join_asof" else None
    if other is None or not (sides := asof_keys(call)) or not site.streams("sorted join_asof"):
        return None
    left, right = (f"sort({', '.join(map(quoted, names))}, maintain_order=True)" for names in sides)
    site.editor.insert_before(call, left)
    site.editor.replace(other, f"{site.editor.operand(other)}.{right}")
    idea = "Sort both inputs by the `by` keys and then by the ordered key."
    return site.reordering(
        idea, broken_promise="The rows then come in that order, and not in the left input's."
    )
