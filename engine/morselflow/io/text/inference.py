"""Which type a column of text has. The rules are Polars', with decimal commas and more dates beside them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute.buffers import Array
from morselflow.io.text import dates, values
from morselflow.io.text.values import EXACT_DIGITS, GROUP_MARK, Spelling
from morselflow.types import Type

_NULL_WORDS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", r"\N")
"""Among numbers, dates or booleans these can mean nothing else. A dash may be a zero, so it is not one."""
_EXPONENT = r"[eE][-+]?\d+"
_WITH_UNIT = r"[-+]?[$€£¥] ?[-+]?\d[\d.,]*|[-+]?\d[\d.,]* ?[%$€£¥]"


class Shape(Enum):
    """A value has the first of these that it matches."""

    BOOLEAN = "(?i:true|false)"
    WHOLE = rf"-?(?:0|[1-9]\d{{0,{EXACT_DIGITS - 1}}})"
    ZERO_LED = r"-?0\d{1,17}"
    LONG = rf"-?[1-9]\d{{{EXACT_DIGITS},{types.MAX_PRECISION - 1}}}|-?0\d{{18,{types.MAX_PRECISION - 1}}}"
    POINT_OR_THOUSANDS = r"-?[1-9]\d?\d?\.\d{3}"
    POINT = rf"[-+]?(?:\d*\.\d+(?:{_EXPONENT})?|\d+\.)"
    EITHER_MARK = rf"[-+]?(?:inf|NaN|\d+{_EXPONENT})"
    THOUSANDS = rf"-?[1-9]\d?\d?(?:{GROUP_MARK}\d{{3}})+"
    COMMA_OR_THOUSANDS = r"-?[1-9]\d?\d?,\d{3}"
    COMMA = rf"[-+]?(?:\d*|[1-9]\d?\d?(?:{GROUP_MARK}\d{{3}})+),\d+(?:{_EXPONENT})?"
    GROUPED_WHOLE = r"-?[1-9]\d?\d?(?:,\d{3}){2,4}"
    GROUPED_POINT = r"-?[1-9]\d?\d?(?:,\d{3})+\.\d+"
    DATE = dates.DATE
    DATETIME = dates.DATETIME
    ZONED = dates.ZONED
    TIME = dates.TIME
    TEXT = "(?s:.*)"


_WHOLE = {Shape.WHOLE, Shape.ZERO_LED, Shape.LONG}
_POINTS = {*_WHOLE, Shape.EITHER_MARK, Shape.POINT_OR_THOUSANDS, Shape.POINT}
_COMMAS = {*_POINTS - {Shape.POINT}, Shape.THOUSANDS, Shape.COMMA_OR_THOUSANDS, Shape.COMMA}
_COMMA_GROUPS = {Shape.COMMA_OR_THOUSANDS, Shape.GROUPED_WHOLE, Shape.GROUPED_POINT}
_GROUPED = (_POINTS | _COMMA_GROUPS) - {Shape.ZERO_LED, Shape.LONG}
_MOMENTS = {Shape.DATE, Shape.DATETIME, Shape.ZONED}
_DATES_AND_DATETIMES = ({Shape.DATE}, {Shape.DATETIME}, {Shape.DATE, Shape.DATETIME})
_AMOUNT_OR_DATE = "|".join(
    shape.value for shape in (_GROUPED | _COMMAS | _MOMENTS) - {Shape.ZERO_LED, Shape.LONG}
)


def shape_of(text: str) -> Shape:
    return next(shape for shape in Shape if re.fullmatch(shape.value, text, re.ASCII))


def _are(texts: Array, pattern: str) -> Array:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$")


@dataclass
class _Seen:
    shapes: set[Shape] = field(default_factory=set)
    fits_64_bits: bool = True
    orders: set[bool] = field(default_factory=set)
    """True for a date that has its day first, and False for one that has its month first."""
    needs_order: bool = False
    impossible: str | None = None
    """A value that looks like a date or a time, and is none."""
    count: int = 0
    null_words: set[str] = field(default_factory=set)
    doubt: str | None = None
    odd_one: str | None = None
    """A value that is the cause of the `doubt`."""


@dataclass
class Inference:
    """Is shown a file's columns, a block at a time. What one column shows can settle another."""

    parse_dates: bool = False
    day_first: bool | None = None
    decimal_comma: bool | None = None
    lossless: bool = False
    """Whether to leave ids as text if a number would lose some of them, and to look past spaces."""
    finds_null_words: bool = False
    commas_are_text: bool = False
    """Whether `1,5` stays text, as in Polars, unless `decimal_comma` is set."""
    comma_separates: bool = False
    _seen: defaultdict[str, _Seen] = field(default_factory=lambda: defaultdict(_Seen))

    def see(self, columns: Mapping[str, Array]) -> None:
        for name, texts in columns.items():
            seen = self._seen[name]
            if Shape.TEXT in seen.shapes:
                continue
            texts = (values.trimmed(texts) if self.lossless else texts).drop_null()
            if self.finds_null_words and (is_word := values.is_among(texts, _NULL_WORDS)).true_count:
                seen.null_words.update(texts.filter(is_word).unique().to_pylist())
                texts = texts.filter(pc.invert(is_word))
            self._see(seen, texts)

    def _see(self, seen: _Seen, texts: Array) -> None:
        left, seen.count = texts, seen.count + len(texts)
        while len(left):
            shape = shape_of(left[0].as_py())
            seen.shapes.add(shape)
            if shape is Shape.TEXT:
                if self.lossless and Shape.ZERO_LED not in seen.shapes:
                    self._note_odd_ones(seen, left)
                return
            left = left.filter(pc.invert(_are(left, shape.value)))
        if Shape.LONG in seen.shapes and seen.shapes <= _WHOLE:
            seen.fits_64_bits &= values.convert(texts, Spelling(types.INT64)).null_count == 0
            if pc.match_substring_regex(texts, r"^-?0\d").true_count:
                seen.shapes.add(Shape.ZERO_LED)
        if self.parse_dates and seen.shapes == {Shape.TIME}:
            self._note_impossible(seen, texts.filter(dates.parse_times(texts).is_null()))
        if self.parse_dates and seen.shapes <= _MOMENTS and len(texts):
            found = self._see_order(seen, texts)
            self._note_impossible(seen, texts.filter(~(found.valid | found.either)))

    @staticmethod
    def _note_odd_ones(seen: _Seen, texts: Array) -> None:
        """One "Total" or "-" makes a whole column text, whose order and maximum then surprise."""
        odd = texts.filter(pc.invert(_are(texts, _AMOUNT_OR_DATE)))
        if _are(odd, _WITH_UNIT).false_count == 0:
            seen.doubt = "its numbers have a unit. Take it off with replace(), and CAST what is left"
        elif 2 * len(odd) <= seen.count or (len(odd) < seen.count and len(odd.unique()) == 1):
            seen.doubt = (
                "some of its values are not numbers or dates. One that means null can go in null_values="
            )
        seen.odd_one = seen.doubt and texts[0].as_py()

    def see_dates(self, columns: Mapping[str, Array]) -> None:
        """Look for nothing but the order of day and month."""
        for name, texts in columns.items():
            self._see_order(self._seen[name], values.trimmed(texts))

    def _see_order(self, seen: _Seen, texts: Array) -> dates.Moments:
        found = dates.parse(texts, self.day_first)
        seen.orders |= {
            first for first in (True, False) if (found.day_first if first else found.month_first).any()
        }
        seen.needs_order |= bool(found.either.any())
        return found

    @staticmethod
    def _note_impossible(seen: _Seen, texts: Array) -> None:
        if len(texts) and seen.impossible is None:
            seen.impossible = texts[0].as_py()

    def is_text(self, name: str) -> bool:
        """Whether no further value could change its type."""
        return Shape.TEXT in self._seen[name].shapes

    def undecided_dates(self) -> list[str]:
        return [name for name, seen in self._seen.items() if seen.needs_order and self._order(seen) is None]

    def given(self, name: str, dtype: Type) -> Spelling:
        """The spelling of a column whose type the user has named."""
        seen = self._seen[name]
        has_commas = seen.shapes <= _COMMAS and self._uses_commas(seen)
        return Spelling(
            dtype, has_commas if self.decimal_comma is None else self.decimal_comma, self._order(seen)
        )

    def spelling(self, name: str) -> Spelling:
        seen = self._seen[name]
        found = self._spelling(seen)
        return found if found.dtype == types.STRING else replace(found, null_words=sorted(seen.null_words))

    def _spelling(self, seen: _Seen) -> Spelling:
        shapes = seen.shapes
        if shapes == {Shape.BOOLEAN}:
            return Spelling(types.BOOLEAN, inferred=True)
        if self.lossless and shapes & _COMMA_GROUPS and shapes <= _GROUPED and (found := self._grouped(seen)):
            return found
        if shapes and (shapes <= _POINTS or shapes <= _COMMAS):
            return self._number(seen)
        if self.parse_dates and shapes in ({Shape.TIME}, {Shape.ZONED}, *_DATES_AND_DATETIMES):
            return self._moment(seen)
        return Spelling(types.STRING, inferred=True, doubt=seen.doubt, example=seen.odd_one)

    def _grouped(self, seen: _Seen) -> Spelling | None:
        """`1,234.5` anywhere in the file shows that commas stand between thousands. `1,234` does not."""
        if self._uses_commas(seen) and seen.shapes <= _COMMAS:
            return None
        is_shown = any(
            Shape.GROUPED_POINT in each.shapes and each.shapes <= _GROUPED for each in self._seen.values()
        )
        if is_shown or self.decimal_comma is False:
            is_whole = seen.shapes <= {Shape.WHOLE, Shape.COMMA_OR_THOUSANDS, Shape.GROUPED_WHOLE}
            return Spelling(types.INT64 if is_whole else types.FLOAT64, thousands_comma=True, inferred=True)
        doubt = (
            "its commas may stand between thousands. Pass decimal_comma=False if they do, or True if they "
            "are decimal commas"
        )
        return Spelling(types.STRING, inferred=True, doubt=doubt)

    def _number(self, seen: _Seen) -> Spelling:
        shapes = seen.shapes
        has_lost_digits = Shape.LONG in shapes and not (shapes <= _WHOLE and seen.fits_64_bits)
        if self.lossless and (Shape.ZERO_LED in shapes or has_lost_digits):
            return Spelling(types.STRING, inferred=True)
        if shapes <= _WHOLE:
            return Spelling(types.INT64 if seen.fits_64_bits else types.decimal(0), inferred=True)
        has_comma = bool(shapes & {Shape.COMMA, Shape.COMMA_OR_THOUSANDS})
        # To Polars a column of only `1.234` stays text. A table has no other way to give it a type.
        is_told = self.lossless and self.decimal_comma and shapes <= _COMMAS
        if is_told or (self._uses_commas(seen) and (has_comma or shapes <= {*_WHOLE, Shape.EITHER_MARK})):
            return Spelling(types.FLOAT64, decimal_comma=True, inferred=True)
        if self.decimal_comma is not None:
            is_float = shapes <= _POINTS and not self.decimal_comma
            return Spelling(types.FLOAT64 if is_float else types.STRING, inferred=True)
        if Shape.COMMA in shapes or (has_comma and not self.comma_separates):
            doubt = "its commas may be decimal commas. Pass decimal_comma=True if they are, or False if not"
            return Spelling(types.STRING, inferred=True, doubt=doubt)
        if self._uses_commas(seen) and Shape.POINT not in shapes:
            remedy = "Pass" if self.lossless else "Give it a type in schema_overrides=, with"
            doubt = (
                "other columns have decimal commas, so its points or spaces may stand between thousands. "
                f"{remedy} decimal_comma=True if they do, or False if not"
            )
            return Spelling(types.STRING, inferred=True, doubt=doubt)
        return Spelling(types.FLOAT64 if shapes <= _POINTS else types.STRING, inferred=True)

    def _uses_commas(self, seen: _Seen) -> bool:
        if self.decimal_comma is not None:
            return self.decimal_comma
        if self.commas_are_text:
            return False
        shown = (Shape.COMMA in each.shapes and each.shapes <= _COMMAS for each in self._seen.values())
        return Shape.COMMA in seen.shapes or (not self.comma_separates and any(shown))

    def _moment(self, seen: _Seen) -> Spelling:
        if seen.shapes == {Shape.TIME}:
            return Spelling(types.STRING if seen.impossible else types.TIME, inferred=True)
        if seen.impossible or len(seen.orders) > 1:
            cause = (
                "some of its dates do not exist"
                if seen.impossible
                else "some of its dates have the day first, and some the month"
            )
            return Spelling(types.STRING, inferred=True, doubt=cause, example=seen.impossible)
        zone = "UTC" if Shape.ZONED in seen.shapes else None
        dtype = types.DATE if seen.shapes == {Shape.DATE} else pa.timestamp("us", zone)
        return Spelling(dtype, day_first=self._order(seen), inferred=True)

    def _order(self, seen: _Seen) -> bool | None:
        if self.day_first is not None:
            return self.day_first
        dated = (each.orders for each in self._seen.values() if each.shapes <= _MOMENTS)
        orders = seen.orders or set[bool]().union(*dated)
        return next(iter(orders)) if len(orders) == 1 else None
