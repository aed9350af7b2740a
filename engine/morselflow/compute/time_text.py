"""Dates and times to text and back, with the format codes that Polars takes."""

import datetime as dt
import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting
from morselflow.compute.buffers import Array
from morselflow.exceptions import InvalidOperationError

_CODE = re.compile(r"(%\.?[369]?f|%[-:]?.)")
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%h": "%b", "%:z": "%Ez"}
_PLAIN_CODES = frozenset("YCymbBdeaAwuUWGgVjHIpMSzZ%")

_DATES = [separator.join(order) for order in (("%Y", "%m", "%d"), ("%d", "%m", "%Y")) for separator in "-/."]
_TIMES = ["%H:%M:%S%.f", "%H:%M"]
DATE_FORMATS = tuple(_DATES)
DATETIME_FORMATS = (*(f"{date}{gap}{time}" for date in _DATES for gap in " T" for time in _TIMES), *_DATES)
"""What is tried when no format is given. As in Polars, a day comes before its month."""


def formatted(column: Array, pattern: str) -> Array:
    if column.type == types.DATE:
        column = casting.cast(column, pa.timestamp("ms"))
    elif column.type == types.TIME:
        column = column.view(pa.timestamp("ns"))
    per_second, valid = types.TICKS_PER_SECOND[column.type.unit], buffers.validity_of(column)
    whole, fraction = divmod(buffers.values_of(column), per_second)
    seconds = buffers.column_of(whole, pa.timestamp("s", column.type.tz), valid)
    digits = pc.utf8_lpad(
        buffers.column_of(fraction * (10**9 // per_second), types.INT64, valid).cast(pa.string()), 9, "0"
    )

    def spell(piece: str) -> Array | str:
        if not piece.startswith("%"):
            return piece
        if piece.endswith("f"):
            if piece == "%.f":
                return pc.replace_substring_regex(
                    pc.binary_join_element_wise(".", digits, ""), r"\.0{9}$|(000)+$", ""
                )
            kept = pc.utf8_slice_codeunits(digits, 0, int(piece.strip("%.f") or 9))
            return pc.binary_join_element_wise("." * ("." in piece), kept, "")
        if piece.startswith("%-"):
            return pc.replace_substring_regex(spell(f"%{piece[2:]}"), r"^[0 ]+(.)", r"\1")
        if piece not in _SHORTHANDS and piece[1:] not in _PLAIN_CODES:
            raise InvalidOperationError(f'the format code "{piece}" is not supported')
        return pc.strftime(seconds, _SHORTHANDS.get(piece, piece))

    nothing = pc.utf8_slice_codeunits(digits, 0, 0)  # Empty, and null where the column is.
    return pc.binary_join_element_wise(nothing, *map(spell, _CODE.split(pattern)), "").cast(types.STRING)


def parsed(texts: Array, patterns: Sequence[str], *, aware: bool) -> Array:
    """Datetimes in microseconds, null where no pattern fits. Each distinct text is parsed once."""
    candidates = [variant for pattern in patterns for variant in _for_python(pattern)]

    def parse(text: str) -> dt.datetime | None:
        for index, pattern in enumerate(candidates):
            try:
                moment = dt.datetime.strptime(text, pattern)
            except ValueError:
                continue
            candidates.insert(0, candidates.pop(index))  # The next text is likely to be spelt the same way.
            return moment
        return None

    encoded = texts.dictionary_encode()
    moments = pa.array(
        map(parse, encoded.dictionary.to_pylist()), pa.timestamp("us", "UTC" if aware else None)
    )
    return moments.take(encoded.indices)


def _for_python(pattern: str) -> list[str]:
    """`%.f` is optional, so it gives two patterns."""

    def translate(code: re.Match[str]) -> str:
        text = code[0]
        if text.endswith("f"):
            return text if text == "%.f" else "." * ("." in text) + "%f"
        return (
            "%z" if text == "%:z" else "%d" if text == "%e" else _SHORTHANDS.get(text, text.replace("-", ""))
        )

    translated = _CODE.sub(translate, pattern)
    return list(dict.fromkeys(translated.replace("%.f", fraction) for fraction in ("", ".%f")))
