"""Reading a JSON object a line. pyarrow parses a block; one that it refuses is gone through line by line."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from decimal import Decimal
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.exceptions import ComputeError, InvalidOperationError, NoDataError
from morselflow.io.notes import Count, Notes
from morselflow.io.paths import File
from morselflow.io.reading import OpenFile
from morselflow.io.text import json_types, values
from morselflow.io.text.blocks import Block, TextFile, TextOptions, require_few_columns
from morselflow.io.text.inference import Inference
from morselflow.io.text.json_types import MAX_NESTING, TooDeepError, TypeConflictError, as_written
from morselflow.io.text.records import ROW, Records, Syntax, as_stream
from morselflow.io.text.survey import LOOK_AHEAD_BYTES, Survey, TextDataset, sample_size, spellings_detected
from morselflow.io.text.values import Spelling
from morselflow.types import Schema, Type

_FIRST_ROWS = 100


class NdjsonDataset(TextDataset):
    format = "ndjson"

    def open(self, index: int) -> OpenFile:
        return _NdjsonFile(self.files[index], self.options, self.survey.spellings)

    def _survey(self) -> Survey:
        options = self.options
        inferred = {} if options.schema is not None else self._inferred_types()
        given = {**(options.schema or {}), **options.schema_overrides}
        for name in options.schema_overrides if options.schema is None else ():
            types.column_type(inferred, name)
        texts = [name for name, dtype in inferred.items() if dtype == types.STRING and name not in given]
        dated = [name for name, dtype in given.items() if types.is_temporal(dtype)]
        inference = self._dates_in(texts if options.try_parse_dates else [], dated)
        spellings = {name: Spelling(dtype, inferred=True) for name, dtype in inferred.items()}
        for name in texts:
            if types.is_temporal((found := inference.spelling(name)).dtype) or found.doubt:
                spellings[name] = found
        spellings |= {name: inference.given(name, dtype) for name, dtype in given.items()}
        return Survey(spellings, spellings_detected(spellings, options))

    def _blocks(self, rows: int | None, nbytes: int | None) -> Iterator[tuple["_NdjsonFile", Block]]:
        """Up to a row or a byte of all the files together. The first block is a short one."""
        for file in self.files:
            with closing(_NdjsonFile(file, self.options, {})) as opened:
                taken = 0
                for most in (min(rows or _FIRST_ROWS, _FIRST_ROWS), rows):
                    for block in opened.sample(most, nbytes):
                        taken += block.rows
                        yield opened, block
                rows, nbytes = rows and rows - taken, nbytes and max(nbytes - opened.reader.bytes_taken, 0)
            if 0 in (rows, nbytes):
                return

    def _inferred_types(self) -> Schema:
        row_type = types.NULL
        for file, block in self._blocks(*sample_size(self.options)):
            if (
                row_type != types.NULL
                and _parsed(block, pa.schema(as_written(row_type)), "error") is not None
            ):
                continue
            for row, value in enumerate(file.objects(block)):
                try:
                    row_type = json_types.widened(row_type, value)
                except TooDeepError:
                    raise _too_deep(block, row) from None
                except UnicodeError:
                    raise ComputeError(f"{block.place(row)} has a key with a broken \\u escape") from None
                require_few_columns(file.file, row_type.num_fields)
        if row_type == types.NULL:
            remedy = "" if self.options.as_table else ". Pass schema="
            raise NoDataError(f"{self.files[0]} is empty, so its columns are not known{remedy}")
        return {field.name: field.type for field in row_type}

    def _dates_in(self, texts: list[str], dated: list[str]) -> Inference:
        inference = Inference(parse_dates=True, day_first=self.options.day_first)
        rows, seen = sample_size(self.options)[0], 0
        for file, block in self._blocks(None, LOOK_AHEAD_BYTES) if texts or dated else ():
            columns = file.as_written(block, dict.fromkeys(texts + dated, types.STRING), is_whole=False)
            inference.see({name: columns[name] for name in texts})
            inference.see_dates({name: columns[name] for name in dated})
            texts, seen = [name for name in texts if not inference.is_text(name)], seen + block.rows
            if not inference.undecided_dates() and (not texts or (rows is not None and seen >= rows)):
                break
        return inference


class _NdjsonFile(TextFile):
    format = "NDJSON"

    def __init__(self, file: File, options: TextOptions, spellings: Mapping[str, Spelling]) -> None:
        super().__init__(file, options, spellings)
        self.schema = {name: each.dtype for name, each in spellings.items()}

    def next_rows(self, most: int, nbytes: int, notes: Notes) -> Records | None:
        records = self.reader.take(Syntax(), most, nbytes)
        return records.where(records.kinds == ROW) if records else None

    def parse(self, block: Block) -> Mapping[str, Array]:
        written = {name: as_written(self.schema[name]) for name in block.columns}
        is_whole = len(written) == len(self.schema) and self.options.schema is None
        columns = self.as_written(block, written, is_whole=is_whole)
        for name in filter(lambda name: types.is_nested(self.schema[name]), written):
            convert = partial(self._inner_values, name)
            columns[name] = json_types.from_written(columns[name], self.schema[name], convert)
        return columns

    def _inner_values(self, name: str, texts: Array, dtype: Type) -> Array:
        converted = values.convert(texts, Spelling(dtype, day_first=self.options.day_first))
        if (row := values.first_misfit(texts, converted)) is not None and not self.options.ignore_errors:
            raise ComputeError(
                f'{self.file}, column "{name}": "{texts[row]}" is not {types.type_name(dtype)}'
            )
        return converted

    def as_written(self, block: Block, written: Schema, *, is_whole: bool) -> dict[str, Array]:
        """If the columns are the whole row, any other key is one that the user would miss."""
        table = _parsed(block, pa.schema(written), "error" if is_whole else "ignore")
        if table is not None:
            return {name: buffers.concat(table[name].chunks) for name in written}
        columns: dict[str, list[Any]] = {name: [] for name in written}
        for row, value in enumerate(self.objects(block)):
            for key in value.keys() - written.keys() if is_whole else ():
                self._new_key(block, row, key)
            for name, dtype in written.items():
                try:
                    columns[name].append(self._fitted(block, row, name, value.get(name), dtype))
                except TooDeepError:
                    raise _too_deep(block, row) from None
        try:
            return {name: pa.array(columns[name], dtype) for name, dtype in written.items()}
        except UnicodeError as error:
            raise ComputeError(f"{block.place(0)} or a later one has a broken \\u escape: {error}") from None

    def _fitted(self, block: Block, row: int, name: str, value: Any, written: Type) -> Any:
        try:
            return json_types.fitted(
                value, written, partial(self._new_key, block, row), self.options.as_table
            )
        except TypeConflictError as misfit:
            if not self.options.ignore_errors:
                raise block.misfit(row, name, json_types.spelt(misfit.args[0])) from None
            block.notes.count(Count.VALUES_MADE_NULL, 1)
            return None

    def _new_key(self, block: Block, row: int, key: str) -> None:
        if self.options.schema is None:
            block.notes.warn(
                "new key",
                f'{block.place(row)}: the key "{key}" is left out, as are any others that were not in the '
                "rows at the start. Pass infer_schema_length=None to take the keys of all rows",
            )

    def objects(self, block: Block) -> Iterator[dict[str, Any]]:
        def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            found: dict[str, Any] = {}
            for key, value in pairs:
                if found.setdefault(key, value) is not value:
                    block.notes.warn("repeated key", f'{block.place(row)}: only the first "{key}" is kept')
            return found

        decode = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=once_each).decode
        for row, line in enumerate(block.records.text().to_pylist()):
            try:
                value = decode(line)
                cause = None if isinstance(value, dict) else "is not a JSON object"
            except RecursionError:
                raise _too_deep(block, row) from None
            except json.JSONDecodeError as error:
                cause = f"is not valid JSON, at character {error.pos + 1}: {error.msg}"
            except (ValueError, ArithmeticError):
                cause = "has a number with too many digits"
            if cause is None:
                yield value
            elif self.options.ignore_errors:
                block.notes.count(Count.LINES_MADE_NULL, 1)
                yield {}
            else:
                is_document = line.lstrip().startswith("[") or line.strip() == "{"
                hint = ", not one array or object for the whole file" * is_document
                raise ComputeError(f"{block.place(row)} {cause}. NDJSON has one object on each line{hint}")


def _parsed(block: Block, written: pa.Schema, other_keys: str) -> pa.Table | None:
    lines = block.records.text()
    if pc.match_substring_regex(lines, r"^\s*\{").false_count:
        return None  # pyarrow takes a line of `null` for a row, or crashes on it.
    stream = as_stream(lines)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        table = pyarrow.json.read_json(
            stream,
            pyarrow.json.ReadOptions(use_threads=False, block_size=stream.size() + 1),
            pyarrow.json.ParseOptions(explicit_schema=written, unexpected_field_behavior=other_keys),
        )
        table.validate()
        if table.num_rows == block.rows:
            return table
    return None


def _too_deep(block: Block, row: int) -> InvalidOperationError:
    return InvalidOperationError(f"{block.place(row)} is nested deeper than the limit of {MAX_NESTING}")
