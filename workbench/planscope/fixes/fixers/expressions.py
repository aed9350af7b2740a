"""Fixes for one call in an expression that falls back to memory, such as `is_unique`."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from planscope.analysis.operators import computed_by
from planscope.fixes.python.chains import Call
from planscope.fixes.python.editing import Editor
from planscope.fixes.python.helpers import ON_DISK
from planscope.fixes.python.properties import (
    across_rows,
    are_names,
    column_names,
    columns_read,
    is_elementwise,
    is_one_column,
    names_each_column,
    only_name,
    steps_using,
)
from planscope.fixes.python.terms import Term
from planscope.fixes.site import Remedy, Site, changing
from planscope.recording import expressions as recorded
from planscope.recording.spelling import quoted

EXPRESSION_STEPS = ("with_columns", "select", "filter", "remove")
_RUNNING = ("cum_sum", "cum_min", "cum_max", "cum_prod", "cum_count")
ROW_BY_ROW = "It is then called on each morsel, so one that looks at other rows gives wrong answers."


class _Use(NamedTuple):
    """A method that is called on an expression."""

    site: Site
    term: Term
    call: Call

    @property
    def editor(self) -> Editor:
        return self.site.editor_for(self.call.node)

    @property
    def operand(self) -> str | None:
        """Its code, if it can be written a second time and means the same there."""
        is_plain = is_one_column(self.term.args[0])
        return self.editor.text(self.call.attribute.value) if is_plain else None

    def has_type(self, *types: str) -> bool:
        """Of its operand, as the recording has it. That counts only if the code meets no other frame."""
        is_certain = self.site.is_only_use and self.is_for_this_step
        return is_certain and self.site.has_type(only_name(self.term.args[:1]), *types)

    @property
    def is_for_this_step(self) -> bool:
        """Whether nothing else uses it."""
        return steps_using(self.call.project, self.call.node) == [self.site.call.node]


def calls_computed_by(site: Site) -> Iterator[Term]:
    """The calls in the step's expressions that the red node can stand for."""
    trees = list(computed_by(site.node.op).values())
    names = {_name_of(part) for part in recorded.walk(trees)}
    reads = set(recorded.columns_in(trees))
    for term in (part for each in site.call.terms() for part in each.walk()):
        if term.function in names and isinstance(term.node, ast.Call) and term.args:
            own = columns_read(term.args[0])
            if own is None or reads & site.plan.temporaries or not reads or own & reads:
                yield term


def _name_of(part: recorded.Expression) -> str | None:
    if isinstance(part, recorded.PythonCall):
        return part.method or "map_batches"
    return "over" if isinstance(part, recorded.Over) else getattr(part, "function", None)


def streaming_expression(site: Site) -> Remedy | None:
    """Write the first call that has a streaming form in that form."""
    if site.call.method not in EXPRESSION_STEPS:
        return None
    for term in calls_computed_by(site):
        assert isinstance(term.node, ast.Call)
        if isinstance(term.node.func, ast.Attribute) and (rewrite := _METHODS.get(term.function)):
            call = Call(site.call.project, term.node)
            if not call.hides_options and (remedy := rewrite(_Use(site, term, call))):
                return remedy
    return None


def _is_unique(use: _Use) -> Remedy | None:
    if not (x := use.operand) or not steps_using(use.call.project, use.call.node):
        return None
    if not use.site.streams("over"):
        return None
    test = "eq(1)" if use.call.method == "is_unique" else "gt(1)"
    use.editor.replace_call(use.call, "len()", f"over({x})", test)
    return Remedy("Count each value in a window.")


