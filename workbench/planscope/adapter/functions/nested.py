"""Calls on lists and structs."""

import polars as pl

import morselflow
from morselflow import Expr
from morselflow.compute.list_sets import SetOperation
from morselflow.expressions.ops.nested import ListContains
from morselflow.in_memory.lists import OnItems
from planscope.adapter.columns import is_carried
from planscope.adapter.differences import is_spelt_alike_in_json
from planscope.adapter.operands import Operand, chosen, native, require
from planscope.adapter.options import order_of
from planscope.adapter.trees import call_of, field_tree
from planscope.capture.written import Tree
from planscope.capture.written.references import target_in

native.alike("len sum mean median min max arg_min arg_max drop_nulls", prefix="list.")
native.alike("count_matches gather_every shift", prefix="list.")

_SET_OPERATIONS: dict[str, SetOperation] = {
    "Union": "union",
    "Intersection": "intersection",
    "Difference": "difference",
    "SymmetricDifference": "symmetric_difference",
}


@native("list.eval")
def _(lists: Operand, *, evaluation: Tree, variant: Tree) -> Expr:
    name = chosen(variant, {"List": "list.eval", "ListAgg": "list.agg"})
    if name == "list.agg" and (call := call_of(evaluation)).name == "item" and call.args == ["Element"]:
        return lists.list.item(**call.options)
    assert isinstance(lists.dtype, pl.List) and isinstance(lists.dtype.inner, pl.DataType)
    inner = lists.scope.on_items(evaluation, lists.dtype.inner)
    return lists._apply(OnItems(name, inner, reduces=name == "list.agg"))


@native("list.get")
def _(lists: Operand, index: Operand, *, option: bool) -> Expr:
    return lists.list.get(index.value(int) if index._node.constant else index, null_on_oob=option)


@native("list.gather")
def _(lists: Operand, positions: Operand, *, option: bool) -> Expr:
    return lists.list.gather(positions, null_on_oob=option)


@native("list.diff")
def _(lists: Operand, *, n: int, null_behavior: Tree) -> Expr:
    return lists.list.diff(n, chosen(null_behavior, {"Ignore": "ignore", "Drop": "drop"}))


@native("list.set_operation")
def _(lists: Operand, others: Operand, *, option: Tree) -> Expr:
    require(lists.dtype == others.dtype)
    return lists.list._as_sets(chosen(option, _SET_OPERATIONS), others)


@native("list.to_struct")
def _(lists: Operand, *, option: list[str]) -> Expr:
    return lists.list.to_struct(option)


@native("int_ranges")
def _(start: Operand, end: Operand, step: Operand, *, dtype: Tree) -> Expr:
    require(all(each.dtype.is_integer() and each.dtype != pl.UInt64 for each in (start, end, step)))
    lists: Expr = morselflow.int_ranges(start, end, step, dtype=start.as_type(dtype))
    return lists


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


@native("struct.rename_fields")
def _(struct: Operand, *, option: list[str]) -> Expr:
    return struct.struct.rename_fields(option)


@native("struct.prefix_fields")
def _(struct: Operand, *, option: str) -> Expr:
    return struct.name.prefix_fields(option)


@native("struct.suffix_fields")
def _(struct: Operand, *, option: str) -> Expr:
    return struct.name.suffix_fields(option)


@native("struct.map_field_names")
def _(struct: Operand, *, option: Tree) -> Expr:
    return struct.name.map_fields(target_in(option))


@native("struct.drop")
def _(struct: Operand, *, option: Tree) -> Expr:
    names, strict = option
    return struct.struct.drop(names, strict=strict)


@native("struct.json_encode")
def _(struct: Operand) -> Expr:
    require(is_spelt_alike_in_json(struct._node.dtype))
    return struct.struct.json_encode()


@native("struct.with_fields")
def _(struct: Operand, *, evaluation: list[Tree], variant: Tree) -> Expr:
    method = chosen(variant, {"WithFields": struct.struct.with_fields, "Select": struct.struct.eval})
    fields = [struct.scope.translate(_on_struct(tree, struct.tree), grouped=True) for tree in evaluation]
    require(all(field._node.elementwise and not is_carried(field.dtype) for field in fields))
    return method(field.named() for field in fields)


def _on_struct(tree: Tree, struct: Tree) -> Tree:
    """The tree with a field of the struct in the place of each `field(name)`."""
    call = call_of(tree)
    if call.name != "field":
        return call.with_args([_on_struct(arg, struct) for arg in call.args])
    [name] = call.options["option"]
    return field_tree(struct, name)
