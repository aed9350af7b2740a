"""Functions of values of any type, and of lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, comparison
from morselflow.compute.buffers import Array, Value
from morselflow.expressions.tree import Expression, Extent, Operation
from morselflow.sql.functions.registry import apply_function, expect, scalar, wrong_type
from morselflow.sql.values.calls import by_row, call
from morselflow.sql.values.casts import cast, unified
from morselflow.sql.values.conditions import choice, coalesce, compare, storable
from morselflow.sql.values.datatypes import NULL, integer, sql_name, value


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
    return value(sql_name(arg.dtype).replace(", ", ","), types.STRING)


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


def _list(arg: Expression) -> Expression:
    if not types.is_list(arg.dtype):
        raise wrong_type("a list", arg)
    return arg


@scalar("list_value")
def _(*items: Expression) -> Expression:
    if not items:
        return value([], pa.large_list(types.NULL))
    args = unified([*map(storable, items)], "a list")

    def lists(*values: Value) -> Array:
        columns = buffers.aligned(*values)
        by_row = np.arange(len(columns) * len(columns[0])).reshape(len(columns), -1).T.ravel()
        offsets = np.arange(len(columns[0]) + 1) * len(columns)
        return pa.LargeListArray.from_arrays(offsets, pa.concat_arrays(columns).take(by_row))

    return call("list_value", lists, args, pa.large_list(args[0].dtype))


@dataclass(frozen=True)
class Unnest(Operation):
    """Stands for a list's items. The SELECT that it is in gives a row for each."""

    name = "unnest"

    def extent(self, args: Sequence[Expression]) -> Extent:
        return Extent.OTHER


@scalar("unnest")
def _(whole: Expression) -> Expression:
    return Expression(Unnest(), [_list(whole)], whole.dtype.value_type)


@scalar("list_extract array_extract list_element")
def _(whole: Expression, position: Expression) -> Expression:
    if types.is_text(whole.dtype):
        return apply_function("substring", [whole, position, integer(1)])

    def item(*args: Value) -> Array:
        lists, positions = buffers.aligned(*args)
        offsets, wanted = buffers.values_of(lists.offsets), buffers.values_of(positions)
        rows = np.where(wanted < 0, offsets[1:] + wanted, offsets[:-1] + wanted - 1)
        exists = buffers.valid_flags(lists, positions) & (rows >= offsets[:-1]) & (rows < offsets[1:])
        return lists.values.take(buffers.column_of(rows, types.INT64, exists))

    dtype = buffers.storage_type(_list(whole).dtype.value_type)
    return call("list_extract", item, [whole, expect(position, types.INT64)], dtype)


@scalar("list_contains array_contains list_has array_has")
def _(whole: Expression, item: Expression) -> Expression:
    args = [_list(whole), cast(item, buffers.storage_type(whole.dtype.value_type))]
    return call("list_contains", by_row(list.__contains__, types.BOOLEAN), args, types.BOOLEAN)


@scalar("length len char_length character_length array_length")
def _(arg: Expression) -> Expression:
    if types.is_list(arg.dtype):
        return call("length", pc.list_value_length, [arg], types.INT64)
    return call("length", pc.utf8_length, [expect(arg, types.STRING)], types.INT64)


@scalar("array_to_string")
def _(whole: Expression, separator: Expression) -> Expression:
    if _list(whole).dtype.value_type != types.STRING:
        raise wrong_type("a list of texts", whole)

    def join(items: list[str | None], between: str) -> str:
        return between.join(item for item in items if item is not None)

    args = [whole, expect(separator, types.STRING)]
    return call("array_to_string", by_row(join, types.STRING), args, types.STRING)
