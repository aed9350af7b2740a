"""Fixes for a sort that does more than its readers need."""

from planscope.fixes.python.chains import UNKNOWN, Call
from planscope.fixes.python.moving import check_movable
from planscope.fixes.python.properties import (
    are_names,
    is_any_order_reduction,
    is_elementwise,
    is_one_column,
    is_text,
)
from planscope.fixes.python.terms import Term
from planscope.fixes.site import Remedy, Site

SORT_OPTIONS = ("descending", "nulls_last", "maintain_order", "multithreaded")
_GROUP_SUMMARIES = ("len", "sum", "mean", "min", "max", "n_unique")


def sort_keys(sort: Call) -> list[Term] | None:
    """The keys of a call of `sort`, if each is one column that depends on its own row alone."""
    if sort.method != "sort" or sort.hides_options:
        return None
    keys = [
        key
        for term in sort.terms(but=SORT_OPTIONS)
        for key in (term.args if term.function == "list" else [term])
    ]
    return keys if keys and all(is_one_column(key) or are_names(key) for key in keys) else None


def works_row_by_row(call: Call) -> bool:
    """Whether what the step does with a row depends on no other row."""
    if call.method in ("drop", "rename", "cast", "drop_nulls", "unnest"):
        return True
    return call.method in ("with_columns", "select", "filter") and all(map(is_elementwise, call.terms()))


def needless_sort(site: Site) -> Remedy | None:
    """Take out a sort whose order the next operation loses."""
    reader = next((each for each in site.call.later() if not works_row_by_row(each)), None)
    following = site.plan.next_operation(site.node)
    if site.call.method != "sort" or reader is None or following is None:
        return None
    idea, uses = "Leave the sort out.", [(site.plan, following)]
    uses += [(plan, later) for plan, node in site.elsewhere if (later := plan.next_operation(node))]
    if reader.method == "join" and reader.option("maintain_order") in (None, "none"):
        remedy = site.reordering(idea, uses, broken_promise="Another engine may have kept the sort's order.")
    elif reader.method == "select" and all(map(is_any_order_reduction, reader.terms())):
        remedy = Remedy(idea)
    elif groups_in_any_order(reader):
        remedy = site.reordering(idea, uses)
    else:
        return None
    site.editor.remove(site.call)
    return remedy.noting("A sum of floats may change in its last digits.")


def groups_in_any_order(group_by: Call) -> bool:
    """Whether it is a group-by whose result does not depend on the order of its rows."""
    summary = group_by.chained()
    if (
        group_by.method != "group_by"
        or summary is None
        or group_by.option("maintain_order", False) is not False
    ):
        return False
    if not all(map(is_elementwise, group_by.terms())):
        return False
    aggregates = [each for term in summary.terms() for each in _items(term)]
    return summary.method in _GROUP_SUMMARIES or (
        summary.method == "agg" and all(map(is_any_order_reduction, aggregates))
    )


def _items(term: Term) -> list[Term]:
    is_collection = term.function in ("list", "many", "either")
    return [each for item in term.args for each in _items(item)] if is_collection else [term]


def head_after_sort(site: Site) -> Remedy | None:
    """Move `head` to just after the sort, which then holds only the best rows."""
    later = list(site.call.later())
    head = next((each for each in later if not _keeps_each_row_in_place(each)), None)
    if site.call.method != "sort" or head is None or head.method not in ("head", "limit") or head is later[0]:
        return None
    count = head.option("n", 5)
    if count is not UNKNOWN and not (isinstance(count, int) and count >= 0):
        return None
    site.editor.move(head, before=later[0])
    remedy = Remedy("Take the head straight after the sort, which then holds only the best rows.")
    if site.call.option("maintain_order", False) is not True:
        site.editor.set_option(site.call, "maintain_order", "True")  # A top-k breaks ties in its own way.
    return remedy


def _keeps_each_row_in_place(call: Call) -> bool:
    return call.method == "with_row_index" or (
        works_row_by_row(call) and call.method not in ("filter", "drop_nulls")
    )


def tail_as_head(site: Site) -> Remedy | None:
    """The last rows of a sort are the first of the opposite one."""
    sort, tail = site.call, site.call.following()
    if tail is None or tail.method != "tail" or not (keys := sort_keys(sort)) or not site.streams("reverse"):
        return None
    if not all(is_text(key) or is_one_column(key) for key in keys) or "by" in sort.option_names:
        return None
    flipped = []
    for name in ("descending", "nulls_last"):
        flags = sort.option(name, False)
        flags = [flags] * len(keys) if isinstance(flags, bool) else flags
        if not isinstance(flags, list) or len(flags) != len(keys):
            return None
        opposite = [*(not flag for flag in flags), True]  # The last key is the row's number.
        flipped.append(f"{name}={True if all(opposite) else opposite}")
    editor, row = site.editor, site.new_column("_row")
    by = editor.arguments(sort, but=SORT_OPTIONS)
    if sort.positional()[0].function == "list":
        by = f"*{by}"
    editor.replace_call(sort, f"with_row_index({row})", f"sort({by}, {row}, {', '.join(flipped)})")
    editor.rename(tail, "head")
    editor.insert_after(tail, "reverse()", f"drop({row})")
    return Remedy("Sort the other way and take the head, so that only the best rows are held.")


def unique_after(sort: Call) -> Call | None:
    """The step that follows a sort, if it keeps the first or the last row for each value of named columns."""
    unique = sort.following()
    if unique is None or unique.method != "unique" or unique.option("keep") not in ("first", "last"):
        return None
    subset = unique.term("subset")
    return unique if subset and are_names(subset) and sort_keys(sort) else None


def best_row_per_key(site: Site) -> Remedy | None:
    """`sort().unique()` as a group-by that keeps each key's best row, by `max_by` or `min_by`."""
    sort, editor = site.call, site.editor
    unique = unique_after(sort)
    if unique is None or "by" in sort.option_names or not site.streams("max_by"):
        return None
    flags = [sort.option(name, False) for name in ("descending", "nulls_last")]
    in_order = unique.option("maintain_order", False)
    subset = unique.argument("subset")
    if subset is None or not all(isinstance(each, bool) for each in (*flags, in_order)):
        return None
    check_movable(subset, unique, sort)
    options = [f"subset={editor.text(subset)}", f'keep="{unique.option("keep")}"']
    options += ["in_order=True"] if in_order else []
    arguments = [editor.helper("best_rows"), editor.arguments(sort, but=("maintain_order", "multithreaded"))]
    editor.replace_call(sort, editor.laid_out("pipe", [*arguments, *options], sort))
    editor.remove(unique)
    idea = "Keep each key's best row with max_by() or min_by(), in place of sorting every row."
    remedy = Remedy(idea) if in_order else site.reordering(idea, site.uses_after(2))
    return remedy.noting("Among rows that tie, it keeps the one that a stable sort would.")
