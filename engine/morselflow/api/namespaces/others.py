"""`Expr.name` and `Expr.struct`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from morselflow.api.namespaces.base import Namespace, method_for
from morselflow.expressions.binding import Alias, MapName
from morselflow.expressions.ops.nested import StructField, StructFields

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


class NameNamespace(Namespace):
    def prefix(self, prefix: str) -> "Expr":
        return self._expr._apply(Alias(prefix=prefix))

    def suffix(self, suffix: str) -> "Expr":
        return self._expr._apply(Alias(suffix=suffix))

    def map(self, function: Callable[[str], str]) -> "Expr":
        return self._expr._apply(MapName(function=function))

    def to_lowercase(self) -> "Expr":
        return self.map(str.lower)

    def to_uppercase(self) -> "Expr":
        return self.map(str.upper)


class StructNamespace(Namespace):
    def field(self, name: str) -> "Expr":
        if not isinstance(name, str):
            raise TypeError(f"`name` must be one name here, not {name!r}. For all the fields, use unnest()")
        return self.unnest() if name == "*" else self._expr._apply(StructField(name))

    unnest = method_for(StructFields())
