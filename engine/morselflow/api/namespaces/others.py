"""`Expr.name`, `Expr.list` and `Expr.struct`."""

from typing import TYPE_CHECKING

from morselflow.api.arguments import whole_number
from morselflow.api.namespaces.base import Namespace, method_for
from morselflow.expressions.binding import Alias
from morselflow.expressions.ops.nested import ListItem, ListLength, ListReduction, StructField
from morselflow.expressions.ops.reductions import Max, Mean, Min, NUnique, Sum

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


class NameNamespace(Namespace):
    def prefix(self, prefix: str) -> "Expr":
        return self._expr._apply(Alias(prefix=prefix))

    def suffix(self, suffix: str) -> "Expr":
        return self._expr._apply(Alias(suffix=suffix))


class StructNamespace(Namespace):
    def field(self, name: str) -> "Expr":
        return self._expr._apply(StructField(name))


class ListNamespace(Namespace):
    len = method_for(ListLength())
    sum, mean = method_for(ListReduction(Sum())), method_for(ListReduction(Mean()))
    min, max = method_for(ListReduction(Min())), method_for(ListReduction(Max()))
    n_unique = method_for(ListReduction(NUnique()))
    first, last = method_for(ListItem(0, null_on_oob=True)), method_for(ListItem(-1, null_on_oob=True))

    def get(self, index: int, *, null_on_oob: bool = False) -> "Expr":
        return self._expr._apply(ListItem(whole_number("index", index), null_on_oob))
