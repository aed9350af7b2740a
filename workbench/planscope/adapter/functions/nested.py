"""Calls on lists and structs."""

import polars as pl

import morselflow
from morselflow import Expr
from morselflow.expressions.ops.nested import ListContains
from morselflow.in_memory.lists import OnItems
from planscope.adapter.operands import Operand, chosen, native, require
from planscope.adapter.options import order_of
from planscope.capture.written import Tree

native.alike("len sum mean median min max arg_min arg_max drop_nulls", prefix="list.")


@native("list.eval")
def _(lists: Operand, *, evaluation: Tree, variant: Tree) -> Expr:
    name = chosen(variant, {"List": "list.eval", "ListAgg": "list.agg"})
    assert isinstance(lists.dtype, pl.List) and isinstance(lists.dtype.inner, pl.DataType)
    inner = lists.scope.on_items(evaluation, lists.dtype.inner)
    return lists._apply(OnItems(name, inner, reduces=name == "list.agg"))


@native("list.get")
def _(lists: Operand, index: Operand, *, option: bool) -> Expr:
    return lists.list.get(index.value(int), null_on_oob=option)


@native("list.slice")
def _(lists: Operand, offset: Operand, length: Operand) -> Expr:
    return lists.list.slice(offset.value(int), length.value(int, type(None)))


@native("list.sort")
def _(lists: Operand, **options: Tree) -> Expr:
    return lists.list.sort(**order_of(**options))


@native("list.std")
def _(lists: Operand, *, option: int) -> Expr:
    return lists.list.std(option)


@native("list.var")
def _(lists: Operand, *, option: int) -> Expr:
    return lists.list.var(option)


@native("list.contains")
def _(lists: Operand, item: Operand, *, nulls_equal: bool) -> Expr:
    return lists._apply(ListContains(nulls_equal), item._node)


@native("list.join")
def _(lists: Operand, separator: Operand, *, option: bool) -> Expr:
    return lists.list.join(separator.value(str), ignore_nulls=option)


@native("list.concat")
def _(*parts: Operand) -> Expr:
    return morselflow.concat_list(*parts)


@native("struct")
def _(*fields: Operand) -> Expr:
    return morselflow.struct(field.named() for field in fields)


@native("struct.field")
def _(struct: Operand, *, option: str) -> Expr:
    require(option != "*")
    return struct.struct.field(option)
