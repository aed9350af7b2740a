"""`Expr.list`. Most methods are an expression of `element()`, which is worked out on each list."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from morselflow.api.arguments import (
    NamedValues,
    Wrapper,
    as_expression,
    as_expressions,
    as_value,
    call,
    plain_names,
    whole_number,
)
from morselflow.api.namespaces.base import Namespace
from morselflow.compute.list_sets import SetOperation
from morselflow.expressions.ops import list_editing as editing
from morselflow.expressions.ops.nested import ConcatList, ListContains, ListItem, ListLength
from morselflow.expressions.ops.positions import RowNumber
from morselflow.expressions.ops.structs import ItemsAsFields
from morselflow.expressions.tree import Column
from morselflow.in_memory.lists import ITEM, OnItems

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


def _as_for_a_column(name: str, doc: str) -> Callable[..., "Expr"]:
    """The method of `Expr` that has this name, with the same arguments."""

    def method(self: "ListNamespace", *args: Any, **kwargs: Any) -> "Expr":
        return self._on_items(name, getattr(self._element, name)(*args, **kwargs))

    method.__name__, method.__qualname__ = name, f"ListNamespace.{name}"
    method.__doc__ = f"{doc} It takes the arguments of `Expr.{name}`."
    return method


class ListNamespace(Namespace):
    """The methods of `Expr.list`, which work within each row's list."""

    _polars_name = "list"

    @property
    def _element(self) -> "Expr":
        return self._expr._of(call(Column(ITEM)))

    def _on_items(self, name: str, expr: "Expr") -> "Expr":
        return self._expr._apply(OnItems(f"list.{name}", expr._node, reduces=name != "eval"))

    def eval(self, expr: "Expr") -> "Expr":
        """Work out an expression on each list, in which `element()` stands for its items. It gives a list."""
        return self._on_items("eval", expr)

    def agg(self, expr: "Expr") -> "Expr":
        """As `eval`, but a single value is not put in a list."""
        return self._on_items("agg", expr)

    def len(self) -> "Expr":
        """The number of items in each list, nulls included."""
        return self._expr._apply(ListLength())

    def first(self) -> "Expr":
        """The item at the start of each list, or null if it is empty."""
        return self._expr._apply(ListItem(0, null_on_oob=True))

    def last(self) -> "Expr":
        """The item at the end of each list, or null if it is empty."""
        return self._expr._apply(ListItem(-1, null_on_oob=True))

    sum = _as_for_a_column("sum", "The total of each list's items.")
    mean = _as_for_a_column("mean", "The average of each list's items.")
    median = _as_for_a_column("median", "The middle value of each list.")
    std = _as_for_a_column("std", "The standard deviation of each list's items.")
    var = _as_for_a_column("var", "The variance of each list's items.")
    min = _as_for_a_column("min", "The smallest item of each list.")
    max = _as_for_a_column("max", "The largest item of each list.")
    arg_min = _as_for_a_column("arg_min", "The position of each list's smallest item.")
    arg_max = _as_for_a_column("arg_max", "The position of each list's largest item.")
    any = _as_for_a_column("any", "Whether some item of each list is true.")
    all = _as_for_a_column("all", "Whether every item of each list is true.")
    n_unique = _as_for_a_column("n_unique", "The number of distinct items in each list.")
    unique = _as_for_a_column("unique", "Each list without its repeated items.")
    sort = _as_for_a_column("sort", "Each list with its items in order.")
    reverse = _as_for_a_column("reverse", "Each list from its last item to its first.")
    slice = _as_for_a_column("slice", "A stretch of each list, from an offset on.")
    filter = _as_for_a_column("filter", "The items of each list that meet a condition on `element()`.")
    drop_nulls = _as_for_a_column("drop_nulls", "Each list without its missing items.")
    diff = _as_for_a_column("diff", "Each item less the one before it in its list.")

    def __getitem__(self, index: int) -> "Expr":
        return self.get(index)

    def get(self, index: Any, *, null_on_oob: bool = False) -> "Expr":
        """The item at `index`. A list that is too short is an error or, with `null_on_oob`, gives null."""
        if isinstance(index, str | Wrapper):
            return self._expr._apply(editing.ItemByRow(null_on_oob), as_expression(index))
        return self._expr._apply(ListItem(whole_number("index", index), null_on_oob))

    def item(self, *, allow_empty: bool = False) -> "Expr":
        """The only item of each list. More are an error, and so is none, but for `allow_empty`."""
        return self._expr._apply(editing.OnlyItem(allow_empty))

    def gather(self, indices: Any, *, null_on_oob: bool = False) -> "Expr":
        """The items at a list of positions. One out of bounds is an error or, with `null_on_oob`, null."""
        return self._expr._apply(editing.GatherItems(null_on_oob), as_expression(indices))

    def gather_every(self, n: Any, offset: Any = 0) -> "Expr":
        """Every `n`th item of each list, starting with the one at `offset`."""
        return self._expr._apply(editing.EveryNthItem(), as_expression(n), as_expression(offset))

    def shift(self, n: Any = 1) -> "Expr":
        """Move the items `n` places towards the end, or back if it is negative. The gap gets nulls."""
        return self._expr._apply(editing.ShiftItems(), as_expression(n))

    def sample(
        self,
        n: Any = None,
        *,
        fraction: Any = None,
        with_replacement: bool = False,
        shuffle: bool | None = None,
        seed: int | None = None,
    ) -> "Expr":
        """Draw `n` items of each list, or a `fraction` of them, at random. The default is one.

        Without `shuffle`, the items keep their order. A seed picks other items than in Polars.
        """
        if n is not None and fraction is not None:
            raise ValueError("give either `n` or `fraction`, but not both")
        amount = next(each for each in (fraction, n, 1) if each is not None)
        op = editing.SampleItems(fraction is not None, with_replacement, bool(shuffle), seed=seed)
        return self._expr._apply(op, as_expression(amount), call(RowNumber(), self._expr._node))

    def concat(self, other: Any) -> "Expr":
        """Each list, followed by the row's other lists or values. A null list makes the result null."""
        is_several = isinstance(other, list) and any(
            isinstance(each, str | Wrapper | NamedValues) for each in other
        )
        return self._expr._apply(ConcatList(), *as_expressions([other if is_several else [other]]))

    def count_matches(self, element: Any) -> "Expr":
        """How many items of each list equal this one value."""
        return self._expr._apply(editing.CountItems(), as_value(element))

    def _as_sets(self, operation: SetOperation, other: Any) -> "Expr":
        other = list(other) if isinstance(other, set | frozenset | range) else other
        return self._expr._apply(editing.CombineSets(operation), as_expression(other))

    def set_union(self, other: Any) -> "Expr":
        """The distinct items that are in either of the row's two lists."""
        return self._as_sets("union", other)

    def set_intersection(self, other: Any) -> "Expr":
        """The distinct items that are in both of the row's two lists."""
        return self._as_sets("intersection", other)

    def set_difference(self, other: Any) -> "Expr":
        """The distinct items that are in this list and not in the other. They do not keep their order."""
        return self._as_sets("difference", other)

    def set_symmetric_difference(self, other: Any) -> "Expr":
        """The distinct items that are in just one of the row's two lists."""
        return self._as_sets("symmetric_difference", other)

    def to_struct(self, fields: Sequence[str]) -> "Expr":
        """A struct of each list's first items, under these names. An item that is not there gives null."""
        return self._expr._apply(ItemsAsFields(plain_names("fields", fields)))

    def head(self, n: int = 5) -> "Expr":
        """The first `n` items of each list."""
        return self._on_items("head", self._element.head(n))

    def tail(self, n: int = 5) -> "Expr":
        """The last `n` items of each list."""
        return self._on_items("tail", self._element.tail(n))

    def contains(self, item: Any) -> "Expr":
        """Whether some item of each list equals `item`."""
        if not as_value(item).constant:
            return self._expr._apply(ListContains(), as_value(item))
        return self._on_items("contains", self._element.eq_missing(item).any())

    def join(self, separator: str, *, ignore_nulls: bool = True) -> "Expr":
        """Each list of texts as one text, with `separator` between them."""
        return self._on_items("join", self._element.str.join(separator, ignore_nulls=ignore_nulls))

    def explode(self, *, empty_as_null: bool = False, keep_nulls: bool = True) -> "Expr":
        """A row for each item. An empty list gives none, unless `empty_as_null` is set."""
        return self._expr.explode(empty_as_null=empty_as_null, keep_nulls=keep_nulls)
