"""`Expr.name` and `Expr.struct`."""

from typing import TYPE_CHECKING

from morselflow.api.namespaces.base import Namespace
from morselflow.expressions.binding import Alias
from morselflow.expressions.ops.nested import StructField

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
