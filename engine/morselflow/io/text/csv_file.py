"""One CSV file: which of its records are rows, and their fields."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.exceptions import ComputeError, SchemaError
from morselflow.io.notes import Notes
from morselflow.io.paths import File
from morselflow.io.reading import naming
from morselflow.io.text import csv_fields, csv_header, records as kinds
from morselflow.io.text.blocks import Block, TextFile, TextOptions, require_few_columns
from morselflow.io.text.csv_header import SEPARATORS, TOP_RECORDS
from morselflow.io.text.records import Records, Syntax, require_marks
from morselflow.io.text.values import Spelling, is_among, trimmed
from morselflow.types import Type


@dataclass(frozen=True, kw_only=True)
class CsvOptions(TextOptions):
    """Where one is None, the file decides."""

    has_header: bool = True
    separator: str | None = None
    comment_prefix: str = ""
    quote_char: str = '"'
    skip_rows: int | None = None
    skip_lines: int | None = None
    skip_rows_after_header: int = 0
    types_in_order: Sequence[Type] | None = None
    null_values: str | Sequence[str] | None = None
    null_value_of: Mapping[str, str] = field(default_factory=dict)
    empty_string_is_null: bool = True
    rename: Callable[[list[str]], list[str]] | Sequence[str] | None = None
    infer_schema: bool = True
    infer_schema_files: int = 10
    truncate_ragged_lines: bool = False
    raise_if_empty: bool = True
    decimal_comma: bool | None = None

    def __post_init__(self) -> None:
        require_marks(self.separator, self.quote_char)


class CsvFile(TextFile):
    format = "CSV"
    options: CsvOptions

    def __init__(
        self, file: File, options: CsvOptions, spellings: Mapping[str, Spelling], separator: str | None
    ) -> None:
        super().__init__(file, options, spellings)
        self.detected: list[str] = []
        self._doubt: str | None = None
        self._is_spaced = False
        try:
            with naming(file, self.format):
                self.names = self._read_top(separator)
        except BaseException:
            self.close()
            raise
        known = {name: each.dtype for name, each in spellings.items()}
        self.schema = {name: known.get(name, types.STRING) for name in self.names} or known

    def _read_top(self, separator: str | None) -> list[str]:
        """Go past the header, and return the columns' names. An empty file has none."""
        options, reader = self.options, self.reader
        csv_header.require_text(reader)
        reader.skip(Syntax(), options.skip_lines or 0)
        syntax = Syntax(separator or ",", options.quote_char, options.comment_prefix)
        reader.skip(syntax, options.skip_rows or 0)
        top = csv_header.top_of(reader, syntax)
        may_have_title = options.has_header and options.skip_rows is None and options.skip_lines is None
        if may_have_title and (declared := csv_header.declared_separator(top)):
            reader.advance(1)
            separator = separator or declared
        top = reader.peek(syntax := syntax._replace(separator=separator or ","), TOP_RECORDS)
        self.syntax = syntax
        if not top:
            return []
        sniffed = csv_header.sniff_separator(top) if separator is None else None
        top = reader.peek(syntax := syntax._replace(separator=sniffed or syntax.separator), TOP_RECORDS)
        first = csv_header.first_place(top)
        place = csv_header.header_place(top, syntax) if may_have_title else first
        _require_sound_quotes(header := top[place : place + 1])
        [cells] = csv_header.cells_of(header, syntax)
        require_few_columns(self.file, len(cells))
        self.syntax = syntax._replace(separator="") if len(cells) == 1 and not options.separator else syntax
        if sniffed and len(cells) == 1:
            self._doubt = (
                f"{self.file} is read as one column, because its first line has no {SEPARATORS[sniffed]} as "
                "others do. If that line is a title, pass skip_rows=1"
            )
        if place > first:
            self.detected.append(f"header: line {top.lines[place]}, with the lines above skipped")
        reader.advance(place + 1 if options.has_header else 0)
        reader.skip(self.syntax, options.skip_rows_after_header)
        return self._named(cells)

    def _named(self, cells: list[str]) -> list[str]:
        options = self.options
        if not options.has_header:
            given = list(options.schema or ())
            cells = given + [f"column_{place}" for place in range(len(given), len(cells))]
        elif options.as_table:
            self._is_spaced = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
            cells = [cell.strip() or f"column_{place}" for place, cell in enumerate(cells)]
        names = csv_header.distinct_names(cells)
        if options.rename is None:
            return names
        renamed = list(options.rename(names) if callable(options.rename) else options.rename)
        if len(renamed) != len(names):
            raise SchemaError(
                f"{self.file} has {len(names)} columns, but {len(renamed)} new names were given"
            )
        types.require_distinct(renamed, "Give each column a name of its own")
        return renamed

    def next_rows(self, most: int, nbytes: int, notes: Notes) -> Records | None:
        if self._doubt and not self.spellings.get(self.names[0], Spelling(types.STRING)).decimal_comma:
            notes.warn("one column", self._doubt)
        if not (records := self.reader.peek(self.syntax, most, nbytes)):
            return None
        # The rows before a broken one come first, since a slice may want no more than those.
        _require_sound_quotes(records[:1])
        records = records[: int(np.argmax(records.kinds > kinds.COMMENT)) or len(records)]
        self.reader.advance(len(records))
        if not records.kinds.any():
            return records
        keep = records.kinds != kinds.COMMENT
        if len(self.names) > 1:  # In a file of one column, that is how a null is written.
            keep &= records.kinds != kinds.BLANK
            notes.count("blank lines skipped", int(np.count_nonzero(records.kinds == kinds.BLANK)))
        if (is_empty := records.kinds == kinds.ONLY_SEPARATORS).any():
            line = records.lines[np.argmax(is_empty)]
            place = f"{self.file}, line {line}: an empty row, of nothing but separators,"
            if self.options.as_table:
                keep &= ~is_empty
                notes.count("empty rows skipped", int(np.count_nonzero(is_empty)))
                notes.warn("empty rows", f"{place} is skipped, as are any others")
            else:
                remedy = "filter(~pl.all_horizontal(pl.all().is_null())) drops such rows"
                notes.warn("empty rows", f"{place} is read as nulls, as in Polars. {remedy}")
        return records.where(keep)

    def parse(self, block: Block) -> Mapping[str, Array]:
        return self.texts(block, block.columns)

    def texts(self, block: Block, columns: Sequence[str]) -> dict[str, Array]:
        place_of = {name: place for place, name in enumerate(self.names)}
        wanted, text = [place_of[name] for name in columns], block.records.text()
        try:
            fields = csv_fields.split(text, self.syntax, len(self.names), wanted)
        except pa.ArrowInvalid:
            with naming(self.file, self.format):
                fields = self._ragged(block, text, wanted)
        return {name: self._with_nulls(name, each) for name, each in zip(columns, fields, strict=True)}

    def _ragged(self, block: Block, text: Array, wanted: list[int]) -> list[Array]:
        """Missing fields are null. Extra ones must be empty, unless the user has said to cut them off."""
        counts, width = block.records.field_counts(self.syntax), len(self.names)
        if len(short := np.flatnonzero((counts < width) & (block.records.kinds == kinds.ROW))):
            found = f"{block.place(short[0])} has {counts[short[0]]} of the {width} fields"
            block.notes.warn("short rows", f"{found}. The rest are null, there and in any other short row")
        if len(long := np.flatnonzero(counts > width)):
            mark = f"\\x{ord(self.syntax.separator):02x}"
            ends = pc.extract_regex(text.take(long), f"(?P<empty>(?:{mark})*)[\r\n]*$").field(0)
            has_more = counts[long] - buffers.values_of(pc.binary_length(ends)) > width
            if has_more.any() and not self.options.truncate_ragged_lines:
                row = long[np.argmax(has_more)]
                raise ComputeError(
                    f"{block.place(row)} has {counts[row]} fields, but there are {width} columns. A value "
                    "with a separator in it needs quotes. If there are lines above the header, pass "
                    "skip_rows=. With truncate_ragged_lines=True the extra fields are dropped"
                )
            block.notes.count("rows truncated", int(np.count_nonzero(has_more)))
        # Rows of one length are parsed together, so that one very long row does not widen all the others.
        widths = np.maximum(counts, width)
        text, parts = csv_fields.padded(text, self.syntax, widths - counts), []
        for each in np.unique(widths).tolist():
            require_few_columns(self.file, each)
            parts.append(csv_fields.split(text.filter(widths == each), self.syntax, each, wanted))
        back = np.argsort(np.argsort(widths, kind="stable"))
        return [pa.concat_arrays(chunks).take(back) for chunks in zip(*parts, strict=True)]

    def _with_nulls(self, name: str, texts: Array) -> Array:
        options = self.options
        if self._is_spaced:
            texts = pc.ascii_ltrim(texts, " ")
            texts = pc.if_else(pc.equal(texts, ""), None, texts)
        if not options.empty_string_is_null and types.is_text(self.schema[name]) and self.spellings:
            texts = texts.fill_null("")
        if (nulls := options.null_value_of.get(name, options.null_values)) is not None:
            texts = pc.if_else(is_among(texts, [nulls] if isinstance(nulls, str) else nulls), None, texts)
        if name in self.spellings and (words := self.spellings[name].null_words):
            texts = pc.if_else(is_among(trimmed(texts), words), None, texts)
        return texts


def _require_sound_quotes(record: Records) -> None:
    """Either fault would change a value, or swallow the rows after it, without a word."""
    causes = {
        kinds.TEXT_AFTER_QUOTE: "a quoted field goes on after its closing quote, or was never closed",
        kinds.UNCLOSED_QUOTE: "a quote is opened and never closed",
    }
    if cause := causes.get(record.kinds[0]):
        raise ComputeError(
            f"{record.file}, line {record.lines[0]}: {cause}. A quote inside a quoted field must be doubled. "
            "If quotes mean nothing in this file, pass quote_char=None"
        )
