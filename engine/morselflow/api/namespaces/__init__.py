"""The methods behind `Expr.str`, `Expr.dt`, `Expr.list`, `Expr.struct` and `Expr.name`."""

from morselflow.api.namespaces.lists import ListNamespace
from morselflow.api.namespaces.others import NameNamespace, StructNamespace
from morselflow.api.namespaces.strings import StringNamespace
from morselflow.api.namespaces.temporal import DateTimeNamespace

__all__ = ["DateTimeNamespace", "ListNamespace", "NameNamespace", "StringNamespace", "StructNamespace"]
