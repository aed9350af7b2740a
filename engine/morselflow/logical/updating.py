"""`update`: a join, and then a choice between each column's old and new value."""

from collections.abc import Sequence
from typing import Literal

from morselflow import types
from morselflow.expressions.ops.conditional import Coalesce, IsNull, When
from morselflow.expressions.ops.literal import literal
from morselflow.expressions.ops.positions import RowNumber
from morselflow.expressions.tree import Expression, column
from morselflow.logical.join import JoinOptions, join
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Select, WithColumns
from morselflow.source import Source

UpdateHow = Literal["left", "inner", "full"]


def update(
    inputs: Sequence[LogicalNode],
    on: tuple[Sequence[str], Sequence[str]],
    options: JoinOptions,
    include_nulls: bool,
    source: Source | None,
) -> LogicalNode:
    """The left columns, with the right values in the rows that match. No keys means by position."""
    (left, right), (left_on, right_on) = inputs, on
    names, taken = list(left.schema), {*left.schema, *right.schema}

    def unused(wanted: str) -> str:
        taken.add(name := types.unused_name(wanted, taken))
        return name

    if not left_on:
        left_on = right_on = [unused("row")]
        left, right = (
            WithColumns((each,), {left_on[0]: RowNumber().bind([])}, source=source) for each in inputs
        )
    for name in left_on:
        types.column_type(left.schema, name)
    given = {name: _column(right, name) for name in right_on}
    if options.how != "full" and given.keys() == right.schema.keys():
        return inputs[0]  # As in Polars, a frame of nothing but keys changes nothing.

    new_names = {name: unused(f"new_{name}") for name in names if name in right.schema and name not in given}
    given |= {new: _column(right, name) for name, new in new_names.items()}
    matched = unused("matched")
    if include_nulls:
        given[matched] = literal(True)
    right = Select((right,), given, keeps_height=True, source=source)
    keys = [*map(column, left_on)], [*map(column, right_on)]
    joined = join([left, right], keys, options, unused("_right"), True, source)

    def updated(name: str) -> Expression:
        old = _column(joined, name)
        if name not in new_names:
            return old
        new = _column(joined, new_names[name])
        if include_nulls:
            return When().bind([old, new, IsNull().bind([_column(joined, matched)])])
        return Coalesce().bind([new, old])

    return Select((joined,), {name: updated(name) for name in names}, keeps_height=True, source=source)


def _column(node: LogicalNode, name: str) -> Expression:
    return column(name, types.column_type(node.schema, name))
