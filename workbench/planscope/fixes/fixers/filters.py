"""Fixes that let a filter drop its rows earlier."""

from collections.abc import Iterable, Iterator

from planscope.analysis.operators import is_projection
from planscope.fixes.fixers.sorts import sort_keys
from planscope.fixes.python.chains import Call
from planscope.fixes.python.properties import (
    COMPARISONS,
    across_rows,
    column_names,
    columns_read,
    is_elementwise,
    output_name,
)
from planscope.fixes.python.terms import Term, term_of
from planscope.fixes.site import Remedy, Site
from planscope.recording.model import Node
from planscope.recording.operators import Join


def conditions_of(call: Call | None) -> list[Term] | None:
    """The terms that a filter joins by `&`, if each depends on its own row alone."""
    if call is None or call.method != "filter" or call.hides_options:
        return None
    conditions = list(_conjuncts(call.positional()))
    for keyword in call.node.keywords:  # As in `filter(region="north")`.
        name = Term("value", keyword.value, value=keyword.arg)
        operands = [Term("col", keyword.value, [name]), term_of(call.project, keyword.value)]
        conditions.append(Term("==", keyword.value, operands))
    return conditions if all(map(is_elementwise, conditions)) else None


def _conjuncts(terms: Iterable[Term]) -> Iterator[Term]:
    for term in terms:
        yield from _conjuncts(term.args) if term.function in ("&", "list") else [term]


def partition_names(window: Term) -> list[str] | None:
    """The columns that a call of `over` partitions by, if it gives each row its own value."""
    if window.function != "over" or window.options.keys() - {
        "partition_by",
        "order_by",
        "descending",
        "nulls_last",
    }:
        return None
    order = window.options.get("order_by")
    if any(each.function == "unknown" for each in window.args[0].walk()) or (
        order and not is_elementwise(order)
    ):
        return None
    return column_names([*window.args[1:], *filter(None, [window.options.get("partition_by")])])


def filter_earlier(site: Site) -> Remedy | None:
    """Move a filter before the windows whose partitions it keeps or drops whole."""
    conditions = conditions_of(site.call)
    reads = [columns_read(each) for each in conditions or []]
    if not reads or None in reads:
        return None
    columns = {name for each in reads if each for name in each}
    passed, earlier = [], site.call.preceding()
    while earlier and _can_pass(earlier, columns):
        passed.append(earlier)
        earlier = earlier.preceding()
    obstacles = [each for each in passed if each.method == "sort" or any(across_rows(each.terms()))]
    if not obstacles:
        return None
    site.editor.move(site.call, before=obstacles[-1])
    return Remedy("Filter first. It keeps or drops each partition whole, so no window changes.")


def _can_pass(step: Call, columns: set[str]) -> bool:
    if step.method == "sort":
        return sort_keys(step) is not None
    if step.method != "with_columns" or step.hides_options:
        return False
    unnamed = [
        item for term in step.positional() for item in (term.args if term.function == "list" else [term])
    ]
    made = {*map(output_name, unnamed), *step.option_names}
    if None in made or made & columns:
        return False
    return all(columns <= set(partition_names(each) or ()) for each in across_rows(step.terms()))


def inner_join(site: Site) -> Remedy | None:
    """A left join whose padded rows the next filter drops is an inner join, which filters can pass."""
    join, conditions = site.call.preceding(), conditions_of(site.call)
    node = next(
        (each for each in site.plan.chain_before(site.plan.inputs(site.node)[0]) if not is_projection(each)),
        None,
    )
    if join is None or join.method != "join" or join.option("how") != "left" or not conditions:
        return None
    if node is None or not isinstance(node.op, Join) or node.op.how != "left" or not site.is_only_use:
        return None
    padded = own_columns(site, node, 1)
    if not any(padded.intersection(_never_null_in(each)) for each in conditions):
        return None
    site.editor.set_option(join, "how", '"inner"')
    idea = "The filter drops the rows that found no match, so make the join an inner one. It can then pass."
    return (
        site.reordering(idea, [(site.plan, node)]) if join.option("maintain_order") is None else Remedy(idea)
    )


def own_columns(site: Site, join: Node, port: int) -> set[str]:
    """The columns that a join has from one input and not from the other."""
    sides = [each.columns for each in site.plan.inputs(join)]
    if len(sides) != 2 or sides[0] is None or sides[1] is None:
        return set()
    return set(sides[port] or ()) - set(sides[1 - port] or ())


def _never_null_in(condition: Term) -> list[str]:
    """The columns that are not null in any row which meets the condition."""
    if condition.function in COMPARISONS:
        operands = condition.args
    elif condition.function in ("is_not_null", "is_between", "is_in", "str.starts_with", "str.contains"):
        operands = condition.args[:1] if "nulls_equal" not in condition.options else []
    else:
        return []
    return [name for each in operands if each.function == "col" for name in (column_names([each]) or [])[:1]]
