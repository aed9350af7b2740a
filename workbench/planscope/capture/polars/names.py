"""The user's names for the columns that Polars calls `_POLARS_TMP_7` and the like."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from planscope.capture.polars.reading import Reading
from planscope.capture.polars.text import bare_column, col

_TEMPORARY = re.compile(r"\b__?POLARS_\w+")
_CALL = re.compile(r"(?<!\w)(?!col\()(\w+)\(")


def renamed(text: str, names: Mapping[str, str]) -> str:
    return _TEMPORARY.sub(lambda found: names.get(found[0], found[0]), text)


def names_for(readings: Sequence[Reading]) -> dict[str, str]:
    """A temporary goes by the column that it copies, or else by the one that it becomes.

    If there is none, or another column beside it has that name, it goes by what makes it, as `_rank_1`.
    """
    definitions: defaultdict[str, list[str]] = defaultdict(list)
    copies: defaultdict[str, list[str]] = defaultdict(list)
    beside: defaultdict[str, set[str]] = defaultdict(set)
    for reading in readings:
        for name, expression in reading.made.items():
            if expression != col(name):
                definitions[name].append(expression)
                copies[bare_column(expression) or ""].append(name)
        for name in filter(_TEMPORARY.fullmatch, reading.columns or ()):
            beside[name].update(reading.columns or ())

    names: dict[str, str] = {}
    made_up: Counter[str] = Counter()
    mentioned = (name for reading in readings for line in reading.detail for name in _TEMPORARY.findall(line))
    for temporary in dict.fromkeys([*filter(_TEMPORARY.fullmatch, definitions), *mentioned]):
        made_by = definitions[temporary]
        original = bare_column(made_by[0]) if made_by else None
        original = names.get(original or "", original)
        if original and len(made_by) == 1 and not _TEMPORARY.fullmatch(original):
            names[temporary] = original
            continue
        taken = {names.get(name, name) for name in beside[temporary]}
        free = (name for name in _later_names(temporary, copies) if name not in taken)
        if not (name := next(free, "")):
            *_, stem = "column", *_CALL.findall("".join(made_by[-1:]))
            made_up[stem] += 1
            name = f"_{stem}_{made_up[stem]}"
        names[temporary] = name
    return names


def _later_names(temporary: str, copies: Mapping[str, list[str]]) -> Iterator[str]:
    waiting, seen = [temporary], {temporary}
    while waiting:
        for name in copies.get(waiting.pop(0), []):
            if not _TEMPORARY.fullmatch(name):
                yield name
            elif name not in seen:
                seen.add(name)
                waiting.append(name)
