"""The translation of sinks.

morselflow writes plain Parquet itself, as one file or as partitions.
For any other file it hands its batches to Polars' own sink, which runs on a thread beside it,
so every option has its effect and text is spelt as Polars spells it.
"""

import os
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import Full, Queue
from typing import Any

import polars as pl
import pyarrow as pa
from polars.io.plugins import register_io_source

from morselflow.api.lazyframe.sinks import parquet_target
from morselflow.interruption import LONGEST_WAIT_SECONDS, interruption_point
from morselflow.io.partitioned import PartitionedTarget
from morselflow.io.sinks import CallbackTarget, DelegatedTarget, FileTarget, Target, Writer
from planscope.adapter.asking import DELEGATE, collected
from planscope.adapter.columns import PolarsSchema, from_table, is_carried
from planscope.adapter.delegation import python_function
from planscope.adapter.expressions import DECLINED
from planscope.adapter.operands import chosen, require
from planscope.adapter.trees import variant
from planscope.capture.written import Tree, Written
from planscope.capture.written.references import target_in

MakeSink = Callable[[pl.LazyFrame], pl.LazyFrame]
"""Puts one of Polars' sinks on a frame."""

_CODECS: dict[str, Any] = {
    name: name.lower() for name in ("Uncompressed", "Snappy", "Gzip", "Brotli", "Zstd")
}
_STATISTICS = {
    **dict.fromkeys(("min_value", "max_value", "null_count"), True),
    "distinct_count": False,
    "binary_statistics_truncate_length": None,
}


def target_of(node: Written) -> tuple[Target, bool]:
    """Where a sink's rows go, and whether they must keep their order."""
    schema = node.inputs[0].schema
    kind, options = variant(node.fields["payload"])
    if kind == "Callback" and options.keys() == {"function", "maintain_order", "chunk_size"}:
        function, (_, label) = target_in(options["function"]), python_function(options["function"])
        target = CallbackTarget(
            lambda rows: function(from_table(rows, schema)._df), label, options["chunk_size"]
        )
        return target, options["maintain_order"]
    maintain_order = options.get("unified_sink_args", {}).get("maintain_order", True)
    try:
        require(kind in ("File", "Partitioned") and schema and not any(map(is_carried, schema.values())))
        return _parquet_file(**options) if kind == "File" else _partitions(schema, **options), maintain_order
    except DECLINED:
        return _written_by_polars(node, kind, options), maintain_order


def _parquet_file(*, target: Tree, file_format: Tree, unified_sink_args: Tree) -> Target:
    require(_is_replaceable(Path(target["inner"])))
    return _parquet(target, file_format, unified_sink_args)


def _partitions(
    schema: PolarsSchema,
    *,
    base_path: Tree,
    file_path_provider: None,
    partition_strategy: Tree,
    file_format: Tree,
    unified_sink_args: Tree,
    max_rows_per_file: int,
    approximate_bytes_per_file: int,
) -> Target:
    """Polars measures rows in its own way, so a size that the user chose is left to it."""
    require(file_path_provider is None and max_rows_per_file > 0 and approximate_bytes_per_file >= 2**32 - 1)
    strategy, keyed = variant(partition_strategy)
    require(strategy == "FileSize" or keyed.keys() == {"keys", "include_keys", "keys_pre_grouped"})
    keys = tuple(key["Column"] for key in keyed["keys"]) if keyed else ()
    for name in keys:
        is_spelt_alike = schema[name].is_integer() or schema[name] in (pl.String, pl.Boolean, pl.Date)
        require(is_spelt_alike and name.isidentifier() and keys.count(name) == 1)
    include_keys = keyed["include_keys"] if keyed else True
    require(include_keys or len(keys) < len(schema))
    files = _parquet(base_path, file_format, unified_sink_args)
    # Polars may cut a partition into more files. Those of an earlier run would stay, and repeat rows.
    require(not any(files.path.rglob("00000001.parquet")))
    return PartitionedTarget(files, keys, include_keys, max_rows_per_file, approximate_bytes_per_file)


