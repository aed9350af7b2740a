"""Reading back what a sink wrote, in batches that are small enough not to add to the job's peak memory.

An engine's own streaming scan would read far ahead. So Parquet and IPC are read a slice at a time, and text
is cut into blocks of whole rows here.
"""

from __future__ import annotations

import gzip
import io
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .sums import BATCH_BYTES, Digester, rows_to_a_batch
from .vectors import Vectors

_FIRST_ROWS = 256
_BLOCK_BYTES = BATCH_BYTES // 4
_FOLDER = "(folder)"


class Sink(NamedTuple):
    """Where a sink writes, and how."""

    format: str
    path: str
    schema: Callable[[], Mapping[str, Any]]
    """Gives the types of the rows, which a text file does not hold."""
    options: Mapping[str, Any]
    """The arguments of `sink_csv` or `sink_ndjson`."""


def digest_of_files(engine: Any, vectors: Vectors, sink: Sink, files: Sequence[Path]) -> dict[str, Any]:
    """Of the files together. If the sink's path is a folder, each row also has its subfolder."""
    digester, base = Digester(vectors), Path(sink.path).expanduser()
    for file in files:
        for batch in _batches(engine, vectors, sink, file):
            if file != base:
                folder = engine.lit(file.parent.relative_to(base).as_posix()).alias(_FOLDER)
                batch = vectors.collect(batch.lazy().with_columns(folder))
            digester.add(batch)
    return digester.fields()


def _batches(engine: Any, vectors: Vectors, sink: Sink, file: Path) -> Iterator[Any]:
    if sink.format in ("csv", "ndjson"):
        scans = _csv_scans if sink.format == "csv" else _ndjson_scans
        yield from map(vectors.collect, scans(engine, sink, file))
        return
    scan = getattr(engine, f"scan_{sink.format}")(file, glob=False, hive_partitioning=False)
    offset, length = 0, _FIRST_ROWS
    while True:
        batch = vectors.collect(scan.slice(offset, length))
        yield batch
        if len(batch) < length:
            return
        offset, length = offset + length, rows_to_a_batch(length, vectors.size(batch))


def _csv_scans(engine: Any, sink: Sink, file: Path) -> Iterator[Any]:
    """Only floats are parsed. All else is compared as the text that it is."""
    option = sink.options.get
    line_end = option("line_terminator", "\n")[-1:]
    quote = None if option("quote_style") == "never" else option("quote_char", '"')
    types = {name: kind if _is_float(engine, kind) else engine.String for name, kind in sink.schema().items()}
    with _opened(sink, file) as stream:
        header = b""
        if option("include_header", True):
            header = _rest_of_row(stream, b"", line_end, quote)
            reading = {"infer_schema": False, "schema_overrides": types}
        else:
            reading = {"schema": types}
        blocks = _blocks(stream, line_end, quote)
        for block in itertools.chain([next(blocks, b"")], blocks):
            if header or block:
                yield engine.scan_csv(
                    io.BytesIO(header + block),
                    has_header=bool(header),
                    separator=option("separator", ","),
                    quote_char=quote,
                    eol_char=line_end,
                    null_values=option("null_value") or None,
                    decimal_comma=option("decimal_comma", False),
                    **reading,
                )


def _ndjson_scans(engine: Any, sink: Sink, file: Path) -> Iterator[Any]:
    types = {name: _as_in_json(engine, kind) for name, kind in sink.schema().items()}
    with _opened(sink, file) as stream:
        for block in _blocks(stream, "\n", None):
            yield engine.scan_ndjson(io.BytesIO(block), schema=types)


def _as_in_json(engine: Any, dtype: Any) -> Any:
    """JSON has times and decimals as text."""
    if dtype == engine.List:
        return engine.List(_as_in_json(engine, dtype.inner))
    if hasattr(dtype, "fields"):
        return engine.Struct({field.name: _as_in_json(engine, field.dtype) for field in dtype.fields})
    return engine.String if dtype.is_temporal() or dtype == engine.Decimal else dtype


def _is_float(engine: Any, dtype: Any) -> bool:
    return dtype in (engine.Float32, engine.Float64)


def _opened(sink: Sink, file: Path) -> Any:
    compression = sink.options.get("compression", "uncompressed")
    if compression not in ("uncompressed", "gzip"):
        raise ValueError(f"text that is compressed with {compression} cannot be read back in pieces")
    return gzip.open(file) if compression == "gzip" else file.open("rb")


def _blocks(stream: Any, line_end: str, quote: str | None) -> Iterator[bytes]:
    while block := stream.read(_BLOCK_BYTES):
        yield _rest_of_row(stream, block, line_end, quote)


def _rest_of_row(stream: Any, start: bytes, line_end: str, quote: str | None) -> bytes:
    """`start` and what follows it, up to the next line end that is outside quotes."""
    row, marks = bytearray(start), (line_end.encode(), quote.encode() if quote else None)
    is_quoted = marks[1] is not None and start.count(marks[1]) % 2 == 1
    while byte := stream.read(1):
        row += byte
        is_quoted ^= byte == marks[1]
        if byte == marks[0] and not is_quoted:
            break
    return bytes(row)
