"""The methods of `LazyFrame` that send its rows somewhere, a batch at a time.

Each `sink_*` runs the query at once or, with `lazy=True`, returns a LazyFrame that does so when collected.
One that writes a file takes a `PartitionBy` in the place of its path, and then writes a folder of them.
"""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, Self

import pyarrow.parquet as pq

from morselflow import query
from morselflow.api.arguments import choice, whole_number
from morselflow.api.batches import pulled
from morselflow.api.dataframe import DataFrame
from morselflow.api.expr.values import label_of
from morselflow.api.lazyframe.base import checked
from morselflow.api.lazyframe.joins import Joins
from morselflow.api.partitioning import PartitionBy
from morselflow.api.recipe import resolve_to_sinks
from morselflow.io.encoders import CsvEncoder, CsvStyle, IpcEncoder, NdjsonEncoder
from morselflow.io.formats import COMPRESSED
from morselflow.io.paths import PathArgument, local_path
from morselflow.io.sinks import CallbackTarget, FileTarget, Target
from morselflow.logical.plan import Sink

Destination = PathArgument | PartitionBy
ParquetCompression = Literal["uncompressed", "snappy", "gzip", "brotli", "lz4", "zstd"]
IpcCompression = Literal["uncompressed", "lz4", "zstd"]

_ROW_GROUP_ROWS = 122_880
_ROW_GROUP_BYTES = 64_000_000
"""Unless `row_group_size` is given, a row group ends at whichever of the two it reaches first."""
_DICTIONARY_BYTES = 65_536
"""pyarrow builds a dictionary for every column until it passes this. For distinct values that is wasted."""


class Sinks(Joins):
    def _into_files(
        self, path: Destination, target: FileTarget, maintain_order: bool, lazy: bool, engine: query.Engine
    ) -> Self | None:
        if not isinstance(path, PartitionBy):
            return self._into(target, maintain_order, lazy, engine)
        return self._then(path._sink, target, maintain_order)._run_unless(lazy, engine)

    def _into(self, target: Target, maintain_order: bool, lazy: bool, engine: query.Engine) -> Self | None:
        sink = self._then(lambda node, line: Sink((node,), target, maintain_order, source=line))
        return sink._run_unless(lazy, engine)

    def _run_unless(self, lazy: bool, engine: query.Engine) -> Self | None:
        if not lazy:
            self.collect(engine=engine)
        elif engine != "auto":
            raise ValueError("with lazy=True, pass `engine` to the call that collects the sink")
        return self if lazy else None

    def sink_parquet(
        self,
        path: Destination,
        *,
        compression: ParquetCompression = "zstd",
        compression_level: int | None = None,
        statistics: bool = True,
        row_group_size: int | None = None,
        maintain_order: bool = True,
        mkdir: bool = False,
        lazy: bool = False,
        engine: query.Engine = "auto",
    ) -> Self | None:
        """Stream the result into a Parquet file. With `lazy`, return a query that does so when collected."""
        target = parquet_target(path, compression, compression_level, statistics, row_group_size, mkdir)
        return self._into_files(path, target, maintain_order, lazy, engine)

    def sink_ipc(
        self,
        path: Destination,
        *,
        compression: IpcCompression = "uncompressed",
        maintain_order: bool = True,
        mkdir: bool = False,
        lazy: bool = False,
        engine: query.Engine = "auto",
    ) -> Self | None:
        """Stream the result into an Arrow IPC file.

        With `lazy`, return a query that does so when collected.
        """
        codec = None if choice("compression", compression, IpcCompression) == "uncompressed" else compression
        target = FileTarget("ipc", _path_of(path), partial(IpcEncoder, codec), None, mkdir)
        return self._into_files(path, target, maintain_order, lazy, engine)

    def sink_csv(
        self,
        path: Destination,
        *,
        include_header: bool = True,
        separator: str = ",",
        line_terminator: str = "\n",
        null_value: str | None = None,
        maintain_order: bool = True,
        mkdir: bool = False,
        lazy: bool = False,
        engine: query.Engine = "auto",
    ) -> Self | None:
        """Stream the result into a CSV file. With `lazy`, return a query that does so when collected."""
        encoder = partial(CsvEncoder, CsvStyle(include_header, separator, line_terminator, null_value or ""))
        target = FileTarget("csv", _plain_text_path(path), encoder, None, mkdir)
        return self._into_files(path, target, maintain_order, lazy, engine)

    def sink_ndjson(
        self,
        path: Destination,
        *,
        maintain_order: bool = True,
        mkdir: bool = False,
        lazy: bool = False,
        engine: query.Engine = "auto",
    ) -> Self | None:
        """Stream the result into a file of JSON lines.

        With `lazy`, return a query that does so when collected.
        """
        target = FileTarget("ndjson", _plain_text_path(path), NdjsonEncoder, None, mkdir)
        return self._into_files(path, target, maintain_order, lazy, engine)

    def sink_batches(
        self,
        function: Callable[[DataFrame], bool | None],
        *,
        chunk_size: int | None = None,
        maintain_order: bool = True,
        lazy: bool = False,
        engine: query.Engine = "auto",
    ) -> Self | None:
        """Call `function` on each batch of the result. If it returns True, the query stops."""
        rows = _batch_rows("chunk_size", chunk_size)
        target = CallbackTarget(lambda table: function(DataFrame(table)), label_of(function), rows)
        return self._into(target, maintain_order, lazy, engine)

    def collect_batches(
        self, *, chunk_size: int | None = None, maintain_order: bool = True, engine: query.Engine = "auto"
    ) -> Iterator[DataFrame]:
        """The result, a batch at a time. The query waits for the reader, and stops if it goes away."""

        def start(deliver: Callable[[DataFrame], bool]) -> Callable[[threading.Event], object]:
            sink = self.sink_batches(deliver, chunk_size=chunk_size, maintain_order=maintain_order, lazy=True)
            assert sink is not None
            return query.prepare(resolve_to_sinks([sink._recipe]), checked(engine))

        return pulled(start)


def parquet_target(
    path: Destination,
    compression: ParquetCompression,
    level: int | None,
    statistics: bool,
    row_group_size: int | None,
    mkdir: bool,
) -> FileTarget:
    """The file that `sink_parquet` writes with these options."""
    is_plain = choice("compression", compression, ParquetCompression) == "uncompressed"
    encoder = partial(
        pq.ParquetWriter,
        compression="none" if is_plain else compression,
        compression_level=level,
        write_statistics=statistics,
        store_decimal_as_integer=True,
        dictionary_pagesize_limit=_DICTIONARY_BYTES,
    )
    rows = _batch_rows("row_group_size", row_group_size) or _ROW_GROUP_ROWS
    return FileTarget(
        "parquet", _path_of(path), encoder, rows, mkdir, None if row_group_size else _ROW_GROUP_BYTES
    )


def _batch_rows(name: str, given: int | None) -> int | None:
    return None if given is None else whole_number(name, given, 1)


def _path_of(path: Destination) -> Path:
    return local_path(path._base_path if isinstance(path, PartitionBy) else path)


def _plain_text_path(path: Destination) -> Path:
    if not isinstance(path, PartitionBy) and (suffix := Path(path).suffix).lower() in COMPRESSED:
        raise ValueError(f'the file would not be compressed, though its name ends in "{suffix}"')
    return _path_of(path)
