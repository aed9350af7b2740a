"""What a node found out or decided as it ran, for a program to read. Its `facts` say the same to people."""

from typing import Any, Literal

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer

from planscope.recording.operators import Side
from planscope.recording.part import Part


class Share(Part):
    """How many of a scan's files or pieces it read and skipped. The rest were never reached."""

    read: int | None = None
    skipped: int | None = None
    total: int | None = None


class Quantities(Part):
    """A node has only those that apply to it, and that its engine reports."""

    build_side: Side | None = None
    build_side_reason: str | None = None
    """Why that side was chosen, in the engine's words, for people."""
    rows_sampled: tuple[int, int] | None = None
    """From a join's left input and its right, in order to choose the build side."""
    rows_built_on: int | None = None
    bytes_built_on: int | None = None
    estimated_keys: int | None = None
    groups: int | None = None
    estimated_groups: int | None = None
    estimated_table_bytes: int | None = None
    partitions: int | None = None
    partitions_in_memory: int | None = None
    sorted_runs: int | None = None
    bytes_granted: int | None = None
    bytes_wanted: int | None = None
    bytes_buffered: int | None = None
    bytes_read: int | None = None
    bytes_written: int | None = None
    memory_growth_bytes: int | None = None
    """How much the process grew while the node gathered rows or changed its state.

    In a run that was cut short, only the suspects have it, and it is their estimated share.
    """
    working_bytes: int | None = None
    """The part of its peak that is working memory, which is inferred from the process's growth."""
    row_bytes: int | None = None
    """An estimate of the width of the rows that it sends. Only a run that was cut short has it."""
    unmeasured_columns: int | None = None
    """How many of their columns may be far wider than `row_bytes` takes them to be."""
    most_groups: int | None = None
    """A bound on its groups, from the ranges of its keys."""
    file_bytes: int | None = None
    """The size of a scan's files, if they are all like the first."""
    file_rows: int | None = None
    """Their rows, by the same estimate."""
    largest_piece_rows: int | None = None
    """Of the first file's largest row group."""
    largest_piece_bytes: int | None = None
    """An estimate of the columns that it reads of that row group, once they are decoded."""
    largest_morsel_rows: int | None = None
    """Of the morsels that it received."""
    files: Share | None = None
    pieces: Share | None = None
    piece_name: Literal["row groups", "record batches", "blocks"] | None = None
    rows_dropped_by_join_filters: int | None = None
    values_made_null: int | None = None
    lines_made_null: int | None = None
    bad_rows_dropped: int | None = None
    blank_lines_skipped: int | None = None
    rows_truncated: int | None = None
    result_rows: list[int] | None = None
    """The height of each result, for a node that runs whole queries."""
    runs_as_in_memory_map: bool | None = None
    """Whether Polars ran it as an in-memory map, though its plan calls it something else."""
    inferred: list[str] = Field(default_factory=list)
    """The names of those that the engine did not report."""

    @model_serializer(mode="wrap", when_used="json")
    def _only_those_that_it_has(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = {name for name in Quantities.model_fields if getattr(self, name) in (None, [])}
        return {name: value for name, value in serialize(self).items() if name not in unset}
