"""Fixes for a step that outgrows memory: take it on one piece of the rows at a time.

The input is written to disk once, so it need not give the same rows twice. Where the step promises an order,
the rows are numbered first and sorted by that number afterwards.
"""

import ast
import math

from planscope.analysis.findings.joins import most_rows_to_come
from planscope.fixes.fixers.filters import partition_names
from planscope.fixes.fixers.joins import join_keys
from planscope.fixes.fixers.sorts import SORT_OPTIONS, unique_after
from planscope.fixes.fixers.steps import asof_keys
from planscope.fixes.python.chains import Call
from planscope.fixes.python.helpers import ON_DISK, helper_at
from planscope.fixes.python.properties import (
    across_rows,
    are_names,
    column_names,
    is_elementwise,
    is_one_column,
    names_each_column,
    only_name,
)
from planscope.fixes.python.terms import Term
from planscope.fixes.site import Remedy, Site
from planscope.recording.model import Node
from planscope.recording.operators import Join, Scan, Sort, Window
from planscope.recording.spelling import quoted

_FEWEST_PIECES = 8
_MOST_PIECES = 64
_MORE_PIECES = 4


def piece_count(site: Site) -> int:
    """A step needs several times its rows' memory to finish, so a piece has far fewer than had fitted."""
    upstream = site.plan.upstream(site.node)
    scans = [each for each in upstream if isinstance(each.op, Scan)]
    progress = [
        (
            sum(most_rows_to_come(site.plan, each) or 0 for each in scans),
            sum(each.metrics.rows_out or 0 for each in scans),
        ),
        *((each.metrics.rows_in, each.metrics.rows_out) for each in upstream if _keeps_the_count(each)),
        *(
            (_pairs_to_come(site, each), each.metrics.rows_out)
            for each in upstream
            if each.kind == "equi-join"
        ),
    ]
    times_too_large = max([1, *(whole / sent for whole, sent in progress if whole and sent)])
    return min(_MOST_PIECES, math.ceil(_FEWEST_PIECES * times_too_large))


def _pairs_to_come(site: Site, join: Node) -> float | None:
    """An estimate of the rows that a join makes of those that it has been given."""
    built, keys = join.quantities.rows_built_on, join.quantities.estimated_keys
    rows = site.plan.rows_into(join)
    return rows[join.quantities.build_side == "left"] * built / keys if rows and built and keys else None


def _keeps_the_count(node: Node) -> bool:
    """Whether it sends as many rows as it has gathered, so that its counts show the progress."""
    is_asof = isinstance(node.op, Join) and node.op.how == "asof"
    return is_asof or isinstance(node.op, Window) or node.kind == "sort"


def _idea(count: int, what: str) -> str:
    return f"Take this step in {count} pieces, {what}. {ON_DISK}"


def _piece_number(site: Site, arguments: str, keys: list[Term]) -> str | None:
    """Code for a whole number that is the same in rows with the same keys."""
    pl = site.editor.pl
    if site.can_hash:
        return f"by={pl}.struct({arguments}).hash()"
    names = [name for key in keys for name in column_names([key]) or []]
    integer = next((name for name in names if site.has_type(name, "Int", "UInt")), None)
    return f"by={pl}.col({quoted(integer)}).fill_null(0)" if integer and site.is_only_use else None


def _keep_order(site: Site, first: Call, last: Call, row: str, count: int) -> None:
    editor = site.editor
    editor.insert_before(first, f"with_row_index({row})")
    editor.insert_after(
        last, f"pipe({editor.helper('sort_in_pieces')}, {row}, pieces={count})", f"drop({row})"
    )


