"""The functions that start a query from files, or from other queries."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal

from morselflow.api.arguments import choice
from morselflow.api.lazyframe import LazyFrame, recipes_of
from morselflow.api.recipe import Recipe
from morselflow.io import paths
from morselflow.io.parquet import ParquetDataset
from morselflow.io.paths import PathArgument
from morselflow.logical import building, plan
from morselflow.logical.node import LogicalNode
from morselflow.source import Source

ConcatMethod = Literal["vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed"]


def scan_parquet(
    source: PathArgument | Sequence[PathArgument], *, n_rows: int | None = None, glob: bool = True
) -> LazyFrame:
    """Read a Parquet file, a folder of them, those that match a glob, or a list of any of these."""
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)

    def build(_: list[LogicalNode], line: Source | None) -> LogicalNode:
        dataset = ParquetDataset(paths.expand(sources, patterns=glob))
        return plan.Scan((), dataset, tuple(dataset.schema), source=line)

    frame = LazyFrame._of(Recipe(build))
    return frame if n_rows is None else frame.head(n_rows)


def concat(items: Iterable[LazyFrame], *, how: ConcatMethod = "vertical") -> LazyFrame:
    choice("how", how, ConcatMethod)
    recipes = recipes_of(items)
    if not recipes:
        raise ValueError("concat needs at least one frame")

    def build(inputs: list[LogicalNode], line: Source | None) -> LogicalNode:
        return building.union(
            inputs, diagonal=how.startswith("diagonal"), relaxed=how.endswith("relaxed"), source=line
        )

    return LazyFrame._of(Recipe(build, *recipes))
