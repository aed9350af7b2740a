"""Why part of a query falls back, as values and in words."""

from dataclasses import dataclass
from typing import ClassVar

from morselflow.expressions.ops.delegated import Delegated
from morselflow.expressions.ops.distinct import Mode, ValueCounts
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.ops.ordering import SortBy
from morselflow.expressions.ops.reductions import First, Len
from morselflow.expressions.ops.sequences import Interpolate, WeightedMean
from morselflow.expressions.ops.subsets import Unique
from morselflow.expressions.tree import Expression, MergeableReduction
from morselflow.logical.delegated import DelegatedStep
from morselflow.logical.framewise import MapFrame
from morselflow.logical.join import Validation
from morselflow.logical.node import LogicalNode, brief

_POLARS_STREAMS = " (Polars 2.2 streams it, so there is no need to rewrite it for Polars)"


@dataclass(frozen=True)
class Cause:
    """One reason for a fallback. Its `str` is a clause that can follow "because"."""

    kind: ClassVar[str]

    @property
    def polars_streams(self) -> bool:
        """Whether it is a gap of morselflow's alone."""
        return False


@dataclass(frozen=True)
class ExpressionCause(Cause):
    """A cause that lies in one `part` of an expression."""

    part: Expression


class WholeColumnCall(ExpressionCause):
    """A call on a column that has no streaming node."""

    kind = "whole-column"

    @property
    def polars_streams(self) -> bool:
        return isinstance(self.part.op, Interpolate | WeightedMean | Mode | ValueCounts)

    def __str__(self) -> str:
        if self.polars_streams:
            return f"{self.part} has no streaming node here{_POLARS_STREAMS}"
        return f"{self.part} needs the whole column at once"


class WholeGroupCall(ExpressionCause):
    """An aggregate that cannot be merged from partial results."""

    kind = "whole-group"

    @property
    def polars_streams(self) -> bool:
        if not isinstance(self.part.op, MergeableReduction):
            return False
        arg, *others = self.part.args
        if isinstance(arg.op, SortBy) and isinstance(self.part.op, First):
            return len(arg.args[1].args) == 1 and all(each.elementwise for each in arg.args)
        if isinstance(arg.op, Unique) and isinstance(self.part.op, Len):
            [arg] = arg.args
        return arg.elementwise and all(each.elementwise for each in others)

    def __str__(self) -> str:
        if self.polars_streams:
            return f"{self.part} has no streaming form here{_POLARS_STREAMS}"
        return f"{self.part} needs all the rows of a group at once"


class ColumnFunctionCall(ExpressionCause):
    """A Python function that is given a whole column."""

    kind = "python-function"

    def __str__(self) -> str:
        return f"{self.part} calls a Python function that is not marked is_elementwise=True"


class DelegatedCall(ExpressionCause):
    """A call that another library evaluates, and that is not known to go row by row."""

    kind = "delegated"

    def __str__(self) -> str:
        op = self.part.op
        assert isinstance(op, Delegated)
        return f"{op.delegate} evaluates {op.name} here, which is not known to go row by row"


@dataclass(frozen=True)
class DelegatedWhole(Cause):
    """A step that another library carries out, and that is not known to go row by row."""

    kind = "delegated"
    node: DelegatedStep

    def __str__(self) -> str:
        return (
            f"{self.node.delegate} evaluates {self.node.call_name} here, which is not known to go row by row"
        )


def cause_in_column(part: Expression) -> Cause:
    """Why a call with no streaming node falls back, outside any group."""
    if isinstance(part.op, UserFunction):
        return ColumnFunctionCall(part)
    return DelegatedCall(part) if isinstance(part.op, Delegated) else WholeColumnCall(part)


@dataclass(frozen=True)
class FrameFunctionCall(Cause):
    """A Python function that is given a whole frame."""

    kind = "python-function"
    node: MapFrame

    def __str__(self) -> str:
        return f"{self.node.label} is not marked streamable=True"


class UnknownSchema(Cause):
    """A Python function that may return any columns."""

    kind = "unknown-schema"

    def __str__(self) -> str:
        return (
            "with validate_output_schema=False the columns of map_batches are unknown until it has run, "
            "and a pipe's must be known before"
        )


@dataclass(frozen=True)
class JoinValidation(Cause):
    """A join that must check that its keys are unique."""

    kind = "join-validation"
    validation: Validation

    def __str__(self) -> str:
        return f'validate="{self.validation}" checks the keys of a whole side'


class KeepLast(Cause):
    """A `unique` that keeps the last row of each key, in order."""

    kind = "keep-last"

    def __str__(self) -> str:
        return 'unique(keep="last", maintain_order=True) orders rows by where each key is last seen'


@dataclass(frozen=True)
class AsOfJoinInGroups(Cause):
    """An as-of join that also has keys that must be equal."""

    kind = "sorted-within-groups"
    by: tuple[Expression, ...]

    def __str__(self) -> str:
        return f"with by= ({', '.join(map(brief, self.by))}) the rows are sorted only within each group"


class TimeWindowsInGroups(Cause):
    """A `group_by_dynamic` that also has keys."""

    kind = "sorted-within-groups"

    def __str__(self) -> str:
        return "with group_by= the rows are sorted only within each group"


@dataclass(frozen=True)
class NoStreamingNode(Cause):
    """A logical node for which lowering has no rule."""

    kind = "no-streaming-node"
    node: LogicalNode

    def __str__(self) -> str:
        return f"{self.node.title} has no streaming node"