def groups_in_pieces(site: Site) -> Remedy | None:
    """For a group-by. Its keys may be computed, each from its own row."""
    group_by, summary, editor = site.call, site.call.chained(), site.editor
    if (
        group_by.method != "group_by"
        or summary is None
        or summary.method == "having"
        or group_by.hides_options
    ):
        return None
    keys = group_by.terms(but=["maintain_order"])
    by = _piece_number(site, editor.arguments(group_by, but=["maintain_order"]), keys)
    if not keys or not by or not all(map(is_elementwise, keys)):
        return None
    count, row = piece_count(site), site.new_column("_row")
    idea = _idea(count, "each with its own share of the keys")
    is_ordered = group_by.option("maintain_order", False) is not False
    can_restore = summary.method == "agg" and names_each_column([*keys, *summary.terms()])
    if is_ordered and can_restore:
        editor.set_option(summary, row.strip('"'), f"{editor.pl}.col({row}).first()")
    editor.wrap([group_by, summary], "in_pieces", by, f"pieces={count}")
    if is_ordered and can_restore:
        _keep_order(site, group_by, summary, row, count)
        return Remedy(idea)
    promise = "The groups no longer come in the order of their first rows." if is_ordered else None
    return site.reordering(idea, broken_promise=promise)


def time_windows_in_pieces(site: Site) -> Remedy | None:
    """For `rolling` and `group_by_dynamic` by key. No window has rows of two keys."""
    windows, summary, editor = site.call, site.call.chained(), site.editor
    if windows.method not in ("rolling", "group_by_dynamic") or windows.hides_options:
        return None
    keys = windows.term("group_by")
    names = keys and column_names([keys])
    if not (keys and names and summary and summary.method == "agg"):
        return None
    listed = ", ".join(map(quoted, names))
    if (by := _piece_number(site, listed, [keys])) is None:
        return None
    count, following = piece_count(site), summary.chained()
    editor.wrap([windows, summary], "in_pieces", by, f"pieces={count}")
    if not (following and following.method == "sort"):  # Polars sends the keys in this order.
        sort = editor.helper("sort_in_pieces")
        editor.insert_after(summary, f"pipe({sort}, {listed}, nulls_last=True, pieces={count})")
    remedy = site.reordering(_idea(count, "each with its own share of the keys"))
    return remedy.noting("Each key's windows stay in the order of time.")


def unique_in_pieces(site: Site) -> Remedy | None:
    """For `unique`, together with the sort before it that chooses its rows."""
    call, editor = site.call, site.editor
    unique = unique_after(call) if call.method == "sort" else call
    if unique is None or unique.method != "unique" or unique.hides_options:
        return None
    is_ordered = unique.option("maintain_order", False) is not False
    sort = unique.preceding()
    calls = [sort, unique] if sort and unique_after(sort) and not is_ordered else [unique]
    subset, given = unique.term("subset"), unique.argument("subset")
    if call not in calls or (subset and not are_names(subset)) or (is_ordered and subset is None):
        return None
    by = _piece_number(
        site, editor.text(given) if given else f"{editor.pl}.all()", [subset] if subset else []
    )
    if by is None:
        return None
    count = piece_count(site)
    editor.wrap(calls, "in_pieces", by, f"pieces={count}")
    idea = _idea(count, "each with its own share of the keys")
    if is_ordered:
        _keep_order(site, unique, unique, site.new_column("_row"), count)
        return Remedy(idea)
    return site.reordering(idea, site.uses_after(len(calls) if call == calls[0] else 1))


def windows_in_pieces(site: Site) -> Remedy | None:
    """For a step in which all that looks at other rows is a window, and all windows share a key."""
    step = site.call
    if step.method not in ("with_columns", "filter") or not names_each_column(step.terms()):
        return None
    partitions = [partition_names(each) for each in across_rows(step.terms())]
    shared = [
        name for name in (partitions[:1] or [[]])[0] or [] if all(name in (each or []) for each in partitions)
    ]
    if not shared or step.hides_options:
        return None
    keys = [Term("value", step.node, value=name) for name in shared]
    if (by := _piece_number(site, ", ".join(map(quoted, shared)), keys)) is None:
        return None
    count = piece_count(site)
    site.editor.wrap([step], "in_pieces", by, f"pieces={count}")
    _keep_order(site, step, step, site.new_column("_row"), count)
    return Remedy(_idea(count, "each with its own share of the partitions, and put the rows back in order"))


