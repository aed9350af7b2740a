"""Values drawn at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morselflow.compute.jit import Words
from morselflow.compute.segments import Segments
from morselflow.exceptions import ShapeError
from morselflow.expressions.ops.sequences import SameType
from morselflow.expressions.tree import Resizing
from morselflow.types import Type


def _shuffled_rows(column: Segments, seed: int) -> Words:
    return np.lexsort((np.random.default_rng(seed).random(len(column.values)), column.groups.ids))


@dataclass(frozen=True)
class Shuffle(SameType):
    name = "shuffle"
    seed: int

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        return args[0].rearranged(_shuffled_rows(args[0], self.seed))


@dataclass(frozen=True)
class Sample(SameType, Resizing):
    """`n` values of each group, unless there is a `fraction`."""

    name = "sample"
    n: int
    fraction: float | None
    with_replacement: bool
    shuffle: bool
    seed: int

    can_fail = True

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        [column] = args
        sizes = column.sizes
        counts = (
            np.full(len(sizes), self.n) if self.fraction is None else (sizes * self.fraction).astype(np.int64)
        )
        for group in np.flatnonzero((counts > sizes) & ((sizes == 0) | (not self.with_replacement))):
            raise ShapeError(f"a sample of {counts[group]:,} cannot be drawn from {sizes[group]:,} values")
        if self.with_replacement:
            starts, ends = np.repeat(column.offsets[:-1], counts), np.repeat(column.offsets[1:], counts)
            rows = np.random.default_rng(self.seed).integers(starts, ends)
        else:
            rows = _shuffled_rows(column, self.seed)[column.places < counts[column.groups.ids]]
        return column.keep((rows if self.shuffle else np.sort(rows)).astype(np.uint32))
