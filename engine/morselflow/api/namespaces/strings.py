"""`Expr.str`."""

from collections.abc import Iterable, Mapping, MappingView
from typing import TYPE_CHECKING, Any

from morselflow import types
from morselflow.api.arguments import Wrapper, as_expression, as_value, choice, whole_number
from morselflow.api.datatypes import Date, Datetime, Int64, IntoType, Time, TimeUnit, to_arrow
from morselflow.api.namespaces.base import Namespace
from morselflow.api.written import is_written
from morselflow.compute.text.patterns import escaped
from morselflow.compute.time.zones import Ambiguous
from morselflow.expressions.ops import strings, text_editing
from morselflow.expressions.ops.json_text import DecodeJson, MatchJsonPath
from morselflow.expressions.ops.literal import constant, value_of
from morselflow.expressions.ops.nested import ListToStruct
from morselflow.expressions.ops.time_text import ParseTime

if TYPE_CHECKING:
    from morselflow.api.expr import Expr

_LONGEST_PADDED = 2**31 - 1


class StringNamespace(Namespace):
    """The methods of `Expr.str`. A pattern is a regular expression, unless `literal` is set."""

    _polars_name = "str"

    def len_chars(self) -> "Expr":
        """The number of Unicode code points in each text."""
        return self._expr._apply(strings.LenChars())

    def len_bytes(self) -> "Expr":
        """The size of each text in UTF-8."""
        return self._expr._apply(strings.LenBytes())

    def to_uppercase(self) -> "Expr":
        """Each text in capitals."""
        return self._expr._apply(strings.Uppercase())

    def to_lowercase(self) -> "Expr":
        """Each text in small letters."""
        return self._expr._apply(strings.Lowercase())

    def contains(self, pattern: Any, *, literal: bool = False, strict: bool = True) -> "Expr":
        """Whether a regular expression, or with `literal` plain text, occurs in each text.

        Without `strict`, a pattern that is not valid gives null.
        """
        return self._expr._apply(strings.Contains(literal, strict), as_value(pattern))

    def starts_with(self, prefix: Any) -> "Expr":
        """Whether each text begins with `prefix`, which is not a pattern."""
        return self._expr._apply(strings.StartsWith(), as_value(prefix))

    def ends_with(self, suffix: Any) -> "Expr":
        """Whether each text finishes with `suffix`, which is not a pattern."""
        return self._expr._apply(strings.EndsWith(), as_value(suffix))

    def slice(self, offset: Any, length: Any = None) -> "Expr":
        """`length` characters from `offset` on, or all the rest. A negative offset counts from the end."""
        if isinstance(offset, str | Wrapper) or isinstance(length, str | Wrapper):
            return self._expr._apply(strings.SliceTextByRow(), as_expression(offset), as_expression(length))
        start = whole_number("offset", offset)
        stop = None if length is None else start + whole_number("length", length, 0)
        reaches_the_end = stop is not None and start < 0 <= stop
        return self._expr._apply(strings.SliceText(start, None if reaches_the_end else stop))

    def head(self, n: int) -> "Expr":
        """The first `n` characters or, if it is negative, all but the last `-n`."""
        return self._expr._apply(strings.SliceText(0, whole_number("n", n)))

    def tail(self, n: int) -> "Expr":
        """The last `n` characters or, if it is negative, all but the first `-n`."""
        return self._expr._apply(strings.SliceText(-whole_number("n", n), None if n else 0))

    def _call(self, method: str, *options: Any) -> "Expr":
        return self._expr._apply(text_editing.TextCall(method, options))

    def _strip(self, method: str, characters: str | None) -> "Expr":
        return self._call(method, None if characters is None else _text("characters", characters))

    def _pad(self, method: str, length: int, fill_char: str) -> "Expr":
        if len(_text("fill_char", fill_char)) != 1:
            raise ValueError(f"`fill_char` must be one character, not {fill_char!r}")
        return self._call(method, _padded_length(length), fill_char)

    def contains_any(self, patterns: Iterable[str | None], *, ascii_case_insensitive: bool = False) -> "Expr":
        """Whether one of these plain texts occurs in each text."""
        if isinstance(patterns, str | Wrapper):
            raise TypeError(f"`patterns` must be a list of texts here, not {patterns!r}")
        branches = [escaped(_text("patterns", each)) for each in patterns if each is not None]
        flags = "(?i-u)" if ascii_case_insensitive else ""
        pattern = value_of(as_value(flags + "|".join(branches) if branches else "[a&&b]"))
        data_count = None if is_written(patterns) else len(branches)
        return self._expr._apply(strings.Contains(), constant(pattern, types.STRING, data_count))

    def escape_regex(self) -> "Expr":
        """Each text as a pattern that matches just that text."""
        return self._call("escape_regex")

    def strip_chars(self, characters: str | None = None) -> "Expr":
        """Remove any of these characters from both ends. By default, remove white space."""
        return self._strip("strip_chars", characters)

    def strip_chars_start(self, characters: str | None = None) -> "Expr":
        """Remove any of these characters from the left end. By default, remove white space."""
        return self._strip("strip_chars_start", characters)

    def strip_chars_end(self, characters: str | None = None) -> "Expr":
        """Remove any of these characters from the right end. By default, remove white space."""
        return self._strip("strip_chars_end", characters)

    def strip_prefix(self, prefix: str) -> "Expr":
        """Remove `prefix` once from each text that starts with it."""
        return self._call("strip_prefix", _text("prefix", prefix))

    def strip_suffix(self, suffix: str) -> "Expr":
        """Remove `suffix` once from each text that ends with it."""
        return self._call("strip_suffix", _text("suffix", suffix))

    def pad_start(self, length: int, fill_char: str = " ") -> "Expr":
        """Fill each text up to `length` on the left. A longer one is not cut."""
        return self._pad("pad_start", length, fill_char)

    def pad_end(self, length: int, fill_char: str = " ") -> "Expr":
        """Fill each text up to `length` on the right. A longer one is not cut."""
        return self._pad("pad_end", length, fill_char)

    def zfill(self, length: int) -> "Expr":
        """Fill each text up to `length` with zeros on the left, after any minus sign."""
        return self._call("zfill", _padded_length(length))

    def reverse(self) -> "Expr":
        """Each text from its last character to its first."""
        return self._call("reverse")

    def to_titlecase(self) -> "Expr":
        """Start each word with a capital, and write the rest of it in small letters."""
        return self._call("to_titlecase")

    def replace(self, pattern: str, value: str, *, literal: bool = False, n: int = 1) -> "Expr":
        """Put `value` in the place of the first `n` matches. In it, `$1` stands for a group's text."""
        return self._call(
            "replace", _text("pattern", pattern), _text("value", value), literal, whole_number("n", n)
        )

    def replace_all(self, pattern: str, value: str, *, literal: bool = False) -> "Expr":
        """Put `value` in the place of every match. In it, `$1` stands for a group's text."""
        return self.replace(pattern, value, literal=literal, n=-1)

    def replace_many(
        self,
        patterns: Iterable[str] | Mapping[str, str],
        replace_with: Iterable[str] | None = None,
        *,
        ascii_case_insensitive: bool = False,
        leftmost: bool = False,
    ) -> "Expr":
        """Replace many plain texts in one pass. Give a dict, or two lists. One replacement serves all.

        Where matches overlap, the one that ends first wins. With `leftmost` it is the one that starts first,
        and then the one that is listed first.
        """
        if isinstance(patterns, Mapping) == (replace_with is not None):
            raise TypeError("give `patterns` as a dict, or else as a list together with `replace_with`")
        lists = (
            (patterns.keys(), patterns.values())
            if isinstance(patterns, Mapping)
            else (patterns, replace_with)
        )
        given = (list(each) if isinstance(each, MappingView | set) else each for each in lists)
        return self._expr._apply(
            text_editing.ReplaceMany(ascii_case_insensitive, leftmost), *map(as_value, given)
        )

    def json_decode(self, dtype: IntoType) -> "Expr":
        """Parse each text as JSON, into this type. A key that a struct lacks is left out."""
        return self._expr._apply(DecodeJson(to_arrow(dtype)))

    def json_path_match(self, json_path: Any) -> "Expr":
        """The first value that a path such as "$.items[0].id" finds in each JSON text, as text, or null."""
        return self._expr._apply(MatchJsonPath(), as_value(json_path))

    def extract(self, pattern: str, group_index: int = 1) -> "Expr":
        """The text of one group in the first match, or null. Group 0 is the whole match."""
        return self._call("extract", _text("pattern", pattern), whole_number("group_index", group_index, 0))

    def extract_all(self, pattern: str) -> "Expr":
        """A list of the matches in each text, which do not overlap."""
        return self._call("extract_all", _text("pattern", pattern))

    def extract_groups(self, pattern: str) -> "Expr":
        """A struct with a field for each group, which has the group's name or its number."""
        return self._expr._apply(text_editing.ExtractGroups(_text("pattern", pattern)))

    def find(self, pattern: str, *, literal: bool = False, strict: bool = True) -> "Expr":
        """Where the first match starts, counted from 0, or null if there is none."""
        return self._call("find", _text("pattern", pattern), literal, strict)

    def count_matches(self, pattern: str, *, literal: bool = False) -> "Expr":
        """How often the pattern occurs in each text, without overlaps."""
        return self._call("count_matches", _text("pattern", pattern), literal)

    def split(self, by: str, *, inclusive: bool = False, literal: bool = True, strict: bool = True) -> "Expr":
        """A list of the parts between the occurrences of `by`. With `inclusive`, each keeps its `by`."""
        if not literal:
            return self._call("split_regex", _text("by", by), inclusive, strict)
        return self._call("split_inclusive" if inclusive else "split", _text("by", by))

    def split_exact(self, by: str, n: int, *, inclusive: bool = False) -> "Expr":
        """A struct of the first `n + 1` parts."""
        return self.split(by, inclusive=inclusive)._apply(ListToStruct(whole_number("n", n, 0) + 1))

    def splitn(self, by: str, n: int) -> "Expr":
        """A struct of `n` parts, of which the last holds the rest."""
        return self._call("split", _text("by", by), whole_number("n", n, 1) - 1)._apply(ListToStruct(n))

    def join(self, delimiter: str = "", *, ignore_nulls: bool = True) -> "Expr":
        """All the column's texts as one, with `delimiter` between them."""
        return (self._expr.drop_nulls() if ignore_nulls else self._expr)._apply(
            text_editing.JoinTexts(delimiter)
        )

    def to_integer(self, *, dtype: IntoType = Int64, strict: bool = True) -> "Expr":
        """Parse each text as a whole number. Without `strict`, one that is none gives null."""
        return self._expr._apply(strings.SliceText(0)).cast(dtype, strict=strict)

    def strptime(
        self,
        dtype: IntoType,
        format: str | None = None,
        *,
        strict: bool = True,
        exact: bool = True,
        ambiguous: Ambiguous = "raise",
    ) -> "Expr":
        """Parse each text as a Date, a Datetime or a Time, by a `format` such as "%d.%m.%Y".

        With no format, it is inferred. Without `strict`, a text that does not fit gives null. Without
        `exact`, the format may fit anywhere in the text.
        """
        if dtype not in (Date, Datetime, Time):
            raise ValueError(f"`dtype` must be Date, Datetime or Time, not {dtype!r}")
        pattern = None if format is None else _text("format", format)
        target = to_arrow(Datetime(_unit_of(pattern)) if dtype is Datetime else dtype)
        return self._expr._apply(
            ParseTime(target, pattern, strict, exact, choice("ambiguous", ambiguous, Ambiguous))
        )

    def to_date(self, format: str | None = None, *, strict: bool = True, exact: bool = True) -> "Expr":
        """Parse each text as a Date. The options are those of `strptime`."""
        return self.strptime(Date, format, strict=strict, exact=exact)

    def to_time(self, format: str | None = None, *, strict: bool = True) -> "Expr":
        """Parse each text as a time of day. The options are those of `strptime`."""
        return self.strptime(Time, format, strict=strict)

    def to_datetime(
        self,
        format: str | None = None,
        *,
        time_unit: TimeUnit | None = None,
        time_zone: str | None = None,
        strict: bool = True,
        exact: bool = True,
        ambiguous: Ambiguous = "raise",
    ) -> "Expr":
        """Parse each text as a Datetime of this unit and zone. The other options are those of `strptime`."""
        dtype = Datetime(time_unit or _unit_of(format), time_zone)
        return self.strptime(dtype, format, strict=strict, exact=exact, ambiguous=ambiguous)


def _unit_of(format: str | None) -> TimeUnit:
    return "ms" if "3f" in (format or "") else "ns" if "9f" in (format or "") else "us"


def _padded_length(length: int) -> int:
    if whole_number("length", length, 0) > _LONGEST_PADDED:
        raise ValueError(f"`length` must be at most {_LONGEST_PADDED:,}, not {length:,}")
    return int(length)


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"`{name}` must be plain text here, not {value!r}")
    return value
