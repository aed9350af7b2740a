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

_CODE = re.compile(r"(%\.?[369]?f|%[-:#_0]?.)")
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%h": "%b", "%:z": "%Ez"}
_READ_AS = {**_SHORTHANDS, "%:z": "%z", "%e": "%d", "%k": "%H", "%l": "%I", "%P": "%p"}
_READ_AS["%+"] = "%Y-%m-%dT%H:%M:%S%.f%z"
_READ_CODES = frozenset("YymbBdaAwuUWGVjHIpMSzZcxX%")
_PLAIN_CODES = frozenset("YCymbBdeaAwuUWGgVjHIpMSzZ%")

_DATES = [separator.join(order) for order in (("%Y", "%m", "%d"), ("%d", "%m", "%Y")) for separator in "-/."]
TIME_FORMATS = ("%H:%M:%S%.f", "%H:%M")
DATE_FORMATS = tuple(_DATES)
DATETIME_FORMATS = (
    *(f"{date}{gap}{time}" for date in _DATES for gap in " T" for time in TIME_FORMATS),
    *_DATES,
)
"""What is tried when no format is given. As in Polars, a day comes before its month."""
OFFSET_FORMATS = tuple(f"%F{gap}{time}%z" for gap in "T " for time in TIME_FORMATS)


def _unsupported(code: str) -> InvalidOperationError:
    return InvalidOperationError(f'the format code "{code}" is not supported')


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
            raise _unsupported(piece)
        return pc.strftime(seconds, _SHORTHANDS.get(piece, piece))

    nothing = pc.utf8_slice_codeunits(digits, 0, 0)  # Empty, and null where the column is.
    return pc.binary_join_element_wise(nothing, *map(spell, _CODE.split(pattern)), "").cast(types.STRING)


def parsed(texts: Array, patterns: Sequence[str], *, aware: bool, nanoseconds: bool = False) -> Array:
    """Datetimes in micro- or nanoseconds, null where no pattern fits. Each distinct text is parsed once."""
    candidates = [variant for pattern in patterns for variant in _for_python(pattern)]

    def parse(text: str) -> dt.datetime | None:
        for index, pattern in enumerate(candidates):
            try:
                moment = dt.datetime.strptime(text, pattern)
            except ValueError:
                continue
            candidates.insert(0, candidates.pop(index))  # The next text is likely to be spelt the same way.
            return moment if aware or not moment.tzinfo else moment.replace(tzinfo=None)
        return None

    encoded = texts.dictionary_encode()
    distinct, zone = encoded.dictionary, "UTC" if aware else None
    has_fraction = any(".%f" in pattern for pattern in candidates)
    # Python reads six digits of a second. The next three are added afterwards.
    shortened = pc.replace_substring_regex(distinct, r"(\.\d{6})\d+", r"\1") if has_fraction else distinct
    moments = pa.array(map(parse, shortened.to_pylist()), pa.timestamp("us", zone))
    if nanoseconds and has_fraction:
        digits = pc.struct_field(pc.extract_regex(distinct, r"\.\d{6}(?P<digits>\d{1,3})"), [0])
        rest = pc.utf8_rpad(digits, 3, "0").cast(types.INT64).fill_null(0)
        moments = pc.add(moments, rest.cast(pa.duration("ns")))
    return moments.take(encoded.indices)


def _for_python(pattern: str) -> list[str]:
    """`%.f` is optional, so it gives two patterns."""

    def translate(code: re.Match[str]) -> str:
        text = code[0]
        if text.endswith("f"):
            return text if text == "%.f" else "." * ("." in text) + "%f"
        if text not in _READ_AS and text[1:].removeprefix("-") not in _READ_CODES:
            raise _unsupported(text)
        return _READ_AS.get(text, text.replace("-", ""))

    translated = _CODE.sub(translate, pattern)
    codes = [code for code in _CODE.findall(translated) if code != "%%"]
    if len(set(codes)) < len(codes):
        raise InvalidOperationError(f'the format "{pattern}" reads one part of a time twice')
    if "%H" in codes and "%p" in codes:
        raise InvalidOperationError(f'the format "{pattern}" has AM or PM, so its hour must be %I')
    return list(dict.fromkeys(translated.replace("%.f", fraction) for fraction in ("", ".%f")))