def _backwards(use: _Use) -> Remedy | None:
    """Where other columns would have to wait for the reversed one, the whole frame is reversed."""
    site, step = use.site, use.site.call
    forwards = _forwards(use.call)
    if forwards is None or not site.streams("reverse"):
        return None
    if not site.plan.multiplexers_waiting_for(site.node):
        use.editor.replace_call(use.call, "reverse()", forwards, "reverse()")
        return Remedy("Reverse the column, work forwards, and reverse it again.")
    for part in across_rows(step.terms()):
        if not (isinstance(part.node, ast.Call) and isinstance(part.node.func, ast.Attribute) and part.args):
            return None
        other = _Use(site, part, Call(step.project, part.node))
        if (
            not (forwards := _forwards(other.call))
            or not is_elementwise(part.args[0])
            or not other.is_for_this_step
        ):
            return None
        other.editor.replace_call(other.call, forwards)
    reverse = f"pipe({site.editor.helper('reversed_rows')})"
    site.editor.insert_before(step, reverse)
    site.editor.insert_after(step, reverse)
    return Remedy("Reverse the rows, work forwards, and reverse them again.")


def _forwards(call: Call) -> str | None:
    if call.method == "is_last_distinct":
        return "is_first_distinct()"
    return f"{call.method}()" if call.method in _RUNNING and call.option("reverse") is True else None


def _median_over(use: _Use) -> Remedy | None:
    median = use.term.args[0]
    if median.function != "median" or use.term.options or not all(map(are_names, use.term.args[1:])):
        return None
    if len(names := column_names(median.args) or []) != 1 or not use.site.streams("over"):
        return None
    use.editor.set_option(use.call, "order_by", quoted(names[0]))
    return Remedy("Give the window an order, so that it works on each partition by itself.")


def _pct_change(use: _Use) -> Remedy | None:
    n, x = use.call.option("n", 1), use.operand
    if not isinstance(n, int) or n < 0 or not x or not use.has_type("Float64", "Int64"):
        return None
    floats = [] if use.has_type("Float64") else [f"cast({use.editor.pl}.Float64)"]
    earlier = ".".join([use.editor.operand(use.call.attribute.value), f"shift({n})"])
    use.editor.replace_call(use.call, *floats, f"diff({n})", f"truediv({earlier})")
    return Remedy("Divide the difference by the earlier value.")


def _fill_null(use: _Use) -> Remedy | None:
    """The mean comes from a query of its own, or every row would wait for it."""
    site, name = use.site, only_name(use.term.args[:1])
    if use.call.option("strategy") != "mean" or name is None or not use.is_for_this_step:
        return None
    if not names_each_column(site.call.terms()):
        return None
    editor, mean = site.editor, site.new_column("_mean")
    value = f"{mean[1:-1]}={editor.pl}.col({quoted(name)}).mean()"
    editor.insert_before(site.call, f"pipe({editor.helper('with_group_values')}, [], {value})")
    use.editor.replace_call(use.call, f"fill_null({use.editor.pl}.col({mean}))")
    if site.call.method != "select":
        editor.insert_after(site.call, f"drop({mean})")
    idea = f"Compute the mean first, and fill with that. {ON_DISK}"
    if use.has_type("Float64"):
        return Remedy(idea).noting("A mean of floats may change in its last digits.")
    return changing(idea, "A column of integers becomes one of floats. Before, the mean was cut to fit.")


def _product(use: _Use) -> Remedy | None:
    if not use.has_type("Int64", "Float64"):
        return None
    use.editor.replace_call(use.call, "drop_nulls()", "cum_prod()", "last()", "fill_null(1)")
    return Remedy("Take the last of the running products.")


def _map_column(use: _Use) -> Remedy | None:
    if use.call.option("returns_scalar", False) is not False or use.call.argument("is_elementwise"):
        return None
    use.editor.set_option(use.call, "is_elementwise", "True")
    return changing("If each value that the function returns depends on one row alone, say so.", ROW_BY_ROW)


_METHODS: dict[str, Callable[[_Use], Remedy | None]] = {
    **dict.fromkeys(("is_unique", "is_duplicated"), _is_unique),
    **dict.fromkeys((*_RUNNING, "is_last_distinct"), _backwards),
    "over": _median_over,
    "pct_change": _pct_change,
    "fill_null": _fill_null,
    "product": _product,
    "map_batches": _map_column,
}