def _parquet(target: Tree, file_format: Tree, unified_sink_args: Tree) -> FileTarget:
    format, options = variant(file_format)
    require(format == "Parquet" and options["statistics"] == _STATISTICS)
    understood = ("compression", "statistics", "row_group_size", "mkdir", "maintain_order", "cloud_options")
    others = (each for name, each in (options | unified_sink_args).items() if name not in understood)
    require(all(each in (None, "None") for each in others))
    codec, level = variant(options["compression"])
    return parquet_target(
        target["inner"],
        chosen(codec, _CODECS),
        level,
        True,
        options["row_group_size"],
        unified_sink_args["mkdir"],
    )


def _is_replaceable(path: Path) -> bool:
    return path.is_file() or not path.exists()


def _written_by_polars(node: Written, kind: str, options: Tree) -> Target:
    format = variant(options["file_format"])[0].lower() if "file_format" in options else kind.lower()
    place = options.get("target") or options.get("base_path") or {}
    path = Path(place["inner"]) if "inner" in place else None
    is_one_file = kind == "File" and options["unified_sink_args"]["sinked_paths_callback"] is None

    def open(_: object) -> Writer:
        if not (is_one_file and path and path.is_file()):
            return PolarsWriter(node.on, node.inputs[0].schema)
        real = Path(os.path.realpath(path))
        draft = real.with_name(f".{secrets.token_hex(8)}.{path.name}")
        payload = {kind: {**options, "target": {"inner": str(draft)}}}
        return _ReplacingWriter(
            lambda rows: node.on(rows, payload=payload), node.inputs[0].schema, draft, real
        )

    return DelegatedTarget(DELEGATE, format, path.name if path else format, open)


class _Abandoned(Exception):
    """Ends Polars' sink without letting it finish its file."""


class PolarsWriter(Writer):
    """Feeds one of Polars' sinks. That starts with the first batch, so an earlier error leaves no file."""

    def __init__(self, make_sink: MakeSink, schema: PolarsSchema) -> None:
        super().__init__(batch_rows=None)
        self._schema = schema
        self._sink = make_sink(register_io_source(self._source, schema=dict(schema)))
        self._batches: Queue[pl.DataFrame | _Abandoned | None] = Queue(maxsize=1)
        self._outcome: Future[object] = Future()
        self._thread = threading.Thread(target=self._run, name="planscope-polars-sink", daemon=True)

    def _source(self, columns: list[str] | None, *_: object) -> Iterator[pl.DataFrame]:
        while (batch := self._batches.get()) is not None:
            if isinstance(batch, _Abandoned):
                raise batch
            yield batch if columns is None else batch[columns]

    def _run(self) -> None:
        try:
            self._outcome.set_result(collected(self._sink))
        except BaseException as error:  # Polars' panics are not Exceptions.
            self._outcome.set_exception(error)

    def _hand_over(self, batch: pl.DataFrame | None) -> None:
        if self._thread.ident is None:
            self._thread.start()
        while not self._outcome.done():
            interruption_point()
            with suppress(Full):
                return self._batches.put(batch, timeout=LONGEST_WAIT_SECONDS)
        self._outcome.result()
        return None

    def _put(self, batch: pa.Table) -> None:
        self._hand_over(from_table(batch, self._schema))

    def finish(self) -> None:
        """Wait until Polars has written everything."""
        super().finish()
        self._hand_over(None)
        self._outcome.result()

    def abandon(self) -> None:
        """Stop Polars' sink, if it is still running."""
        super().abandon()
        with self._batches.mutex:
            self._batches.queue.clear()
        self._batches.put(_Abandoned("the query has failed"))
        if self._thread.ident is not None:
            self._thread.join()


class _ReplacingWriter(PolarsWriter):
    """Writes beside a file that is there, and renames at the end: the query may still be reading it."""

    def __init__(self, make_sink: MakeSink, schema: PolarsSchema, draft: Path, path: Path) -> None:
        super().__init__(make_sink, schema)
        self._draft, self._path = draft, path

    def commit(self) -> None:
        shutil.copymode(self._path, self._draft)
        self._draft.replace(self._path)

    def abandon(self) -> None:
        super().abandon()
        self._draft.unlink(missing_ok=True)
