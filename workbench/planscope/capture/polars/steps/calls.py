"""The calls that the tap has traced: their shapes, and their places in the user's code."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Required, TypedDict

from planscope.capture import job_code
from planscope.capture.morselflow.places import Places, Span
from planscope.capture.morselflow.steps import code_lines
from planscope.capture.polars.steps.shapes import Family, Shape
from planscope.capture.polars.steps.words import Words, names_in, words_in_text
from planscope.recording.model import Caller, CodeLine, Source, Step

MAKES_A_TABLE = re.compile(r"(Frame|Series|from_\w+)\(")
_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("join", "join_asof", "join_where"), "join"),
    **dict.fromkeys(("group_by.agg", "group_by.map_groups"), "group"),
    **dict.fromkeys(("sort", "top_k", "bottom_k"), "sort"),
    **dict.fromkeys(("concat", "union"), "union"),
    **dict.fromkeys(("explode", "unnest", "with_row_index", "unpivot", "map_batches", "merge_sorted"), "map"),
    **dict.fromkeys(("slice", "tail"), "slice"),
    **dict.fromkeys(("_filter", "drop_nulls", "drop_nans"), "filter"),
    **dict.fromkeys(("select", "select_seq", "with_columns", "with_columns_seq", "rename"), "compute"),
    **dict.fromkeys(("group_by", "group_by_dynamic", "rolling"), "nothing"),
    **dict.fromkeys(("cache", "clone", "drop", "set_sorted", "update"), "nothing"),
    "lazy": "table",
    "unique": "unique",
    "collect_all": "sinks",
}
"""By the function of Polars' that made the plan."""
_ON_EVERY_COLUMN = {
    "drop_nulls": ("is_not_null",),
    "drop_nans": ("is_not_nan", "is_nan", "is_null"),
    "fill_nan": ("fill_nan", "is_not_nan", "is_null", "when", "then", "otherwise"),
    "cast": ("cast",),
    **{name: (name,) for name in ("count", "max", "mean", "median", "min", "null_count", "quantile")},
    **{name: (name,) for name in ("reverse", "shift", "std", "sum", "var")},
}
"""The functions that each of these methods of a frame applies to its columns."""
_SQL_SIGNS: dict[Family, str] = {
    "join": r"\bjoin\b|\bfrom\b.*,",
    "group": r"\b(group|distinct|over)\b",
    "sort": r"\b(order|distinct)\b",
}
"""A SQL query has a node of each family only if its pattern, or a second SELECT, is found in it."""
_NAME_KEYS = ("by", "by_left_", "by_right_", "index_column", "name", "columns")


class Place(TypedDict):
    """Where a call was made."""

    file: str
    line: int
    span: list[int] | None
    """As Python gives it: both lines, and then both offsets in bytes."""


class TracedCall(TypedDict, total=False):
    """As the tap sends it. One without a place stands for a frame that was built out of its sight."""

    method: Required[str]
    builder: Required[str]
    inputs: Required[list[int]]
    place: Place | None
    caller: tuple[str, int] | None
    expressions: list[str]
    options: dict[str, Any]


class Written(NamedTuple):
    """One call, for matching and for the recording."""

    shape: Shape
    step: Step | None
    """None if it has no place."""
    call: TracedCall


