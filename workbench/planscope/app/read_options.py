"""The controls that say how a table is read, and the readers' advice in the words of those controls."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from morselflow.io.formats import format_of
from planscope.queries.job import ReadOptions

Value = str | bool | int | None


class Control(NamedTuple):
    """The control for one option of the readers."""

    label: str
    choices: dict[str, Value]
    """The option's values, by what the control calls them."""
    unless_chosen: str = "Detect"
    takes_any_text: bool = False


def _as_they_are(*values: str | int) -> dict[str, Value]:
    return {str(value): value for value in values}


CONTROLS = {
    "encoding": Control(
        "Encoding", _as_they_are("cp1252", "latin-1", "utf-16", "cp1251", "shift_jis"), "UTF-8", True
    ),
    "day_first": Control("Dates", {"Day first": True, "Month first": False}),
    "separator": Control("Separator", {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|"}),
    "decimal_comma": Control("Decimals", {"1,5": True, "1.5": False}),
    "null_values": Control(
        "Missing", _as_they_are("NA", "N/A", "n/a", "NULL", "null", "-", "?"), "Detect", True
    ),
    "skip_lines": Control("Skip", _as_they_are(*range(21))),
    "has_header": Control("Header", {"Yes": True, "None": False}),
    "quote_char": Control("Quotes", {"None": ""}),
    "infer_schema": Control("Types", {"All text": False}),
    "infer_schema_length": Control("Sample", {"All rows": None}, "First rows"),
    "ignore_errors": Control("Misfits", {"Ignore": True}, "Refuse"),
    "missing_columns": Control("Absent columns", {"Fill with nulls": "insert"}, "Refuse"),
    "extra_columns": Control("Extra columns", {"Ignore": "ignore"}, "Refuse"),
}
_FOR_FOLDERS = ("missing_columns", "extra_columns")
_FOR_NDJSON = ("encoding", "day_first", "infer_schema_length", "ignore_errors")

_REWORDINGS = (
    (r", or (True|False) if", r", or decimal_comma=\1 if"),
    (r"sample_size=-1", "infer_schema_length=None"),
    (r"skip_rows=", "skip_lines="),
    (r"quote_char=None", 'quote_char=""'),
    (r"schema_overrides=\{.*?: pl\.String\}", "infer_schema=False"),
    (r"can go in null_values=", 'can be typed under "Missing"'),
    (r"\bPass (?=\w+=)", "Under Tables, choose "),
    (r"\bpass (?=\w+=)", "choose "),
)
"""What is changed in a message before its arguments are, so that each is one of the controls' options."""
_ARGUMENT = re.compile(rf"""\b({"|".join(CONTROLS)})=(True|False|None|\d+|"[\w-]*"|'(?:[^'\\]|\\t)')""")


def format_of_table(path: Path) -> str:
    """The format of a table's file, or of the first file in its folder."""
    formats = map(format_of, path.rglob("*") if path.is_dir() else [path])
    return next(filter(None, formats), "csv")


def options_of(path: Path) -> list[str]:
    """The options that a table has controls for."""
    for_csv = [option for option in CONTROLS if option not in _FOR_FOLDERS]
    own = {"csv": for_csv, "ndjson": _FOR_NDJSON}.get(format_of_table(path), ())
    return [*own, *(_FOR_FOLDERS if path.is_dir() else ())]


def choice_for(option: str, value: Value) -> str:
    """What an option's control calls a value."""
    return next((name for name, each in CONTROLS[option].choices.items() if each == value), str(value))


def in_the_controls_words(message: str) -> str:
    """A reader's message, with `day_first=True` as "Dates: Day first", and so on."""
    for pattern, replacement in _REWORDINGS:
        message = re.sub(pattern, replacement, message)
    return _ARGUMENT.sub(
        lambda found: f'"{CONTROLS[found[1]].label}: {choice_for(found[1], ast.literal_eval(found[2]))}"',
        message,
    )


def python_scan(source: str, path: Path, options: ReadOptions) -> str:
    """The call that reads a table in Python, with the options that were chosen for it."""
    format = format_of_table(path)
    arguments = {"try_parse_dates": True, **options} if format == "csv" else options
    written = "".join(f", {name}={(None if value == '' else value)!r}" for name, value in arguments.items())
    return f"pl.scan_{format}({source!r}{written})"