def sort_in_pieces(site: Site) -> Remedy | None:
    """For a sort. Its keys are computed before the split, so they may be any expressions."""
    sort, op = site.call, site.node.op
    if sort.method != "sort" or (isinstance(op, Sort) and op.slice):
        return None
    keys = [
        key
        for term in sort.terms(but=SORT_OPTIONS)
        for key in (term.args if term.function == "list" else [term])
    ]
    parts = [each for key in keys for each in key.walk()]
    if any(each.function in ("selector", "pl.struct", "pl.concat_list") for each in parts):
        return None
    if any(each.function == "col" and not is_one_column(each) for each in parts):
        return None
    if any(site.has_type(only_name([key]), "List", "Array", "Struct") for key in keys):
        return None
    count = piece_count(site)
    _call_helper(site, "sort_in_pieces", count)
    remedy = Remedy(_idea(count, "each a range of the keys"))
    return remedy.noting("Rows that tie keep their order, as in a stable sort.")


def _call_helper(site: Site, helper: str, count: int) -> None:
    site.editor.rename(site.call, "pipe", site.editor.helper(helper))
    site.editor.set_option(site.call, "pieces", str(count))


def _can_number(site: Site, sides: list[list[str] | None]) -> bool:
    """An engine without a hash splits only by whole numbers."""
    if site.can_hash:
        return True
    keys = [(name, port) for port, names in enumerate(sides) for name in names or [""]]
    return site.is_only_use and all(site.has_type(name, "Int", "UInt", port=port) for name, port in keys)


def join_in_pieces(site: Site) -> Remedy | None:
    """For a join of two large inputs on equal keys."""
    join = site.call
    sides = join_keys(join) if join.method == "join" else None
    keys = [key for side in sides or [] for key in (side.args if side.function == "list" else [side])]
    if not sides or not all(is_one_column(key) or (key.function != "col" and are_names(key)) for key in keys):
        return None
    if not _can_number(site, [column_names([side]) for side in sides]):
        return None
    count, order = piece_count(site), join.option("maintain_order")
    _call_helper(site, "join_in_pieces", count)
    idea = _idea(count, "each with its own share of the keys")
    if order == "left" and join.option("how", "inner") in ("inner", "left", "semi", "anti"):
        _keep_order(site, join, join, site.new_column("_row"), count)
        return Remedy(idea)
    promise = (
        None if order in (None, "none") else "They no longer come in the order that maintain_order asked for."
    )
    return site.reordering(idea, broken_promise=promise)


def asof_join_in_pieces(site: Site) -> Remedy | None:
    """For an as-of join by key: a slice of the left rows at a time if the right are few, or else by key."""
    join = site.call
    if join.method != "join_asof" or not (sides := asof_keys(join)):
        return None
    count = piece_count(site)
    left, right = (most_rows_to_come(site.plan, each) for each in site.plan.inputs(site.node))
    seen = (site.plan.rows_into(site.node) or [0])[0]
    if right is not None and right * count <= max(left or 0, seen):
        _call_helper(site, "join_asof_in_slices", count)
        return Remedy(_idea(count, "each a slice of the left rows"))
    if not _can_number(site, [names[:-1] for names in sides]):
        return None
    _call_helper(site, "join_asof_in_pieces", count)
    return Remedy(_idea(count, "each with its own share of the `by` keys, and put the rows back in order"))


def more_pieces(site: Site) -> Remedy | None:
    """For a step that is in pieces already, and has outgrown memory again."""
    file = site.call.file
    inner = next(each for each in file.ancestors(site.call.node) if helper_at(each))
    calls = [file.parents[inner]] if isinstance(inner, ast.Lambda) else []
    calls = calls or [file.parents[each] for each in file.mentions[helper_at(inner) or ""]]
    counts = [
        (keyword.value, keyword.value.value)
        for call in calls
        for keyword in getattr(call, "keywords", [])
        if keyword.arg == "pieces" and isinstance(keyword.value, ast.Constant)
    ]
    for node, count in counts:
        if isinstance(count, int):
            site.editor.replace(node, str(count * _MORE_PIECES))
    idea = f"Make {_MORE_PIECES} times as many pieces. That cannot help if one key alone has too many rows."
    return site.reordering(idea, []) if counts else None