class WrittenCalls:
    """The calls behind one query, inputs first. The last of them ran it."""

    def __init__(self, calls: Sequence[TracedCall]) -> None:
        self.calls: list[Written] = []
        self.steps: list[Step] = []
        self._places = Places()
        self._lines_with_rows: set[tuple[str, int]] = set()
        for file in {place["file"] for call in calls if (place := call.get("place"))}:
            job_code.refresh(file)
        for call in calls:
            inputs = [self.calls[number] for number in call["inputs"]]
            shape = _shape(call, [each.shape for each in inputs])
            self.calls.append(Written(shape, self._step(call, inputs), call))

    def _step(self, call: TracedCall, inputs: Sequence[Written]) -> Step | None:
        if (place := call.get("place")) is None:
            return None
        source, lines = (
            Source(file=place["file"], line=place["line"]),
            range(place["line"], place["line"] + 1),
        )
        if place["span"]:
            line, end_line, column, end_column = place["span"]
            span: Span = (line, column), (end_line, end_column)
            source, lines = (
                self._places.source_at(source.file, span),
                self._places.lines_at(source.file, span),
            )
        if caller := call.get("caller"):
            source.caller = Caller(file=caller[0], line=caller[1])
        if call["builder"] == "lazy" and any(_makes_a_table(source.file, line) for line in lines):
            self._lines_with_rows.update((source.file, line) for line in lines)
        ids = [each.step.id for each in inputs if each.step]
        self.steps.append(
            Step(id=f"s{len(self.steps) + 1}", method=call["method"], inputs=ids, source=source)
        )
        return self.steps[-1]

    def code(self, known: Sequence[CodeLine]) -> list[CodeLine]:
        """The steps' lines and their callers', but for those that may spell out a table's rows."""
        sources = [at for step in self.steps if step.source for at in (step.source, step.source.caller) if at]
        lines = {(at.file, at.line) for at in sources} - self._lines_with_rows
        lines -= {(each.file, each.line) for each in known}
        found = code_lines(line for line in lines if not _makes_a_table(*line))
        return sorted([*known, *found], key=lambda each: (each.file, each.line))


def without_the_runner(calls: list[TracedCall]) -> list[TracedCall]:
    """For a query that planscope ran itself. A sink that the user wrote keeps its place."""
    if calls and calls[-1]["builder"] in ("sink", "collect_all"):
        return [*calls[:-1], {**calls[-1], "place": None}]
    return calls


def _makes_a_table(file: str, line: int) -> bool:
    return bool(MAKES_A_TABLE.search(job_code.line_of(file, line)))


def _absent_from(sql: str) -> frozenset[Family]:
    if len(re.findall(r"\bselect\b", sql)) != 1:
        return frozenset()
    return frozenset(family for family, sign in _SQL_SIGNS.items() if not re.search(sign, sql, re.DOTALL))


def _family(builder: str) -> Family:
    if "sink" in builder:
        return "sink"
    if builder.startswith(("scan_", "_scan_")):
        return "scan"
    return _FAMILIES.get(builder, "compute" if builder in _ON_EVERY_COLUMN else "anything")


def _shape(call: TracedCall, inputs: list[Shape]) -> Shape:
    builder, options = call["builder"], call.get("options", {})
    expressions = [words_in_text(text) for text in call.get("expressions", [])]
    shape = Shape(
        _family(builder),
        inputs,
        keys=names_in(expressions) | {name for option in _NAME_KEYS for name in options.get(option, ())},
        has_open_keys=any(each.has_selector for each in expressions),
        expressions=expressions,
    )
    how = options.get("how", [""])[0]
    match shape.family:
        case "scan":
            shape.path = (options.get("source") or options.get("sources") or [None])[0]
        case "table":
            shape.keys, shape.rows = frozenset(options.get("columns", ())), options.get("rows")
        case "join":
            shape.variant = "asof" if builder == "join_asof" else how or None
            shape.has_open_keys |= how == "cross" or builder == "join_where"
        case "group" if inputs:
            shape.keys, shape.has_open_keys = inputs[0].keys, inputs[0].has_open_keys
            shape.expressions = [*expressions, *inputs[0].expressions]
        case "sort" if builder == "sort" and "descending" in options:
            shape.descending = options["descending"][0] == "True"
        case "unique":
            shape.has_open_keys |= not shape.keys
        case "union" if how.startswith("horizontal"):
            shape.family = "zip"
        case "map":
            shape.variant = builder
        case "anything" if "query" in options:
            shape.never_makes = _absent_from(options["query"][0].lower())
    if builder in _ON_EVERY_COLUMN:
        shape.expressions = [Words(functions=frozenset(_ON_EVERY_COLUMN[builder]), has_selector=True)]
    elif builder == "rename":
        pairs = zip(options.get("existing", ()), options.get("new", ()), strict=False)
        shape.expressions = [Words(frozenset([old]), name=new, is_aliased=True) for old, new in pairs]
    return shape
