"""The user's names for the columns that Polars calls `_POLARS_TMP_7` and the like."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from planscope.capture.polars.operators.context import Description
from planscope.recording.expressions import Call, Expression, PythonCall, column_name, columns_in, walk
from planscope.recording.operators import expressions_of
from planscope.recording.trees import transformed

_TEMPORARY = re.compile(r"\b__?POLARS_\w+")


def is_temporary(name: str) -> bool:
    """Whether Polars made up the name."""
    return bool(_TEMPORARY.fullmatch(name))


def rename_temporaries(descriptions: Sequence[Description]) -> None:
    """A temporary goes by the column that it copies, or else by the one that it becomes.

    If there is none, or another column beside it has that name, it goes by what makes it, as `_rank_1`.
    """
    if not (names := _new_names(descriptions)):
        return

    def renamed(value: Any) -> Any:
        return names.get(value, value) if isinstance(value, str) else value

    for description in descriptions:
        if "POLARS_" in description.op.model_dump_json():  # To look is far quicker than to copy.
            description.op = transformed(description.op, renamed)
        description.columns = description.columns and [*map(renamed, description.columns)]
        description.remarks = [
            _TEMPORARY.sub(lambda found: renamed(found[0]), line) for line in description.remarks
        ]


def _new_names(descriptions: Sequence[Description]) -> dict[str, str]:
    definitions: defaultdict[str, list[Expression]] = defaultdict(list)
    copies: defaultdict[str, list[str]] = defaultdict(list)
    found_in: defaultdict[str, list[Description]] = defaultdict(list)
    mentioned: list[str] = []
    for description in descriptions:
        for name, expression in description.made.items():
            if (original := column_name(expression)) != name:
                definitions[name].append(expression)
                copies[original or ""].append(name)
        for name in description.columns or ():
            found_in[name].append(description)
        mentioned += columns_in(expressions_of(description.op))
        mentioned += _TEMPORARY.findall(" ".join(description.remarks))

    names: dict[str, str] = {}
    made_up: Counter[str] = Counter()
    taken = {description: set(description.columns or ()) for description in descriptions}
    for temporary in filter(is_temporary, dict.fromkeys([*definitions, *mentioned, *found_in])):
        made_by, nodes = definitions[temporary], found_in[temporary]
        original = column_name(made_by[0]) if len(made_by) == 1 else None
        new = None if original is None else names.get(original, original)
        if new is None or is_temporary(new):
            later = _later_names(temporary, copies)
            new = next((name for name in later if all(name not in taken[node] for node in nodes)), None)
        if new is None:
            stem = _stem(made_by[-1:])
            made_up[stem] += 1
            new = f"_{stem}_{made_up[stem]}"
        names[temporary] = new
        for node in nodes:
            taken[node].add(new)
    return names


def _stem(expressions: list[Expression]) -> str:
    """The name of the last function that they call."""
    for part in walk(expressions):
        if isinstance(part, Call) and part.form in ("method", "function"):
            return part.function.rpartition(".")[2]
        if isinstance(part, PythonCall):
            return "python_udf"
    return "column"


def _later_names(temporary: str, copies: Mapping[str, list[str]]) -> Iterator[str]:
    waiting, seen = deque([temporary]), {temporary}
    while waiting:
        for name in copies.get(waiting.popleft(), []):
            if not is_temporary(name):
                yield name
            elif name not in seen:
                seen.add(name)
                waiting.append(name)
