"""Calls that the engine does not compute itself. Whoever builds the plan gives it a function for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing.grouping import Groups
from morselflow.compute.segments import Segments
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.tree import Elementwise, Expression, Extent, Operation, Reduction, WholeColumn
from morselflow.types import Type


@dataclass(frozen=True, kw_only=True)
class Delegated(Operation):
    """A call that `delegate`, another library, evaluates. Only `DelegatedRows` may stand within groups."""

    delegate: str
    call_name: str
    compute: Callable[[Sequence[Array]], Array] = field(repr=False)
    """It takes the arguments as columns."""
    digest: str
    """Equal for calls that compute the same thing."""

    can_fail = True

    @property
    def name(self) -> str:
        return self.call_name

    def show(self, args: Sequence[str]) -> str:
        return f"{self.delegate}:{self.name}({', '.join(args)})"


@dataclass(frozen=True, kw_only=True)
class DelegatedRows(Delegated, Elementwise):
    """One that is known to go row by row."""

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        columns = buffers.aligned(*args)
        return self.compute(columns) if len(columns[0]) else buffers.nulls(0, dtype)


@dataclass(frozen=True, kw_only=True)
class DelegatedScalar(Delegated, Reduction):
    """One that gives a single value for whole columns."""

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        assert groups.count == 1
        return self.compute(args)


@dataclass(frozen=True, kw_only=True)
class DelegatedColumn(Delegated, WholeColumn):
    """One that gives a column for whole columns."""

    keeps_length: bool

    def extent(self, args: Sequence[Expression]) -> Extent:
        return Extent.ROWS if self.keeps_length else Extent.OTHER

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        assert len(args[0].sizes) == 1
        values = self.compute([arg.values for arg in args])
        return Segments.of_sizes(values, np.array([len(values)]))


@dataclass(frozen=True, kw_only=True)
class DelegatedMapRows(DelegatedRows, UserFunction):
    """The delegate calls a function of the user's on each morsel."""

    def show(self, args: Sequence[str]) -> str:
        return f"{self.delegate}:{self.name}({', '.join([*args, self.label])})"


@dataclass(frozen=True, kw_only=True)
class DelegatedMapScalar(DelegatedScalar, UserFunction):
    """The delegate calls a function of the user's, to get a single value."""


@dataclass(frozen=True, kw_only=True)
class DelegatedMapColumn(DelegatedColumn, UserFunction):
    """The delegate calls a function of the user's on whole columns."""
