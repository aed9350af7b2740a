"""Aggregates of coarse groups, worked out from those of finer groups and not from the rows again.

A sum is the sum of the finer sums, a count is the sum of the counts, and a mean needs both.
"""

from collections.abc import Mapping
from typing import NamedTuple

from morselflow import types
from morselflow.expressions.ops.reductions import Count, Len, Mean, Min, Sum
from morselflow.expressions.tree import Elementwise, Expression, column, replace
from morselflow.sql.planning.nodes import Names
from morselflow.sql.values.arithmetic import arithmetic
from morselflow.sql.values.casts import widened
from morselflow.sql.values.datatypes import HUGEINT
from morselflow.sql.values.reductions import ExactMean, Greatest, Total
from morselflow.traversal import post_order

_MOST_DIGITS_OF_A_MEAN = 28
"""The sum of wider decimals could overflow where their mean does not."""


class Subtotals(NamedTuple):
    """Aggregates in two steps."""

    of_rows: dict[str, Expression]
    """What to compute for each of the finest groups."""
    of_finest: dict[str, Expression]
    """The aggregates that were asked for, as aggregates of those columns."""
    in_finest: dict[str, Expression]
    """The same for the finest groups themselves, which need no second group-by."""


def subtotals(aggregates: Mapping[str, Expression], names: Names) -> Subtotals | None:
    """None if any aggregate needs the rows themselves, as a median or a DISTINCT does."""
    split = replace(list(aggregates.values()), _mean_as_quotient)
    outside = post_order(split, lambda node: node.args if isinstance(node.op, Elementwise) else ())
    reductions = [node for node in outside if not (isinstance(node.op, Elementwise) or node.constant)]
    if not all(map(_adds_up, reductions)):
        return None
    named = {each: names.for_value(each) for each in reductions}
    columns = {each: column(name, each.dtype) for each, name in named.items()}
    merged = {
        each: Expression(Sum() if isinstance(each.op, Len) else each.op, [own], each.dtype).at(each.source)
        for each, own in columns.items()
    }
    return Subtotals(
        {name: each for each, name in named.items()},
        dict(zip(aggregates, replace(split, merged.get), strict=True)),
        dict(zip(aggregates, replace(split, columns.get), strict=True)),
    )


def _adds_up(reduction: Expression) -> bool:
    """With two arguments, a `min` is an `arg_min`, whose ties depend on the order of the rows."""
    is_of_rows = len(reduction.args) <= 1 and all(arg.elementwise for arg in reduction.args)
    return is_of_rows and type(reduction.op) in (Total, Len, Count, Min, Greatest)


def _mean_as_quotient(mean: Expression) -> Expression | None:
    """The sum of no values is null, and so is their mean."""
    if type(mean.op) not in (Mean, ExactMean) or mean.dtype != types.FLOAT64:
        return None
    dtype = mean.args[0].dtype
    if types.is_decimal(dtype):
        if dtype.precision > _MOST_DIGITS_OF_A_MEAN:
            return None
        total_type = types.decimal(dtype.scale)
    else:
        total_type = types.FLOAT64 if types.is_float(dtype) else HUGEINT
    parts = Expression(Total(), mean.args, total_type), Expression(Count(), mean.args, types.INT64)
    return arithmetic("/", *(widened(part, types.FLOAT64) for part in parts)).at(mean.source)
