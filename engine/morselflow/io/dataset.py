"""Files of one format, seen as one table."""

from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

import pyarrow as pa

from morselflow import types
from morselflow.compute.frame import Frame
from morselflow.exceptions import ComputeError, DuplicateError, SchemaError
from morselflow.io import hive
from morselflow.io.formats import uncompressed
from morselflow.io.notes import Notes
from morselflow.io.paths import Listing
from morselflow.io.reading import GroupName, OpenFile
from morselflow.types import Schema
from plantext import listing

_MOST_FOOTERS = 256


@dataclass(frozen=True, kw_only=True)
class ScanOptions:
    """The options that do not depend on the format. They have the names and meanings of Polars'."""

    schema: Schema | None = None
    hive_partitioning: bool | None = None
    hive_schema: Schema = field(default_factory=dict)
    try_parse_hive_dates: bool = True
    include_file_paths: str | None = None
    missing_columns: Literal["insert", "raise"] = "raise"
    extra_columns: Literal["ignore", "raise"] = "raise"
    use_statistics: bool = True
    as_table: bool = False
    """Read for SQL or the page: choose the types that lose nothing, where Polars would choose others."""


class Dataset(ABC):
    """Two datasets over the same files, with the same options, are equal."""

    format: str
    group_name: ClassVar[GroupName]
    delegate: ClassVar[str | None] = None
    """The library that reads the files, if the engine does not."""

    def __init__(self, found: Listing, options: ScanOptions) -> None:
        self.files, self.options, self._found = found.files, options, found
        stored = self._stored_schema()
        self.per_file = self._columns_from_paths(stored)
        """The columns that have one value in each file, with a row for each file."""
        self.schema: Schema = {**stored, **{name: each.type for name, each in self.per_file.columns.items()}}
        # A column of categories does not show its type.
        given = {**stored, **options.hive_schema}.items()
        self.schema |= {
            name: dtype for name, dtype in given if dtype == types.CATEGORICAL or types.is_enum(dtype)
        }

    @abstractmethod
    def _stored_schema(self) -> Schema:
        """The columns that are in the files themselves."""

    @abstractmethod
    def open(self, index: int) -> OpenFile: ...

    def _columns_from_paths(self, stored: Schema) -> Frame:
        options, paths = self.options, [file.path for file in self.files]
        columns = {}
        if options.hive_partitioning or (options.hive_partitioning is None and self._found.folder):
            below = None if options.hive_partitioning else self._found.folder
            known = {**stored, **options.hive_schema}
            columns = hive.columns(paths, below, known, options.try_parse_hive_dates, options.as_table)
        for name in options.hive_schema.keys() - columns.keys():
            raise SchemaError(f'hive_schema names "{name}", but the files are not partitioned by it')
        if (own := options.include_file_paths) is not None:
            if own in stored or own in columns:
                raise DuplicateError(f'include_file_paths names "{own}", which is already a column')
            columns[own] = pa.array(map(str, paths), types.STRING)
        return Frame(columns, len(paths))

    def require_fit(self, opened: OpenFile) -> None:
        """A file's columns may come in any order, but must otherwise be the dataset's."""
        for name in {**self.schema, **opened.schema}:
            wanted, found = self.schema.get(name), opened.schema.get(name)
            if wanted == found or name in self.per_file.columns or (wanted and found == types.NULL):
                continue
            if found is None:
                allowed, remedy = self.options.missing_columns == "insert", '. Pass missing_columns="insert"'
            elif wanted is None:
                allowed, remedy = self.options.extra_columns == "ignore", '. Pass extra_columns="ignore"'
            else:
                allowed, remedy = False, ""
            if not allowed:
                one, two = ("missing" if each is None else types.type_name(each) for each in (wanted, found))
                first = self.files[0] if self.options.schema is None else "the schema"
                raise SchemaError(
                    "the files of one scan must have the same columns, "
                    f'but "{name}" is {one} in {first} and {two} in {opened.file}{remedy}'
                )

    @cached_property
    def counts(self) -> list[tuple[int, int]] | None:
        """Each file's rows and row groups, if the files state them and are few enough to ask."""
        if len(self.files) > _MOST_FOOTERS:
            return None
        counts = []
        for index in range(len(self.files)):
            try:
                with closing(self.open(index)) as opened:
                    if opened.rows is None or opened.groups is None:
                        return None
                    counts.append((opened.rows, opened.groups))
            except ComputeError:
                return None  # A damaged file is an error only for a query that needs it.
        return counts

    @property
    def rows(self) -> int | None:
        return None if self.counts is None else sum(rows for rows, _ in self.counts)

    @property
    def groups(self) -> int | None:
        return None if self.counts is None else sum(groups for _, groups in self.counts)

    def estimated_rows(self) -> int:
        """Exact where `rows` is known, and otherwise in proportion to the files' sizes."""
        if self.rows is not None:
            return self.rows
        return round(self._rows_per_byte() * sum(file.size for file in self.files))

    def _rows_per_byte(self) -> float:
        with closing(self.open(0)) as first:
            return (first.rows or 0) / max(self.files[0].size, 1)

    def detected(self) -> list[str]:
        """What was found out about the files, and not said by an option."""
        keys = [name for name in self.per_file.columns if name != self.options.include_file_paths]
        left_out = [path.name for path in self._found.left_out]
        return [
            *([f"hive partitions: {listing(keys)}"] if keys else []),
            *([f"left out: {listing(left_out, 3)}"] if left_out else []),
        ]

    def warn_of_files_left_out(self, notes: Notes) -> None:
        if left_out := [f'"{path}"' for path in self._found.left_out]:
            notes.warn(
                "left out",
                f"the scan leaves out {listing(left_out, 3)}, which may hold rows. It reads the files that "
                f"are named as {self.format} and are not in a tool's working folder. To choose the files "
                "yourself, pass a glob or a list",
            )

    def doubts(self) -> dict[str, str]:
        """For each column that is text but looks like something else, a sentence that says why."""
        return {}

    @property
    def name(self) -> str:
        """What a person would call the table."""
        first = self.files[0].path
        if self._found.folder is not None:
            return self._found.folder.absolute().name
        return uncompressed(first).stem if len(self.files) == 1 else first.absolute().parent.name

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other._found, other.options) == (self._found, self.options)

    def __hash__(self) -> int:
        return hash((self.files[0].path, len(self.files)))
