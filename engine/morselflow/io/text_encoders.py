"""Tables as CSV and as lines of JSON, spelt as Polars spells them."""

import datetime as dt
import json
import math
import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting, time_text
from morselflow.compute.buffers import Array
from morselflow.exceptions import ComputeError

_FRACTIONS = {"ms": "%.3f", "us": "%.6f", "ns": "%.9f"}


@dataclass(frozen=True)
class CsvOptions:
    include_header: bool
    separator: str
    line_terminator: str
    null_value: str


class CsvEncoder:
    """pyarrow's own writer quotes all text and writes 1.0 as 1, which then reads back as an integer."""

    def __init__(self, options: CsvOptions, file: pa.NativeFile, schema: pa.Schema) -> None:
        self._options, self._file = options, file
        self._needs_quotes = f'^$|["\r\n{re.escape(options.separator)}]'
        for field in schema:
            if not (field.type == types.TIME or casting.can_cast(field.type, types.STRING)):
                raise ComputeError(f'CSV cannot hold "{field.name}", which is {types.type_name(field.type)}')
        if options.include_header and schema.names:
            self._write_lines([pa.array([name], types.STRING) for name in schema.names])

    def write_table(self, table: pa.Table) -> None:
        for batch in table.to_batches() if table.num_columns else ():
            self._write_lines([_as_text(buffers.plain(column)) for column in batch.columns])

    def _write_lines(self, columns: list[Array]) -> None:
        def text(value: str) -> pa.Scalar:
            return pa.scalar(value, types.STRING)

        def field(values: Array) -> Array:
            needs_quotes = pc.match_substring_regex(values, self._needs_quotes)
            if needs_quotes.true_count:
                quoted = pc.binary_join_element_wise(
                    text(""), pc.replace_substring(values, '"', '""'), text(""), text('"')
                )
                values = pc.if_else(needs_quotes, quoted, values)
            return values.fill_null(self._options.null_value)

        rows = pc.binary_join_element_wise(*map(field, columns), text(self._options.separator))
        offsets, data = buffers.bytes_of(
            pc.binary_join_element_wise(rows, text(""), text(self._options.line_terminator))
        )
        self._file.write(data[offsets[0] : offsets[-1]])

    def close(self) -> None:
        pass


def _as_text(column: Array) -> Array:
    if column.type == types.TIME:
        return time_text.formatted(column, "%T%.9f")
    if types.is_datetime(column.type):
        return time_text.formatted(
            column, f"%FT%T{_FRACTIONS[column.type.unit]}" + "%z" * bool(column.type.tz)
        )
    return casting.cast(column, types.STRING)


class NdjsonEncoder:
    def __init__(self, file: pa.NativeFile, schema: pa.Schema) -> None:
        self._file = file
        self._encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

    def write_table(self, table: pa.Table) -> None:
        self._file.write("".join(self._encode(_as_json(row)) + "\n" for row in table.to_pylist()).encode())

    def close(self) -> None:
        pass


def _as_json(value: Any) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case dict():
            return {name: _as_json(field) for name, field in value.items()}
        case list():
            return [_as_json(item) for item in value]
        case dt.datetime():
            return value.isoformat("T" if value.tzinfo else " ")
        case dt.timedelta():
            return f"{'-' * (value.days < 0)}PT{abs(value.total_seconds()):f}".rstrip("0").rstrip(".") + "S"
        case bytes():
            raise ComputeError("JSON cannot hold Binary values")
    return value.isoformat() if isinstance(value, dt.date | dt.time) else f"{value:f}"
