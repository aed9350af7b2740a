"""Reductions that stream by keeping moments: variance, covariance and correlation.

A state is a count, the means, and sums of products of distances from the means. Unlike plain sums of
squares, these lose no precision when the values are large and close together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import ClassVar

import numpy as np

from morselflow import types
from morselflow.compute import accumulators, buffers
from morselflow.compute.buffers import Array
from morselflow.compute.grouping import Groups
from morselflow.compute.jit import Floats
from morselflow.expressions.ops.cast import converted
from morselflow.expressions.ops.reductions import from_floats
from morselflow.expressions.tree import Expression, MergeableReduction
from morselflow.types import Type


@dataclass(frozen=True)
class Moments(MergeableReduction):
    arity: ClassVar[int] = 1
    ddof: int = 1

    def bind(self, args: Sequence[Expression]) -> Expression:
        for arg in args:
            self.require(arg, types.is_numeric, types.BOOLEAN.equals, types.NULL.equals)
        dtype = types.FLOAT32 if all(arg.dtype == types.FLOAT32 for arg in args) else types.FLOAT64
        return Expression(self, [converted(arg, types.FLOAT64) for arg in args], dtype)

    def partial(self, groups: Groups, args: Sequence[Array]) -> list[Array]:
        rows = buffers.rows_where(buffers.valid_flags(*args))
        values = [buffers.values_of(arg)[rows] for arg in args]
        return self._pooled(groups.keep(rows), np.ones(len(rows)), values, [np.zeros(len(rows))] * 3)

    def merge(self, groups: Groups, states: Sequence[Array]) -> list[Array]:
        counts, *rest = map(buffers.values_of, states)
        return self._pooled(groups, counts, rest[: self.arity], rest[self.arity :])

    def _pooled(
        self, groups: Groups, counts: Floats, means: list[Floats], products: list[Floats]
    ) -> list[Array]:
        with np.errstate(all="ignore"):
            count = accumulators.float_sums(groups, counts)
            pooled = [accumulators.float_sums(groups, counts * own) / np.maximum(count, 1) for own in means]
            distances = [
                np.where(counts > 0, own - mean[groups.ids], 0)
                for own, mean in zip(means, pooled, strict=True)
            ]
            pairs = zip(combinations_with_replacement(distances, 2), products, strict=False)
            sums = [accumulators.float_sums(groups, within + counts * a * b) for (a, b), within in pairs]
        return [buffers.column_of(state, types.FLOAT64) for state in (count, *pooled, *sums)]

    def finish(self, states: Sequence[Array], dtype: Type) -> Array:
        count, *rest = map(buffers.values_of, states)
        freedom = count.astype(np.int64) - self.ddof
        with np.errstate(all="ignore"):
            return from_floats(
                self.statistic([each / freedom for each in rest[self.arity :]]), freedom, dtype
            )

    def statistic(self, covariances: list[Floats]) -> Floats:
        """From xx alone, or from xx, xy and yy."""
        raise NotImplementedError


@dataclass(frozen=True)
class Variance(Moments):
    name = "var"

    def statistic(self, covariances: list[Floats]) -> Floats:
        return covariances[0]


@dataclass(frozen=True)
class StandardDeviation(Moments):
    name = "std"

    def statistic(self, covariances: list[Floats]) -> Floats:
        return np.sqrt(covariances[0])


@dataclass(frozen=True)
class Covariance(Moments):
    name = "cov"
    arity = 2

    def statistic(self, covariances: list[Floats]) -> Floats:
        return covariances[1]


@dataclass(frozen=True)
class Correlation(Covariance):
    name = "corr"
    ddof: int = 0

    def statistic(self, covariances: list[Floats]) -> Floats:
        xx, xy, yy = covariances
        return xy / np.sqrt(xx * yy)
