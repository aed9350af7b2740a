"""What the namespaces share."""

from typing import TYPE_CHECKING

from morselflow.api.missing import ExplainsMissingNames

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


class Namespace(ExplainsMissingNames):
    def __init__(self, expr: "Expr") -> None:
        self._expr = expr
