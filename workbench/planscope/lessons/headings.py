"""The headings that mean something in a lesson: "Phase 2", "Phases 2 to 4", "End", "Question", "Try this"."""

import re
from difflib import get_close_matches

from planscope.lessons.lesson import ParseError

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = rf"(\d{{1,6}}|(?:{'|'.join(_WORDS)})\b)"
_DASH = r"\-\u2013\u2014"
_REST = rf"\s*[:.)·{_DASH}]?\s*(?P<rest>.*)"
# A dash with spaces around it may also lead to a title, as in "Phase 2 - 3 joins at once".
_LINK = rf"(?P<link>[{_DASH}]|\s+to\s+|\s*(?:and|&|,)\s*|\s[{_DASH}]\s(?=\d+(?:$|:)))"
_PHASES = re.compile(rf"(?P<word>[a-z]+)\s*#?{_NUMBER}(?:{_LINK}{_NUMBER})?{_REST}", re.IGNORECASE)
_END = re.compile(rf"(?:the |at the )?end(?=\s*(?:$|[:.·]|\s[{_DASH}])){_REST}", re.IGNORECASE)
_QUESTION = re.compile(rf"(?:questions?|q(?= ?\d))(?:\s*\d+|(?=\s*(?:$|[:.{_DASH}]))){_REST}", re.IGNORECASE)
_EXPERIMENTS = re.compile(r"(?:try (?:this|these|it)|things to try)\b.*", re.IGNORECASE)


def phases_in(heading: str, line: int) -> tuple[range, str] | None:
    """The indexes of the phases that a heading names, and the heading in the usual spelling."""
    found = _PHASES.fullmatch(heading)
    word = found["word"].lower() if found else ""
    if found is None or word not in ("phase", "phases"):
        if heading.lower().strip(" :") == "phase" or get_close_matches(word, ["phase"], cutoff=0.78):
            raise ParseError(line, f'"{heading}" names no phase. Write it as in "## Phase 2".')
        return None
    first, last = (_number(text) for text in (found[2], found[4] or found[2]))
    if first == 0:
        raise ParseError(line, "phases count from 1. Text that comes before them needs no heading.")
    is_pair = (found["link"] or "").strip().lower() in ("and", "&", ",")
    if last < first or (is_pair and last != first + 1) or re.match(r"(,|and|&)\s*\d", found["rest"]):
        raise ParseError(line, f'"{heading}" is not a run of phases. Write it as in "## Phases 2 to 4".')
    name = f"Phase {first}" if first == last else f"Phases {first} to {last}"
    return range(first - 1, last), _titled(name, found["rest"])


def end_in(heading: str) -> str | None:
    found = _END.fullmatch(heading)
    return found and _titled("End", found["rest"])


def question_in(heading: str) -> str | None:
    """What follows the word "Question", which may be nothing."""
    found = _QUESTION.fullmatch(heading)
    return found and found["rest"]


def names_experiments(heading: str) -> bool:
    """Whether a heading is "Try this", under which a learner is asked to change the run."""
    return _EXPERIMENTS.fullmatch(heading) is not None


def _number(text: str) -> int:
    return int(text) if text.isdecimal() else _WORDS.index(text.lower())


def _titled(name: str, title: str) -> str:
    return f"{name}: {title}" if title else name
