"""The properties that Polars' observer reports of a node, in its physical plan or its logical one."""

from typing import Any

from pydantic import BaseModel, Field


class SortColumn(BaseModel):
    """One key of a sort."""

    expr: str
    descending: bool
    nulls_last: bool


class Properties(BaseModel):
    """Under Polars' own names. Each type of node has a few of them. Expressions are text."""

    type: str = ""

    # Sources and sinks.
    scan_type: str | None = None
    first_source: str | None = None
    num_sources: int = 1
    file_columns: list[str] | None = None
    projected_file_columns: list[str] | None = None
    hive_columns: list[str] | None = None
    include_file_paths: str | None = None
    row_index_name: str | None = None
    pre_slice: tuple[int, int] | None = None
    schema_names: list[str] | None = None
    projection: list[str] | None = None
    n_rows: int | None = None
    target: str | None = None
    base_path: str | None = None
    file_format: str | None = None

    # Filters and projections.
    predicate: str | list[str] | dict[str, Any] | None = None
    columns: list[str] = Field(default_factory=list)
    selectors: list[str] = Field(default_factory=list)
    exprs: list[str] = Field(default_factory=list)
    name: str | None = None
    function: str | None = None
    format_str: str | None = None

    # Groups and windows.
    key: str | None = None
    keys: list[str] = Field(default_factory=list)
    key_per_input: list[list[str]] = Field(default_factory=list)
    group_by: list[str] = Field(default_factory=list)
    partition_by: list[str] = Field(default_factory=list)
    aggs: list[str] = Field(default_factory=list)
    aggs_per_input: list[list[str]] = Field(default_factory=list)
    fused_agg_inputs_per_input: list[list[str]] = Field(default_factory=list)
    index_column: str | None = None
    every: str | None = None
    period: str | None = None
    closed_window: str | None = None
    label: str | None = None
    start_by: str | None = None
    include_boundaries: bool | None = None
    subset: list[str] | None = None
    maintain_order: bool | str | None = None

    # Joins.
    how: str | None = None
    left_on: list[str] | str = Field(default_factory=list)
    right_on: list[str] | str = Field(default_factory=list)
    left_by: list[str] | None = None
    right_by: list[str] | None = None
    fused_predicate: list[str] | None = None
    validation: str | None = None
    coalesce: str | None = None
    suffix: str | None = None
    nulls_equal: bool = False
    strategy: str | None = None
    tolerance: Any = None
    allow_eq: bool = True

    # Sorts and slices.
    sort_columns: list[SortColumn] = Field(default_factory=list)
    by_exprs: list[str] = Field(default_factory=list)
    reverse: list[bool] | bool = Field(default_factory=list)
    nulls_last: list[bool] = Field(default_factory=list)
    slice: list[Any] | None = None
    offset: int | str | None = None
    length: int | None = None

    def column_names(self) -> list[str]:
        """Those that it gives by themselves, and not inside an expression."""
        lists = (
            *(self.file_columns, self.projected_file_columns, self.hive_columns, self.schema_names),
            *(self.columns, self.partition_by, self.subset, self.left_by, self.right_by),
        )
        single = (self.include_file_paths, self.row_index_name, self.key, self.index_column)
        names = [name for names in lists for name in names or ()]
        return names + [name for name in single if name is not None]
