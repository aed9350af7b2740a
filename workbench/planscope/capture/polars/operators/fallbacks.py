"""The operators of the red nodes that hand their work to Polars' in-memory engine."""

import re

from planscope.capture.polars.operators.building import Builder, describe_map, time_windows
from planscope.capture.polars.operators.context import Context, Description, Fields
from planscope.capture.polars.properties import Properties
from planscope.recording.expressions import Column, Expression, Unknown
from planscope.recording.operators import Aggregate, Function, Other, Project, TimeWindows
from planscope.recording.parsing import Assignment, parse_lines, parse_list, parse_named
from planscope.recording.parsing.trees import api_call

_SELECT = re.compile(r"SELECT \[\n(.*)\]", re.DOTALL)
_AGGREGATE = re.compile(r"AGGREGATE\[maintain_order: (true|false)\]\s+\[(.*)\]", re.DOTALL)
_MAP_GROUPS = re.compile(r"AGGREGATE\[maintain_order: \w+\]\s+MAP_GROUPS BY \[(.*)\]\s+FROM", re.DOTALL)
_UNIQUE = re.compile(
    r"UNIQUE\[maintain_order: (true|false), keep_strategy: (First|Last|Any|None)\] "
    r"BY (?:None|Some\(\[(.*)\]\))",
    re.DOTALL,
)
_COUNT = re.compile(r"FAST COUNT \(\w+\) \[(.*)\].*")
_COLUMNAR = re.compile(r"(.*) = ([\w.]+)\(\.\.\.\)", re.DOTALL)
_RUST_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_RUST_ESCAPE = re.compile(r"\\u\{(10[0-9a-f]{4}|(?!d[89a-f][0-9a-f]{2}\})[0-9a-f]{1,5})\}|\\(.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
_BY = "] BY ["


def _in_memory_map(description: Description, fields: Fields, context: Context) -> None:
    text = fields.properties.format_str or description.node.body
    if found := _SELECT.fullmatch(text):
        made = [line for line in parse_lines(found[1], context.names) if isinstance(line, Assignment)]
        description.op = Project(columns=dict(made), is_elementwise=False)
        description.columns = list(description.made)
    elif found := _MAP_GROUPS.fullmatch(text):
        keys = [key.expression for key in parse_list(found[1], context.names)]
        description.op = Function(method="map_groups", keys=keys)
    elif found := _AGGREGATE.fullmatch(text):
        _aggregate(description, found[2], found[1] == "true", context)
    elif found := _COUNT.fullmatch(text):
        description.op, description.remarks = Other(operation="count"), [f"rows of: {found[1]}"]
    elif found := _UNIQUE.fullmatch(text):
        description.columns = description.input_columns
        subset = [_RUST_ESCAPE.sub(_unescaped, name) for name in _RUST_STRING.findall(found[3] or "")]
        description.op = Other.model_validate(
            {
                "operation": "unique",
                "columns": subset or description.columns or [],
                "keep": found[2].lower(),
                "maintain_order": found[1] == "true",
            }
        )
    else:
        describe_map(description, fields, context)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _CONTROLS.get(escape[2], escape[2])


def _aggregate(description: Description, text: str, is_ordered: bool, context: Context) -> None:
    """A group-by over windows of time is labelled like any other. The logical plan tells them apart."""
    logical = _logical_group_bys(description, text, context)
    if logical:
        aggregates = [parse_named(each, context.names) for each in logical[0].aggs]
        keys = [parse_named(each, context.names) for each in logical[0].keys or logical[0].group_by]
    else:
        aggregates, keys = (parse_list(part, context.names) for part in text.rpartition(_BY)[::2])
    description.op = op = Aggregate(keys=dict(keys), aggregates=dict(aggregates), maintain_order=is_ordered)
    # Windows are in order unless a later step loses it. With only the label, that is all there is to go by.
    has_windows = any(node.type != "GroupBy" for node in logical) if logical else is_ordered
    if not has_windows:
        description.columns = list(description.made)
    elif len(logical) == 1:
        op.time_windows = time_windows(logical[0])
    else:
        op.time_windows = TimeWindows()


def _logical_group_bys(description: Description, text: str, context: Context) -> list[Properties]:
    """Those that the text could be of."""
    alike = [
        node
        for node in context.logical_nodes("GroupBy", "DynamicGroupBy", "RollingGroupBy")
        if text == ", ".join(node.aggs) + _BY + ", ".join(node.keys or node.group_by)
    ]
    own = context.logical.get(description.node.logical_key or -1)
    return [own] if own is not None and own in alike else alike


def _columnar_function(description: Description, fields: Fields, context: Context) -> None:
    """The label is only `name = rank(...)`. Each argument is the one column of an input."""
    description.op = project = Project(is_elementwise=False)
    found = _COLUMNAR.fullmatch(description.node.body)
    name, function = found.groups() if found else (fields.properties.name,) * 2
    if name is not None and function is not None:
        project.columns[name] = api_call(function, [_argument(each) for each in description.inputs], None)
        description.columns = [name] if found else None


def _argument(source: Description) -> Expression:
    return Unknown() if source.lone_column is None else Column(name=source.lone_column)


BUILDERS: dict[str, Builder] = {"in-memory-map": _in_memory_map, "columnar-function": _columnar_function}
