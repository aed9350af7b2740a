"""What the namespaces share."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from morselflow.expressions.tree import Operation

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


class Namespace:
    def __init__(self, expr: "Expr") -> None:
        self._expr = expr


def method_for(op: Operation) -> Callable[[Namespace], "Expr"]:
    """A method with no arguments that applies `op`."""

    def method(self: Namespace) -> "Expr":
        return self._expr._apply(op)

    return method
