"""Turning an expression with selectors into one expression for each column that it gives.

The caller checks the result against the names and types that Polars resolves.
"""

from collections.abc import Callable

import polars as pl

from planscope.adapter.asking import Columns
from planscope.adapter.operands import require
from planscope.adapter.trees import Call, call_of, column_tree, field_tree, mentions
from planscope.capture.written import Tree

_TAKING_ANY_NUMBER = {
    *("struct", "coalesce", "concat_str", "format", "list.concat", "arr.concat"),
    *("fold", "reduce", "cum_fold_horizontal", "cum_reduce_horizontal"),
    *(f"{name}_horizontal" for name in ("all", "any", "min", "max", "sum", "mean", "cum_sum")),
}
_KEY_FIELDS = (("partition_by",), ("order_by",), ("by",))
_SEVERAL = ("Selector", "SelectFields")


def expanded(tree: Tree, columns: Columns, selected: Callable[[Tree], list[str]]) -> list[Tree]:
    """`selected` gives a selector's columns. In a group-by, that leaves out the keys."""
    if not mentions(tree, *_SEVERAL):
        return [tree]
    call = call_of(tree)
    if call.name == "selector":
        return [column_tree(name) for name in selected(tree["Selector"])]
    require(not mentions(call.with_args(["Len"] * len(call.paths)), "Selector"))
    groups = [expanded(arg, columns, selected) for arg in call.args]
    calls = _calls(call, groups)
    if call.name == "struct.select_fields":
        return [field for each in calls for field in _fields(call_of(each), columns)]
    return calls


def _calls(call: Call, groups: list[list[Tree]]) -> list[Tree]:
    """Keys and the arguments of some functions take all their columns at once. Others go in step."""
    takes_all = [
        call.name in _TAKING_ANY_NUMBER or (path[1:2] in _KEY_FIELDS and isinstance(path[-1], int))
        for path in call.paths
    ]
    require(all(group for group, at_once in zip(groups, takes_all, strict=True) if at_once))
    counts = {len(group) for group, at_once in zip(groups, takes_all, strict=True) if not at_once} - {1}
    require(len(counts) <= 1)
    return [
        call.with_groups(
            [
                group if at_once else [group[index % len(group)]]
                for group, at_once in zip(groups, takes_all, strict=True)
            ]
        )
        for index in range(max(counts, default=1))
    ]


def _fields(call: Call, columns: Columns) -> list[Tree]:
    [struct] = call.args
    _, dtype = columns.output(struct)
    require(isinstance(dtype, pl.Struct))
    return [field_tree(struct, name) for name in columns.outputs([call.tree])]
