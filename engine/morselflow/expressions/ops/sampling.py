"""Values drawn at random."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.jit import Words
from morselflow.compute.random_numbers import fractions
from morselflow.compute.segments import Segments
from morselflow.exceptions import ShapeError
from morselflow.expressions.tree import Elementwise, Expression, Operation, Resizing, WholeColumn, arguments
from morselflow.traversal import fold, post_order
from morselflow.types import Type


@dataclass(frozen=True, kw_only=True)
class Drawing(Operation):
    """The engine takes equal expressions to have equal values, so chance is one of the options.

    With no `seed`, each call gets its own `entropy` when it is bound, and a new one for each run.
    """

    seed: int | None = None
    entropy: int = field(default=0, metadata={"shown": False})

    def redrawn(self) -> Self:
        return replace(self, entropy=random.getrandbits(63) if self.seed is None else self.seed)

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self.redrawn(), args, args[0].dtype)


def redrawn(expressions: Sequence[Expression]) -> Sequence[Expression]:
    """The expressions with new entropy wherever they have no seed."""

    def redraw(node: Expression, args: list[Expression]) -> Expression:
        if isinstance(node.op, Drawing):
            return Expression(node.op.redrawn(), args, node.dtype, node.source)
        return node.with_args(args)

    return fold(expressions, arguments, redraw) if has_draws(expressions) else expressions


def has_draws(expressions: Sequence[Expression]) -> bool:
    """Whether any of them draws at random."""
    by_column = [each for each in expressions if not each.elementwise]  # A draw needs the rows' places.
    return any(isinstance(node.op, Drawing) for node in post_order(by_column, arguments))


def _shuffled_rows(column: Segments, entropy: int) -> Words:
    return np.lexsort((np.random.default_rng(entropy).random(len(column.values)), column.groups.ids))


@dataclass(frozen=True)
class Shuffle(Drawing, WholeColumn):
    """The values in a random order."""

    name = "shuffle"

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        return args[0].rearranged(_shuffled_rows(args[0], self.entropy))


@dataclass(frozen=True)
class Sample(Drawing, Resizing):
    """`n` values of each group, unless there is a `fraction`."""

    name = "sample"
    n: int
    fraction: float | None
    with_replacement: bool
    shuffle: bool

    can_fail = True

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        [column] = args
        sizes = column.sizes
        counts = (
            np.full(len(sizes), self.n) if self.fraction is None else (sizes * self.fraction).astype(np.int64)
        )
        too_many = (counts > sizes) & ((sizes == 0) | (not self.with_replacement))
        if too_many.any():
            group = too_many.argmax()
            raise ShapeError(f"a sample of {counts[group]:,} cannot be drawn from {sizes[group]:,} values")
        if self.with_replacement:
            starts, ends = np.repeat(column.offsets[:-1], counts), np.repeat(column.offsets[1:], counts)
            rows = np.random.default_rng(self.entropy).integers(starts, ends)
        else:
            rows = _shuffled_rows(column, self.entropy)[column.places < counts[column.groups.ids]]
        return column.keep((rows if self.shuffle else np.sort(rows)).astype(np.uint32))


@dataclass(frozen=True)
class RandomFraction(Drawing, Elementwise):
    """A number from 0 up to 1 for each row. It is a hash of the argument, which is the row's number."""

    name = "random"

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self.redrawn(), args, types.FLOAT64)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        values = fractions(buffers.values_of(args[0]), self.entropy)
        return buffers.column_of(values, dtype, buffers.validity_of(args[0]))

    def show(self, args: Sequence[str]) -> str:
        return "random()" if self.seed is None else f"random(seed={self.seed})"
