"""Tables as Arrow IPC, as CSV and as lines of JSON, written as Polars writes them."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting
from morselflow.compute.buffers import Array
from morselflow.compute.json_text.encoding import as_json, joined, with_infinity
from morselflow.compute.time import time_text
from morselflow.exceptions import ComputeError
from morselflow.io.text.records import require_marks

_FRACTIONS = {"ms": "%.3f", "us": "%.6f", "ns": "%.9f"}


class IpcEncoder:
    """Categorical columns are written as text.

    A file's dictionary would have to be known at its start, or grow by deltas, which Polars cannot read.
    """

    def __init__(self, codec: str | None, file: pa.NativeFile, schema: pa.Schema) -> None:
        self._schema = pa.schema(
            field.with_type(types.STRING) if field.type == types.CATEGORICAL else field for field in schema
        )
        options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
        self._writer = pa.ipc.new_file(file, self._schema, options=options)

    def write_table(self, table: pa.Table) -> None:
        self._writer.write_table(table.cast(self._schema))

    def close(self) -> None:
        self._writer.close()


@dataclass(frozen=True)
class CsvStyle:
    include_header: bool
    separator: str
    line_terminator: str
    null_value: str

    def __post_init__(self) -> None:
        require_marks(self.separator, '"')


class CsvEncoder:
    """pyarrow's own writer quotes all text and writes 1.0 as 1, which then reads back as an integer."""

    def __init__(self, style: CsvStyle, file: pa.NativeFile, schema: pa.Schema) -> None:
        self._style, self._file = style, file
        self._needs_quotes = f'^$|["\r\n{re.escape(style.separator)}]'
        for name, dtype in types.schema_of(schema).items():
            if not (dtype == types.TIME or casting.can_cast(types.enums_as_text(dtype), types.STRING)):
                raise ComputeError(f'CSV cannot hold "{name}", which is {types.type_name(dtype)}')
        if style.include_header and schema.names:
            self._write_lines([pa.array([name], types.STRING) for name in schema.names])

    def write_table(self, table: pa.Table) -> None:
        for batch in table.to_batches() if table.num_columns else ():
            self._write_lines([with_infinity(_as_text, buffers.plain(column)) for column in batch.columns])

    def _write_lines(self, columns: list[Array]) -> None:
        def field(values: Array) -> Array:
            needs_quotes = pc.match_substring_regex(values, self._needs_quotes)
            if needs_quotes.true_count:
                values = pc.if_else(
                    needs_quotes, joined('"', pc.replace_substring(values, '"', '""'), '"'), values
                )
            return values.fill_null(self._style.null_value)

        rows = pc.binary_join_element_wise(
            *map(field, columns), pa.scalar(self._style.separator, types.STRING)
        )
        _write(self._file, joined(rows, self._style.line_terminator))

    def close(self) -> None:
        pass


def _as_text(column: Array) -> Array:
    if column.type == types.TIME:
        return time_text.formatted(column, "%T%.9f")
    if types.is_datetime(column.type):
        offset = "%z" if column.type.tz else ""
        return time_text.formatted(column, f"%FT%T{_FRACTIONS[column.type.unit]}{offset}")
    return casting.cast(column, types.STRING)


class NdjsonEncoder:
    def __init__(self, file: pa.NativeFile, schema: pa.Schema) -> None:
        self._file = file

    def write_table(self, table: pa.Table) -> None:
        for batch in table.to_batches():
            _write(self._file, joined(as_json(batch.to_struct_array()), "\n"))

    def close(self) -> None:
        pass


def _write(file: pa.NativeFile, lines: Array) -> None:
    offsets, data = buffers.bytes_of(lines)
    file.write(data[offsets[0] : offsets[-1]])
