"""Why part of a query falls back, in words. Where Polars would have streamed it, the words say so."""

from morselflow.expressions.ops.distinct import Mode, ValueCounts
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.ops.ordering import SortBy
from morselflow.expressions.ops.reductions import First, Len
from morselflow.expressions.ops.sequences import Interpolate, WeightedMean
from morselflow.expressions.ops.subsets import Unique
from morselflow.expressions.tree import Expression, MergeableReduction

_POLARS_STREAMS = " (Polars 2.2 streams it, so there is no need to rewrite it for Polars)"


def whole_column_cause(part: Expression) -> str:
    if isinstance(part.op, Interpolate | WeightedMean | Mode | ValueCounts):
        return f"{part} has no streaming node here{_POLARS_STREAMS}"
    if isinstance(part.op, UserFunction):
        return f"{part} calls a Python function that is not marked is_elementwise=True"
    return f"{part} needs the whole column at once"


def whole_group_cause(part: Expression) -> str:
    if isinstance(part.op, MergeableReduction) and _polars_streams_in_groups(part):
        return f"{part} has no streaming form here{_POLARS_STREAMS}"
    return f"{part} needs all the rows of a group at once"


def _polars_streams_in_groups(reduction: Expression) -> bool:
    arg = reduction.args[0]
    if isinstance(arg.op, SortBy) and isinstance(reduction.op, First):
        return len(arg.args[1].args) == 1 and all(each.elementwise for each in arg.args)
    if isinstance(arg.op, Unique) and isinstance(reduction.op, Len):
        [arg] = arg.args
    return arg.elementwise and all(each.elementwise for each in reduction.args[1:])
