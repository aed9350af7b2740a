"""The top of a CSV file: its separator, any title, and the names of its columns."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from morselflow.compute.jit import Flags
from morselflow.exceptions import ComputeError
from morselflow.io.text import csv_fields
from morselflow.io.text.blocks import require_few_columns
from morselflow.io.text.inference import Shape, shape_of
from morselflow.io.text.records import (
    BLANK,
    COMMENT,
    ROW,
    TEXT_AFTER_QUOTE,
    RecordReader,
    Records,
    Syntax,
    not_utf8,
)

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
TOP_RECORDS = 50
_SNIFFED_CHARACTERS = 16_000
_OTHER_FORMATS = {b"PAR1": "Parquet", b"ARROW1": "Arrow IPC", b"PK\x03\x04": "a zip archive or a workbook"}

Cells = list[str]


def require_text(reader: RecordReader) -> None:
    if first := reader.peek(Syntax(), 1):
        start = first.data[0].as_py()
        if b"\0" in start or b"\x15" in start:
            for magic, name in _OTHER_FORMATS.items():
                if start.startswith(magic):
                    raise ComputeError(f"{first.file} cannot be read as CSV: it is {name}")
        if b"\0" in start:
            raise not_utf8(first.file, 1)


def top_of(reader: RecordReader, syntax: Syntax) -> Records:
    """The records at the top. A long run of blank lines or comments is passed first."""
    while ahead := reader.peek(syntax):
        run = first_place(ahead) if _is_written(ahead).any() else len(ahead)
        if run < min(len(ahead), TOP_RECORDS // 2):
            break
        reader.advance(run)
    return reader.peek(syntax, TOP_RECORDS)


def _is_written(records: Records) -> Flags:
    is_written: Flags = (records.kinds != BLANK) & (records.kinds != COMMENT)
    return is_written


def sniff_separator(top: Records) -> str:
    """Empty if there is none."""
    import clevercsv

    lines = top.where(_is_written(top)).text().to_pylist()
    # A mark that only one column's values have is no rival to one that is on every line, the header too.
    marks = [mark for mark in SEPARATORS if all(mark in line for line in lines)] or list(SEPARATORS)
    # The sniffer would also weigh ' and \ as quotes and escapes, which we have no use for.
    sample = re.sub(r'[^,;\t|"\r\n\d.]+', "x", "".join(lines))[:_SNIFFED_CHARACTERS]
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=marks)
    return dialect.delimiter if dialect else ""


class _Line(NamedTuple):
    place: int
    cells: Cells
    follows_gap: bool

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def cells_of(records: Records, syntax: Syntax) -> list[Cells]:
    counts = records.field_counts(syntax)
    width = int(counts.max())
    require_few_columns(records.file, width)
    columns = csv_fields.split(
        csv_fields.padded(records.text(), syntax, width - counts), syntax, width, range(width)
    )
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    return [[cell or "" for cell in row[:count]] for row, count in zip(rows, counts, strict=True)]


def first_place(top: Records) -> int:
    """Which record is the first that is neither blank nor a comment."""
    return int(np.argmax(_is_written(top)))


def header_place(top: Records, syntax: Syntax) -> int:
    """Which record is the header. Lines above it are a title only if the table's own shape shows that."""
    first, is_row = first_place(top), top.kinds == ROW
    is_row[first] |= top.kinds[first] == TEXT_AFTER_QUOTE  # As in a title such as: "Fine" wines
    places = np.flatnonzero(is_row).tolist()
    if len(places) < 2:
        return first
    rows = cells_of(top.where(is_row), syntax)
    lines = [
        _Line(place, cells, place > earlier + 1)
        for place, earlier, cells in zip(places, [-1, *places], rows, strict=False)
    ]
    widths = Counter(len(cells) for cells in rows[len(rows) // 2 :])
    width = max(widths, key=lambda each: (widths[each], each))
    pairs = enumerate(zip(lines, [*lines[1:], lines[-1]], strict=True))
    count = next((n for n, (line, after) in pairs if not _may_be_title(line, width, after.follows_gap)), 0)
    if count and _is_header_under(lines[:count], lines[count], rows[count + 1 :], syntax):
        return lines[count].place
    if count == 0 and _is_set_apart(lines[0], lines[1]) and _names_values(rows[1], rows[2:]):
        return lines[1].place
    is_under_empty_rows = count == 0 and not any(map(_is_value, rows[0]))
    return lines[0].place if is_under_empty_rows else first


def _is_set_apart(line: _Line, after: _Line) -> bool:
    """`Sales, by month` happens to have as many fields as a table of two columns."""
    is_spaced = [all(cell.startswith(" ") for cell in each.cells[1:]) for each in (line, after)]
    return after.follows_gap or is_spaced == [True, False]


def _may_be_title(line: _Line, width: int, is_above_gap: bool) -> bool:
    """A spreadsheet pads a title with empty cells to the table's width."""
    is_padded = not line.cells[-1].strip() and (2 * line.filled <= width or is_above_gap)
    return is_padded or len(line.cells) != width


def _is_header_under(title: list[_Line], line: _Line, below: list[Cells], syntax: Syntax) -> bool:
    """Or is the first line the header after all, and this a row with other fields than it?"""
    if _is_value(line.cells[0]):
        return False
    is_one_cell = all(each.filled == 1 for each in title)
    is_prose = line.follows_gap or any(" " in each.cells[0].strip() for each in title)
    if any(map(_is_value, line.cells)):  # Years, say.
        return is_one_cell and is_prose and bool(below)
    if _names_values(line.cells, below):
        return True
    is_narrower = all(len(each.cells) < len(line.cells) for each in title)
    return (is_one_cell and (is_prose or (is_narrower and syntax.separator in ",\t"))) or (
        is_narrower and line.follows_gap
    )


def _names_values(cells: Cells, below: list[Cells]) -> bool:
    """Whether the cells are all names, and some column under them is all numbers or dates."""
    columns = zip(*(row for row in below if len(row) == len(cells)), strict=True)
    has_values = any(any(column) and all(map(_is_value, filter(None, column))) for column in columns)
    return has_values and not any(map(_is_value, cells))


def _is_value(cell: str) -> bool:
    return shape_of(cell.strip()) is not Shape.TEXT


def declared_separator(top: Records) -> str | None:
    """Excel reads a first line such as `sep=;`, so some programs write one."""
    declared = re.fullmatch(rb'"?sep=([,;\t|])"?\s*', top.data[0].as_py()) if top else None
    return declared[1].decode() if declared else None


def distinct_names(cells: Cells) -> list[str]:
    """As in Polars, a second `a` is `a_duplicated_0`."""
    names, repeats = dict[str, None](), Counter[str]()
    for cell in cells:
        name = cell
        while name in names:
            name = f"{cell}_duplicated_{repeats[cell]}"
            repeats[cell] += 1
        names[name] = None
    return list(names)
