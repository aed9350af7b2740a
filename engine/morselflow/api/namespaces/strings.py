"""`Expr.str`."""

from typing import TYPE_CHECKING, Any

from morselflow.api.arguments import as_value, whole_number
from morselflow.api.namespaces.base import Namespace, method_for
from morselflow.expressions.ops import strings

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


class StringNamespace(Namespace):
    len_chars, len_bytes = method_for(strings.LenChars()), method_for(strings.LenBytes())
    to_uppercase, to_lowercase = method_for(strings.Uppercase()), method_for(strings.Lowercase())

    def contains(self, pattern: Any, *, literal: bool = False) -> "Expr":
        return self._expr._apply(strings.Contains(literal), as_value(pattern))

    def starts_with(self, prefix: Any) -> "Expr":
        return self._expr._apply(strings.StartsWith(), as_value(prefix))

    def ends_with(self, suffix: Any) -> "Expr":
        return self._expr._apply(strings.EndsWith(), as_value(suffix))

    def slice(self, offset: int, length: int | None = None) -> "Expr":
        start = whole_number("offset", offset)
        stop = None if length is None else start + whole_number("length", length, 0)
        reaches_the_end = stop is not None and start < 0 <= stop
        return self._expr._apply(strings.SliceText(start, None if reaches_the_end else stop))

    def head(self, n: int) -> "Expr":
        return self._expr._apply(strings.SliceText(0, whole_number("n", n)))

    def tail(self, n: int) -> "Expr":
        return self._expr._apply(strings.SliceText(-whole_number("n", n), None if n else 0))
