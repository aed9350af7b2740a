"""The units of time, and intervals as text, such as '1 year 2 days' or '01:30:00'."""

import datetime as dt
import re
from fractions import Fraction

from morselflow.exceptions import InvalidOperationError
from morselflow.text import did_you_mean, printable

DAY = 86_400 * 10**6
MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120, "century": 1200, "millennium": 12_000}
MICROSECONDS = {
    "microsecond": 1,
    "millisecond": 10**3,
    "second": 10**6,
    "minute": 60 * 10**6,
    "hour": 3600 * 10**6,
    "day": DAY,
    "week": 7 * DAY,
}
_SPELLINGS = {
    "year": "y yr yrs",
    "month": "mon mons",
    "day": "d dayofmonth",
    "week": "w weekofyear",
    "hour": "h hr hrs",
    "minute": "m min mins",
    "second": "s sec secs",
    "millisecond": "ms msec msecs",
    "microsecond": "us usec usecs",
    "century": "centuries",
    "millennium": "millennia",
}
UNITS = {
    spelling: unit
    for unit in (*MONTHS, *MICROSECONDS)
    for spelling in (unit, f"{unit}s", *_SPELLINGS.get(unit, "").split())
}
MOST_MONTHS = 2**62 // (31 * DAY)
_PIECE = re.compile(r"\s*(?:(-?)(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?|([+-]?\d+(?:\.\d+)?)\s*([a-z]+))\s*")


def unit_named(name: str) -> str:
    if (unit := UNITS.get(name.lower())) is None:
        raise InvalidOperationError(
            f'"{printable(name, 40)}" is not a unit of time.{did_you_mean(name, UNITS)}'
        )
    return unit


def _pieces(text: str) -> list[tuple[str, ...]]:
    """Empty for a text that is not an interval. A number alone counts seconds."""
    text = re.sub(r"^\s*(-?[\d.]+)\s*$", r"\1 s", text.lower())
    return [] if _PIECE.sub("", text) else _PIECE.findall(text)


def is_readable(text: str) -> bool:
    return bool(pieces := _pieces(text)) and all(name in UNITS for *_, name in pieces if name)


def months_and_microseconds(text: str) -> tuple[int, int]:
    if not (pieces := _pieces(text)):
        raise InvalidOperationError(f"'{printable(text, 60)}' is not an interval such as '1 year 2 days'")
    months = micros = Fraction()
    for sign, hours, minutes, seconds, count, name in pieces:
        if hours:
            micros += (
                int(f"{sign}1") * ((int(hours) * 60 + int(minutes)) * 60 + Fraction(seconds or 0)) * 10**6
            )
        else:
            months += Fraction(count) * MONTHS.get(unit_named(name), 0)
            micros += Fraction(count) * MICROSECONDS.get(unit_named(name), 0)
    if months.denominator != 1 or abs(months) > MOST_MONTHS or abs(micros) >= 2**62:
        raise InvalidOperationError(
            f"the interval '{printable(text, 60)}' is too long, or has part of a month"
        )
    return int(months), round(micros)


def duration_or_none(text: str) -> int | None:
    """In microseconds. Months are an error even to TRY_CAST, since the text is a sound interval."""
    months, micros = months_and_microseconds(text) if is_readable(text) else (0, None)
    if months:
        raise InvalidOperationError(
            f"'{printable(text, 60)}' has months. Such an interval can only be added to a date, "
            "as a constant or as INTERVAL (n) MONTH"
        )
    return micros


def spelt(duration: dt.timedelta) -> str:
    sign, size = "-" * (duration.days < 0), abs(duration)
    days = f"{sign}{size.days} day{'s' * (size.days != 1)}"
    clock = (dt.datetime.min + size % dt.timedelta(days=1)).time()
    time = sign + f"{clock:%H:%M:%S.%f}".rstrip("0").removesuffix(".")
    return time if not size.days else days if clock == dt.time() else f"{days} {time}"
