"""`Expr`: an expression as users write it. Each method only names an operation from `expressions.ops`.

The methods are spread over four classes, each of which builds on the one before.
"""

from morselflow.api import namespaces
from morselflow.api.expr.sequences import Sequences


class Expr(Sequences):
    """A computation on columns. It takes effect when a LazyFrame that uses it is collected."""

    @property
    def name(self) -> namespaces.NameNamespace:
        return namespaces.NameNamespace(self)

    @property
    def dt(self) -> namespaces.DateTimeNamespace:
        return namespaces.DateTimeNamespace(self)

    @property
    def list(self) -> namespaces.ListNamespace:
        return namespaces.ListNamespace(self)

    @property
    def struct(self) -> namespaces.StructNamespace:
        return namespaces.StructNamespace(self)

    @property
    def str(self) -> namespaces.StringNamespace:
        return namespaces.StringNamespace(self)
