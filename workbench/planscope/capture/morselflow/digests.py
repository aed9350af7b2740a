"""The digests of a morselflow query's results, and of the files that it wrote."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import pyarrow as pa

import morselflow
from morselflow.api.datatypes import public_schema
from morselflow.io.partitioned import PartitionedTarget
from morselflow.io.sinks import FileTarget
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Sink
from morselflow.types import Schema
from planscope.capture.morselflow.arrow_vectors import ArrowVectors
from planscope.capture.tap.digests import files
from planscope.capture.tap.digests.outcomes import Digest, attempted
from planscope.capture.tap.digests.sums import Digester


def digests_of(sinks: Sequence[LogicalNode], tables: Sequence[pa.Table]) -> list[Digest]:
    """Of a query that has just run, and gave a table for each sink."""
    return [_digest_of(sink, table) for sink, table in zip(sinks, tables, strict=True)]


def _digest_of(sink: LogicalNode, table: pa.Table) -> Digest:
    assert isinstance(sink, Sink)
    target = sink.target
    if target is None:
        return attempted(partial(digest_of_rows, table))
    if isinstance(target, PartitionedTarget):
        return _digest_of_files(target.files, target.file_schema(sink.schema), target.written)
    if isinstance(target, FileTarget):
        return _digest_of_files(target, sink.schema, [target.path])
    return {"problem": "its batches went to a function, and are gone"}


def _digest_of_files(target: FileTarget, schema: Schema, paths: Sequence[Path]) -> Digest:
    options = asdict(target.encoder.args[0]) if target.format == "csv" else {}  # type: ignore[attr-defined]
    written = files.Sink(target.format, str(target.path), partial(public_schema, schema), options)
    read_back = partial(files.digest_of_files, morselflow, ArrowVectors(), written, paths)
    return attempted(read_back, written.path)


def digest_of_rows(table: pa.Table) -> Digest:
    """The digest of a result that is in memory."""
    digester = Digester(ArrowVectors())
    digester.add(morselflow.DataFrame(table))
    return digester.fields()
