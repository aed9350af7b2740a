"""`concat` and `union`: one frame from several."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar, cast

from morselflow.api.arguments import choice
from morselflow.api.dataframe import DataFrame
from morselflow.api.lazyframe import LazyFrame, recipes_of
from morselflow.api.recipe import Recipe
from morselflow.logical import building
from morselflow.logical.framewise import SideBySide
from morselflow.logical.node import LogicalNode
from morselflow.source import Source

ConcatMethod = Literal[
    "vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed", "horizontal", "horizontal_extend"
]
Frame = TypeVar("Frame", LazyFrame, DataFrame)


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
