"""ASOF JOIN: sort both sides by the key of the inequality, and take the nearest row that meets it."""

from collections.abc import Sequence

from morselflow.compute.asof import AsOf
from morselflow.compute.sorting import Direction
from morselflow.exceptions import SQLInterfaceError
from morselflow.expressions.ops.comparison import MIRRORED
from morselflow.expressions.tree import Expression
from morselflow.logical import plan
from morselflow.logical.join import How, JoinOptions
from morselflow.logical.node import LogicalNode
from morselflow.logical.ordered import AsOfJoin
from morselflow.sql.planning import nodes
from morselflow.sql.planning.correlation import outer_columns
from morselflow.sql.planning.nodes import Names, Place
from morselflow.sql.values.conditions import is_not_null


def asof_joined(
    how: How, left: LogicalNode, right: LogicalNode, on: Sequence[Expression], names: Names, source: Place
) -> LogicalNode:
    equal, nulls_equal, rest = nodes.split_keys(left, right, on)
    inequalities = [
        (symbol if pair == rest[0].args else MIRRORED[symbol], pair)
        for symbol in ("<", "<=", ">", ">=")
        if len(rest) == 1 and (pair := nodes.key_pair(rest[0], symbol, left.schema, right.schema))
    ]
    if how not in ("inner", "left") or outer_columns(left) or outer_columns(right):
        raise SQLInterfaceError("ASOF is supported only in an inner or a left join that stands alone", source)
    if nulls_equal or not inequalities:
        raise SQLInterfaceError(
            "ASOF JOIN needs one inequality between its sides, beside any equalities", source
        )
    [(symbol, (left_key, right_key))] = inequalities
    right, [right_key] = nodes.as_columns(right, [right_key], names, source)
    inputs = tuple(
        plan.Sort((side,), frozenset(), (key,), (Direction(),), source=source)
        for side, key in ((left, left_key), (right, right_key))
    )
    left_keys, right_keys = zip((left_key, right_key), *equal, strict=True)
    left_columns, right_columns = ({name: name for name in side.schema} for side in inputs)
    matching = AsOf("backward" if symbol[0] == ">" else "forward", allow_exact_matches=symbol[-1] == "=")
    rows = AsOfJoin(
        inputs,
        left_keys,
        right_keys,
        left_columns,
        right_columns,
        JoinOptions("left"),
        matching,
        source=source,
    )
    return rows if how == "left" else nodes.where(rows, [is_not_null(right_key)], source)
