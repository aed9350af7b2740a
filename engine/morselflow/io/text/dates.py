"""Dates and times as people spell them, read without a format."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.jit import Flags, Words

_MONTHS = "january february march april may june july august september october november december"
_NUMBER_OF = {name[:size]: n for n, name in enumerate(_MONTHS.split(), 1) for size in (3, 9)} | {"sept": 9}
_NAME = rf"(?P<name>(?i:{'|'.join(_NUMBER_OF)}))\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_LAST_YEAR_IN_2000S = 68  # As in POSIX.

_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"(?P<day>\d\d?)\.?[- /]{_NAME},?[- /]{_YEAR}",
    rf"{_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
)
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,9}))?)?"
    r"(?: ?(?P<half>[AaPp])[Mm])?"
)
_ZONE = r" ?(?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)"
_BEFORE_CLOCK = "(?:T|,? )"


def _shape(*parts: str) -> str:
    return re.sub(r"\?P<\w+>", "?:", "".join(parts))


DATE = _shape(f"(?:{'|'.join(_DATES)})")
DATETIME = _shape(DATE, _BEFORE_CLOCK, _CLOCK)
ZONED = _shape(DATETIME, _ZONE)
TIME = _shape(_CLOCK)


class Moments(NamedTuple):
    """What each text says. The numbers mean something only where it is `valid`."""

    valid: Flags
    days: Words
    nanoseconds: Words
    """Since that day's start. A zone's offset is taken off, so it can be negative."""
    has_clock: Flags
    has_zone: Flags
    day_first: Flags
    """Like `31/01/2024`."""
    month_first: Flags
    either: Flags
    """Like `01/02/2024`. It is valid only if an order was given."""


def parse(texts: Array, day_first: bool | None) -> Moments:
    """Each distinct text is parsed once."""
    encoded = texts.fill_null("").dictionary_encode()
    entries = encoded.dictionary
    size = len(entries)
    found = Moments(
        np.zeros(size, bool), np.zeros(size, np.int64), np.zeros(size, np.int64), *np.zeros((5, size), bool)
    )
    left = np.arange(size)
    for date in _DATES:
        if len(left) == 0:
            break
        parts = pc.extract_regex(entries.take(left), f"^{date}(?:{_BEFORE_CLOCK}{_CLOCK}(?:{_ZONE})?)?$")
        matches = buffers.valid_flags(parts)
        for into, values in zip(found, _moments(parts.drop_null(), day_first), strict=True):
            into[left[matches]] = values
        left = left[~matches]
    rows = buffers.values_of(encoded.indices)
    return Moments(*(values[rows] for values in found))


def parse_times(texts: Array) -> Array:
    parts = pc.extract_regex(texts, f"^{_CLOCK}$")
    nanoseconds, valid = _clock(parts)
    return buffers.column_of(nanoseconds, types.TIME, valid & buffers.valid_flags(parts))


def _moments(parts: Array, order: bool | None) -> Moments:
    names = parts.type.names
    year = _number(parts.field("year"))
    is_short = _length(parts.field("year")) == 2
    year = year + is_short * np.where(year <= _LAST_YEAR_IN_2000S, 2000, 1900)
    day_first = month_first = either = np.zeros(len(parts), bool)
    if "first" in names:
        first, second = _number(parts.field("first")), _number(parts.field("second"))
        day_first, month_first = first > 12, second > 12
        either = ~day_first & ~month_first & (first != second)
        in_order = day_first if order is None else order
        day, month = np.where(in_order, first, second), np.where(in_order, second, first)
    elif "name" in names:
        places = pc.index_in(pc.ascii_lower(parts.field("name")), pa.array(list(_NUMBER_OF), types.STRING))
        day, month = _number(parts.field("day")), np.array([*_NUMBER_OF.values()])[buffers.values_of(places)]
    else:
        day, month = _number(parts.field("day")), _number(parts.field("month"))

    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    start, end = (each.astype("M8[D]").astype(np.int64) for each in (months, months + np.timedelta64(1, "M")))
    nanoseconds, valid = _clock(parts)
    valid &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start) & ~(either & (order is None))

    zone = parts.field("zone")
    offset = _number(pc.utf8_rpad(pc.replace_substring_regex(zone, r"\D", ""), 4, "0"))
    valid &= (offset // 100 < 24) & (offset % 100 < 60)
    sign = np.where(buffers.values_of(pc.starts_with(zone, "-")), -1, 1)
    nanoseconds = nanoseconds - sign * (offset // 100 * 60 + offset % 100) * 60 * 10**9
    has_clock, has_zone = _length(parts.field("hour")) > 0, _length(zone) > 0
    return Moments(valid, start + day - 1, nanoseconds, has_clock, has_zone, day_first, month_first, either)


def _clock(parts: Array) -> tuple[Words, Flags]:
    hour, minute, seconds = (_number(parts.field(name)) for name in ("hour", "minute", "seconds"))
    has_half = _length(parts.field("half")) > 0
    is_afternoon = buffers.values_of(pc.equal(pc.ascii_lower(parts.field("half")), "p"))
    valid = (hour < np.where(has_half, 13, 24)) & (minute < 60) & (seconds < 60)
    hour = np.where(has_half, hour % 12 + 12 * is_afternoon, hour)
    fraction = _number(pc.utf8_rpad(parts.field("fraction"), 9, "0"))
    return ((hour * 60 + minute) * 60 + seconds) * 10**9 + fraction, valid


def _number(digits: Array) -> Words:
    """No digits at all are 0."""
    return buffers.values_of(pc.utf8_lpad(digits.fill_null(""), 1, "0").cast(types.INT64))


def _length(texts: Array) -> Words:
    return buffers.values_of(pc.binary_length(texts))
