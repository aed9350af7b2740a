"""Functions of values of any type."""

from functools import reduce

import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, comparison
from morselflow.compute.buffers import Array
from morselflow.expressions.tree import Expression
from morselflow.sql.functions.registry import scalar, wrong_type
from morselflow.sql.values.calls import call
from morselflow.sql.values.casts import unified
from morselflow.sql.values.conditions import choice, coalesce, compare, storable
from morselflow.sql.values.datatypes import NULL, sql_name, value


@scalar("coalesce")
def _(first: Expression, *others: Expression) -> Expression:
    return coalesce([first, *others])


@scalar("ifnull")
def _(first: Expression, second: Expression) -> Expression:
    return coalesce([first, second])


@scalar("nullif")
def _(first: Expression, second: Expression) -> Expression:
    return choice(compare("=", first, second), NULL, first)


@scalar("if")
def _(condition: Expression, then: Expression, otherwise: Expression) -> Expression:
    return choice(condition, then, otherwise)


@scalar("typeof")
def _(arg: Expression) -> Expression:
    return value(sql_name(arg.dtype), types.STRING)


def _extreme(name: str) -> None:
    def better(best: Array, other: Array) -> Array:
        beats = comparison.less(other, best) if name == "least" else comparison.less(best, other)
        return pc.coalesce(pc.if_else(beats, other, best), best, other)

    @scalar(name)
    def _(first: Expression, *others: Expression) -> Expression:
        args = unified([storable(arg) for arg in (first, *others)], name)
        if types.is_nested(dtype := args[0].dtype):
            raise wrong_type("values that have an order", args[0])
        if dtype == types.NULL:
            return NULL
        return call(name, lambda *values: reduce(better, buffers.aligned(*values)), args, dtype)


_extreme("least")
_extreme("greatest")
