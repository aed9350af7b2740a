"""`Expr.list`. Most methods are an expression of `element()`, which is worked out on each list."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from morselflow.api.arguments import as_value, call, whole_number
from morselflow.api.namespaces.base import Namespace, method_for
from morselflow.expressions.ops.nested import ListContains, ListItem, ListLength
from morselflow.expressions.tree import Column
from morselflow.in_memory.lists import ITEM, OnItems

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


def _as_for_a_column(name: str) -> Callable[..., "Expr"]:
    """The method of `Expr` that has this name, with the same arguments."""

    def method(self: "ListNamespace", *args: Any, **kwargs: Any) -> "Expr":
        return self._on_items(name, getattr(self._element, name)(*args, **kwargs))

    return method


class ListNamespace(Namespace):
    @property
    def _element(self) -> "Expr":
        return self._expr._of(call(Column(ITEM)))

    def _on_items(self, name: str, expr: "Expr") -> "Expr":
        return self._expr._apply(OnItems(f"list.{name}", expr._node, reduces=name != "eval"))

    def eval(self, expr: "Expr") -> "Expr":
        return self._on_items("eval", expr)

    def agg(self, expr: "Expr") -> "Expr":
        """As `eval`, but a single value is not put in a list."""
        return self._on_items("agg", expr)

    len = method_for(ListLength())
    first, last = method_for(ListItem(0, null_on_oob=True)), method_for(ListItem(-1, null_on_oob=True))
    sum, mean, median, std, var = map(_as_for_a_column, ("sum", "mean", "median", "std", "var"))
    min, max, arg_min, arg_max = map(_as_for_a_column, ("min", "max", "arg_min", "arg_max"))
    any, all, n_unique, unique = map(_as_for_a_column, ("any", "all", "n_unique", "unique"))
    sort, reverse, slice = map(_as_for_a_column, ("sort", "reverse", "slice"))
    filter, drop_nulls = map(_as_for_a_column, ("filter", "drop_nulls"))

    def get(self, index: int, *, null_on_oob: bool = False) -> "Expr":
        return self._expr._apply(ListItem(whole_number("index", index), null_on_oob))

    def head(self, n: int = 5) -> "Expr":
        return self._on_items("head", self._element.head(n))

    def tail(self, n: int = 5) -> "Expr":
        return self._on_items("tail", self._element.tail(n))

    def contains(self, item: Any) -> "Expr":
        if not as_value(item).constant:
            return self._expr._apply(ListContains(), as_value(item))
        return self._on_items("contains", self._element.eq_missing(item).any())

    def join(self, separator: str, *, ignore_nulls: bool = True) -> "Expr":
        return self._on_items("join", self._element.str.join(separator, ignore_nulls=ignore_nulls))

    def explode(self, *, empty_as_null: bool = False, keep_nulls: bool = True) -> "Expr":
        return self._expr.explode(empty_as_null=empty_as_null, keep_nulls=keep_nulls)
