"""Reading the red steps. The first line of a whole step's detail says which operation it is."""

import re
from collections.abc import Sequence

from planscope.capture.polars.labels import Reader, as_it_is, carried, grouping, join
from planscope.capture.polars.reading import Context, Label, Reading
from planscope.capture.polars.steps import Step
from planscope.capture.polars.text import assignments, brief, col, columns_in, named, split_list, tidy

_AGGREGATE = re.compile(r"AGGREGATE\[maintain_order: (true|false)\] \[(.*)\] BY \[(.*)\]")
_UNIQUE = re.compile(
    r"UNIQUE\[maintain_order: (true|false), keep_strategy: (\w+)\] BY (?:None|Some\(\[(.*)\]\))"
)
_MAP_GROUPS = re.compile(r"AGGREGATE\[maintain_order: \w+\] MAP_GROUPS BY \[(.*)\] FROM")
_COUNT = re.compile(r"FAST COUNT \(\w+\) \[(.*)\].*")
_UNKNOWN = "..."
_METHODS = {"python_udf": "map_batches", "fill_null_with_strategy": "fill_null"}
_WITHOUT_OPTIONS = ("is_unique", "is_duplicated", "is_last_distinct", "product", "pct_change")


def _in_memory_map(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    text = tidy(" ".join(step.lines))
    if text == "OPAQUE_PYTHON":
        return Reading(["map", "map_batches(...)"], subject="map", python=["map_batches(...)"])
    if step.lines[:1] == ["SELECT ["]:
        made = dict(tidy(line).partition(" = ")[::2] for line in step.lines[1:-1])
        return Reading(["select", *assignments(made)], list(made), made, columns_in(made.values()))
    if found := _AGGREGATE.fullmatch(text):
        return _aggregate(found[1] == "true", split_list(found[2]), split_list(found[3]), context)
    if found := _MAP_GROUPS.fullmatch(text):
        keys = ", ".join(map(brief, split_list(found[1])))
        return Reading(["map_groups", f"keys: {keys}"], subject="map_groups", python=["map_groups(...)"])
    if found := _COUNT.fullmatch(text):
        return Reading(["count", f"rows of: {found[1]}"], subject="count")
    if found := _UNIQUE.fullmatch(text):
        subset = [name[1:-1] for name in split_list(found[3])] if found[3] else carried(inputs) or []
        detail = ["unique", f"subset: {', '.join(subset)}", f"keep: {found[2].lower()}"]
        return Reading(
            [*detail, f"maintain_order: {found[1]}"], carried(inputs), reads=subset, subject="unique"
        )
    return as_it_is(step, inputs, context)


def _aggregate(is_ordered: bool, aggregates: list[str], keys: list[str], context: Context) -> Reading:
    """A group-by over windows of time is labelled like any other. The logical plan tells them apart."""
    reading = grouping(dict(map(named, keys)), dict(map(named, aggregates)))
    twins = [
        node
        for node in context.logical_nodes("GroupBy", "DynamicGroupBy", "RollingGroupBy")
        if [tidy(text) for text in node.get("aggs", ())] == aggregates
    ]
    types = {node["type"] for node in twins}
    operation = "group-by" if types == {"GroupBy"} or not is_ordered else "aggregation"
    if is_ordered and len(twins) == 1 and types != {"GroupBy"}:
        [told] = twins
        operation = "dynamic-group-by" if types == {"DynamicGroupBy"} else "rolling-group-by"
        spans = [f"{name}: {told[name]}" for name in ("every", "period") if name in told]
        reading.detail.insert(0, ", ".join([f"index: {told.get('index_column')}", *spans]))
    if operation != "group-by":
        reading.columns = reading.reads = None
    reading.detail.insert(0, operation)
    reading.subject = operation
    return reading


def _in_memory_join(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    reading = join(step, inputs, context)
    reading.subject = "asof-join" if "strategy" in step.properties else "join"
    reading.detail.insert(0, reading.subject)
    return reading


def _columnar_function(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    """The label is only `name = rank(...)`. The operand and the arguments are the step's inputs."""
    labelled = list(Label(step).made().items())
    if len(labelled) != 1 or not inputs:
        return as_it_is(step, inputs, context)
    [(name, call)] = labelled
    function = call.partition("(")[0]
    operand, others = _operand(function, inputs[0], context), [each.lone_column for each in inputs[1:]]
    made = {name: call}
    if operand is not None:
        arguments = _arguments(function, _options(function, operand, context), others)
        made = {name: f"{operand}.{_METHODS.get(function, function)}({arguments})"}
    python = ["map_batches(...)"] if function == "python_udf" else []
    return Reading(assignments(made), [name], made, None, python=python)


def _operand(function: str, reading: Reading, context: Context) -> str | None:
    """The plan does not show where an expression begins, but the query's calls may."""
    if (expression := reading.lone_column) is None or reading.columns is None:
        return None
    columns = {column for name, column, _ in context.calls if name == function}
    if reading.columns[0] in columns and None not in columns:
        return col(reading.columns[0])
    return f"({expression})" if re.search(r"\) \S+ | \S+ col\(", expression) else expression


def _options(function: str, operand: str, context: Context) -> list[str | bool] | None:
    """Those of the call in the query that this must be, or None if it could be one of several."""
    calls = [(column, options) for name, column, options in context.calls if name == function]
    likely = [options for column, options in calls if column is not None and col(column) == operand]
    likely = likely or [options for column, options in calls if column is None]
    return likely[0] if likely and all(options == likely[0] for options in likely) else None


def _arguments(function: str, options: list[str | bool] | None, others: list[str | None]) -> str:
    """As they are written in Python, without the defaults."""
    match function, options, others:
        case "rank", [method, descending, *_], []:
            given = [f"method={method!r}"] * (method != "average")
            return ", ".join(given + ["descending=True"] * (descending is True))
        case "quantile", [interpolation], [str(share)]:
            return f"quantile={share}, interpolation={interpolation!r}"
        case "fill_null_with_strategy", [strategy, *_], []:
            return f"strategy={strategy!r}"
        case "cum_sum" | "cum_min" | "cum_max" | "cum_prod" | "cum_count", _, []:
            return "reverse=True"  # Forwards, each has a node of its own.
    given = [other or _UNKNOWN for other in others]
    return ", ".join(given if function in _WITHOUT_OPTIONS else [*given, _UNKNOWN])


READERS: dict[str, Reader] = {
    "in-memory-map": _in_memory_map,
    "in-memory-join": _in_memory_join,
    "columnar-function": _columnar_function,
}
