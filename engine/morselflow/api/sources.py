"""The functions that start a query from Parquet or Arrow files."""

from typing import Any

from morselflow.api.dataframe import DataFrame
from morselflow.api.lazyframe import LazyFrame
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
