"""The settings at the top of a lesson, between two lines of dashes.

They look like YAML, but format 1 also takes `Morsel Rows = 2` and `title: Joins: part 2`, which YAML does
not. That is the syntax of an INI file's section, so configparser reads them.
"""

import configparser
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import morselflow
import planscope_gallery
from morselflow.exceptions import ConfigError
from morselflow.optimizer import RULE_NAMES
from planscope.capture.morselflow.row_sampling import check_keep_rows
from planscope.lessons.lesson import ParseError
from planscope.queries.job import Options
from plantext import did_you_mean, listing

FORMAT = 1

# Lessons that leave a setting out rely on these, so they never change.
_DEFAULTS = {"threads": 1, "lanes": 2, "morsel_rows": 100_000, "scale": 0.01, "keep_rows": 100}

_RULE = re.compile(r"\s*(-{3,}|—+-*)\s*")
_COMMENT = re.compile(r"\s+#.*")
_SECTION = "settings"
_LIKE_A_VALUE = re.compile(r"[\d,._ ]+\w{0,3}|\w+_\w+")
_WHOLE_NUMBER = re.compile(r"\d+|\d{1,3}([,_ ]\d{3})+")


class Settings(NamedTuple):
    options: Options
    words: dict[str, str]
    """The title, the author and the date, where they are given."""
    length: int
    """The lines that they take up."""
    opens_on_overview: bool = False


def whole_number(text: str) -> int | None:
    return int(re.sub(r"\D", "", text)) if len(text) < 30 and _WHOLE_NUMBER.fullmatch(text) else None


def _count(text: str) -> int:
    if (number := whole_number(text)) is None:
        raise ValueError(f'"{text}" is not a whole number')
    return number


def _scale(text: str) -> float:
    try:
        scale = float(text)
    except ValueError:
        raise ValueError(f'"{text}" is not a number such as 0.01') from None
    planscope_gallery.check_scale(scale)
    return scale


def _rules(text: str) -> list[str]:
    names = [name.lower().replace("-", "_") for name in re.findall(r"\w[\w-]*", text)]
    if unknown := next((name for name in names if name not in RULE_NAMES), None):
        hint = did_you_mean(unknown, RULE_NAMES) or f" There are {listing(RULE_NAMES)}"
        raise ValueError(f'there is no rule "{unknown}".{hint}')
    return names


def _yes_or_no(text: str) -> bool:
    if (answer := _Parser.BOOLEAN_STATES.get(text.lower())) is None:
        raise ValueError(f'"{text}" is neither yes nor no')
    return answer


_OPTIONS: dict[str, Callable[[str], Any]] = {
    "morsel_rows": _count,
    "lanes": _count,
    "threads": _count,
    "memory_limit": str,
    "disabled_rules": _rules,
    "scale": _scale,
    "keep_rows": _count,
    "audit": _yes_or_no,
    "overview": _yes_or_no,
}
_OF_THE_ENGINE = ("morsel_rows", "lanes", "threads", "memory_limit")
_WORDS = ("title", "author", "date")
_KEYS = ("format", *_OPTIONS, *_WORDS)
_LISTS = ("disabled_rules", "author")


class _Parser(configparser.ConfigParser):
    """Reads one section, so that any other line in square brackets is an error."""

    SECTCRE = re.compile(rf"\[(?P<header>{_SECTION})\]")

    def optionxform(self, optionstr: str) -> str:
        return _key(optionstr)


