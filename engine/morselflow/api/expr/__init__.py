"""`Expr`: an expression as users write it. Each method only names an operation from `expressions.ops`.

The methods are spread over four classes, each of which builds on the one before.
"""

from morselflow.api import namespaces
from morselflow.api.expr.sequences import Sequences
from morselflow.api.missing import ExplainsMissingNames


class Expr(Sequences, ExplainsMissingNames):
    """A computation on columns. It takes effect when a LazyFrame that uses it is collected."""

    _polars_name = "Expr"

    @property
    def name(self) -> namespaces.NameNamespace:
        """The methods that rename the resulting columns, as in `.name.suffix("_old")`."""
        return namespaces.NameNamespace(self)

    @property
    def dt(self) -> namespaces.DateTimeNamespace:
        """The methods for dates, times and durations, as in `.dt.year()`."""
        return namespaces.DateTimeNamespace(self)

    @property
    def list(self) -> namespaces.ListNamespace:
        """The methods that work within each row's list, as in `.list.len()`."""
        return namespaces.ListNamespace(self)

    @property
    def struct(self) -> namespaces.StructNamespace:
        """The methods for the fields of structs, as in `.struct.field("x")`."""
        return namespaces.StructNamespace(self)

    @property
    def str(self) -> namespaces.StringNamespace:
        """The methods for text, as in `.str.contains("x")`."""
        return namespaces.StringNamespace(self)
