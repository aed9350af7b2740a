"""Sentences on an audited join, for findings and for the list of steps."""

from planscope.analysis.units import plural
from planscope.recording.audits import JoinSide
from plantext import printable

_DIFFERENCES = {
    "case": "letter case",
    "spaces": "spaces at the ends",
    "leading-zeros": "leading zeros",
    "time-of-day": "the time of day",
}


def near_miss_sentence(side: JoinSide) -> str | None:
    """Such as "12 of them would match but for letter case."."""
    if not (total := side.near_misses.get("any")):
        return None
    alone = {_DIFFERENCES[kind]: rows for kind, rows in side.near_misses.items() if kind != "any"}
    if list(alone.values()) == [total]:
        return f"{total:,} would match but for {next(iter(alone))}."
    parts = [f"{name} ({rows:,})" for name, rows in alone.items() if rows]
    if sum(alone.values()) < total:
        parts.append(f"a mix of {_joined(list(alone), 'and')}")
    return f"{total:,} would match but for {_joined(parts, 'or')}."


def _joined(parts: list[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else parts[0]


def examples(keys: list[str], limit: int = 3) -> str:
    """A few sample keys. Commas are taken, by keys of several columns."""
    shown = [printable(key, 60) for key in keys[:limit]]
    return "; ".join(shown)


def part_of(part: int, whole: int, noun: str) -> str:
    """Such as "450 of 1,000 keys"."""
    return f"{part:,} of {plural(whole, noun)}"