def read_settings(lines: list[str]) -> Settings:
    """The settings at the top of a lesson's lines, or the defaults. Raises ParseError."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    if not _RULE.fullmatch(lines[start]):
        return Settings(Options.model_validate(_DEFAULTS), {}, 0)
    end = next((index for index in range(start + 1, len(lines)) if _RULE.fullmatch(lines[index])), None)
    if end is None:
        raise ParseError(start + 1, "the settings that start here need a line of --- after them.")

    block = {number: line.strip() for number, line in enumerate(lines[start + 1 : end], start + 2)}
    # A later format may have other settings, or spell them otherwise, so this comes before any complaint.
    if number := _line_of("format", block):
        _check_format(number, _parse({number: block[number]})["format"])
    given = _parse(block)
    values = {key: _value(key, _line_of(key, block), given[key]) for key in given if key in _OPTIONS}
    words = {key: given[key] for key in _WORDS if key in given}
    overview = values.pop("overview", False)
    return Settings(Options.model_validate(_DEFAULTS | values), words, end + 1, overview)


def refuse_stray_setting(line: str, number: int) -> None:
    """Raise ParseError for a setting among the text, which would be shown and not obeyed."""
    found = _Parser.OPTCRE.match(_COMMENT.sub("", line).strip())
    if not found or (reader := _OPTIONS.get(_key(found["option"]))) is None:
        return
    if reader is not _yes_or_no and _LIKE_A_VALUE.fullmatch(found["value"]):
        raise ParseError(number, "settings go at the very top of the file, between two lines of ---.")


def _check_format(line: int, text: str) -> None:
    version = whole_number(text.removesuffix(".0"))
    if not version:
        raise ParseError(line, f'format must be {FORMAT}, not "{text}".')
    if version > FORMAT:
        raise ParseError(
            line, f"this lesson is in format {version}, which needs a later release of planscope."
        )


def _parse(block: dict[int, str]) -> dict[str, str]:
    """The text of each setting. `block` holds consecutive lines, by their numbers in the file."""
    parser = _Parser(comment_prefixes=("#",), interpolation=None)
    # configparser continues a value on an indented line, so the items of a list are indented, and no others.
    lines = [f" {line}" if line.startswith("- ") else line for line in block.values()]
    # The section's header takes the place of the line before the block.
    offset = min(block, default=0) - 2
    try:
        parser.read_file([f"[{_SECTION}]", *lines])
    except configparser.DuplicateOptionError as error:
        problem = f"{error.option} is already set, on line {_line_of(error.option, block)}."
        raise ParseError(offset + (error.lineno or 0), problem) from None
    except configparser.DuplicateSectionError as error:
        raise _not_a_setting(offset + (error.lineno or 0), block) from None
    except configparser.ParsingError as error:
        raise _not_a_setting(offset + error.errors[0][0], block) from None
    return {key: _text_of(key, value, block) for key, value in parser[_SECTION].items()}


def _text_of(key: str, value: str, block: dict[int, str]) -> str:
    """A value without its quotes and its comment. The items of a list are joined with commas."""
    number = _line_of(key, block)
    if not key[0].isalpha():
        raise _not_a_setting(number, block)
    if key not in _KEYS:
        hint = did_you_mean(key, _KEYS) or f" There are {listing(_KEYS)}."
        raise ParseError(number, f'there is no setting "{key}".{hint}')
    first, *items = value.split("\n")
    if any(items) and key not in _LISTS:
        raise _not_a_setting(next(at for at in block if at > number and block[at].startswith("- ")), block)
    texts = [_COMMENT.sub("", first), *(item.removeprefix("- ") for item in items)]
    return ", ".join(filter(None, map(_unquoted, texts)))


def _line_of(key: str, block: dict[int, str]) -> int:
    """The first line that sets `key`, or 0. configparser keeps no line numbers."""
    settings = ((number, _Parser.OPTCRE.match(line)) for number, line in block.items())
    return next((number for number, found in settings if found and _key(found["option"]) == key), 0)


def _not_a_setting(number: int, block: dict[int, str]) -> ParseError:
    return ParseError(number, f'a setting looks like "morsel_rows: 10", not "{block[number][:60]}".')


def _value(key: str, line: int, text: str) -> Any:
    try:
        value = _OPTIONS[key](text)
        if key == "keep_rows":
            check_keep_rows(value)
        elif key in _OF_THE_ENGINE:
            morselflow.Config(**{key: value})
    except (ValueError, ConfigError) as error:
        problem = str(error) if str(error).startswith(key) else f"{key}: {error}"
        raise ParseError(line, problem if problem.endswith((".", "?")) else f"{problem}.") from None
    return value


def _key(text: str) -> str:
    return re.sub(r"[ -]+", "_", text.lower())


def _unquoted(text: str) -> str:
    quoted = re.fullmatch("[\"'“\u2018](.*)[\"'”\u2019]", text)
    return quoted[1] if quoted else text
