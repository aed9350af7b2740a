"""The functions that start a query from Parquet or Arrow files, or from other queries."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar, cast

from morselflow.api.arguments import choice
from morselflow.api.dataframe import DataFrame
from morselflow.api.lazyframe import LazyFrame, recipes_of
from morselflow.api.recipe import Recipe
from morselflow.api.scanning import (
    Columns,
    ExtraColumns,
    MissingColumns,
    Sources,
    Types,
    arrow_types,
    collected,
    column_rules,
    scanned,
)
from morselflow.io.dataset import ScanOptions
from morselflow.io.ipc import IpcDataset
from morselflow.io.parquet import ParquetDataset
from morselflow.logical import building
from morselflow.logical.framewise import SideBySide
from morselflow.logical.node import LogicalNode
from morselflow.source import Source

ConcatMethod = Literal[
    "vertical", "vertical_relaxed", "diagonal", "diagonal_relaxed", "horizontal", "horizontal_extend"
]
Frame = TypeVar("Frame", LazyFrame, DataFrame)


def scan_parquet(
    source: Sources,
    *,
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    use_statistics: bool = True,
    hive_partitioning: bool | None = None,
    glob: bool = True,
    schema: Types | None = None,
    hive_schema: Types | None = None,
    try_parse_hive_dates: bool = True,
    include_file_paths: str | None = None,
    missing_columns: MissingColumns = "raise",
    extra_columns: ExtraColumns = "raise",
) -> LazyFrame:
    """Read a Parquet file, a folder of them, those that match a glob, or a list of any of these."""
    options = ScanOptions(
        use_statistics=use_statistics,
        hive_partitioning=hive_partitioning,
        hive_schema=arrow_types(hive_schema),
        try_parse_hive_dates=try_parse_hive_dates,
        include_file_paths=include_file_paths,
        **column_rules(schema, missing_columns, extra_columns),
    )
    return scanned(source, ParquetDataset, options, glob, n_rows, row_index_name, row_index_offset)


def read_parquet(source: Sources, *, columns: Columns = None, **options: Any) -> DataFrame:
    """`scan_parquet` with the same options, collected."""
    return collected(scan_parquet(source, **options), columns, options)


def scan_ipc(
    source: Sources,
    *,
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    glob: bool = True,
    hive_partitioning: bool | None = None,
    hive_schema: Types | None = None,
    try_parse_hive_dates: bool = True,
    include_file_paths: str | None = None,
) -> LazyFrame:
    """Read Arrow IPC (Feather) files, in the file or the streaming variant."""
    options = ScanOptions(
        hive_partitioning=hive_partitioning,
        hive_schema=arrow_types(hive_schema),
        try_parse_hive_dates=try_parse_hive_dates,
        include_file_paths=include_file_paths,
    )
    return scanned(source, IpcDataset, options, glob, n_rows, row_index_name, row_index_offset)


def read_ipc(source: Sources, *, columns: Columns = None, **options: Any) -> DataFrame:
    """`scan_ipc` with the same options, collected."""
    return collected(scan_ipc(source, **options), columns, options)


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
