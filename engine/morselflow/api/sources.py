"""The functions that start a query from files, or from other queries."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar, cast

from morselflow.api.arguments import choice
from morselflow.api.dataframe import DataFrame
from morselflow.api.lazyframe import LazyFrame, recipes_of
from morselflow.api.recipe import Recipe
from morselflow.io import paths
from morselflow.io.parquet import ParquetDataset
from morselflow.io.paths import PathArgument
from morselflow.logical import building, plan
from morselflow.logical.framewise import SideBySide
from morselflow.logical.node import LogicalNode
from morselflow.source import Source

ConcatMethod = Literal[
    "vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed", "horizontal", "horizontal_extend"
]
Frame = TypeVar("Frame", LazyFrame, DataFrame)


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


def read_parquet(
    source: PathArgument | Sequence[PathArgument], *, n_rows: int | None = None, glob: bool = True
) -> DataFrame:
    return scan_parquet(source, n_rows=n_rows, glob=glob).collect()


def concat(items: Iterable[Frame], *, how: ConcatMethod = "vertical") -> Frame:
    """Frames end to end, or side by side. LazyFrames give a LazyFrame, and DataFrames a DataFrame."""
    return cast(Frame, _combined(list(items), how, ordered=True))


def union(items: Iterable[Frame], *, how: ConcatMethod = "vertical") -> Frame:
    """As `concat`, but the rows of the inputs may be mixed, so that all inputs can run at once."""
    return cast(Frame, _combined(list(items), how, ordered=False))


def _combined(frames: list[Any], how: ConcatMethod, *, ordered: bool) -> Any:
    choice("how", how, ConcatMethod)
    if not frames:
        raise ValueError("there must be at least one frame to combine")
    if all(isinstance(frame, DataFrame) for frame in frames):
        return _combined([frame.lazy() for frame in frames], how, ordered=ordered).collect(engine="in-memory")

    def build(inputs: list[LogicalNode], line: Source | None) -> LogicalNode:
        if how.startswith("horizontal"):
            return SideBySide(tuple(inputs), null_extend=how == "horizontal_extend", source=line)
        diagonal, relaxed = how.startswith("diagonal"), how.endswith("relaxed")
        return building.union(inputs, diagonal=diagonal, relaxed=relaxed, ordered=ordered, source=line)

    return LazyFrame._of(Recipe(build, *recipes_of(frames)))
