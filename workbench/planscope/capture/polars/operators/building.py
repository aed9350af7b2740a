"""A streaming node's operator from its fields: a function for each kind, and the table of them at the end."""

import re
from collections.abc import Callable
from itertools import zip_longest
from pathlib import PurePath
from typing import Any

from planscope.capture.polars.operators.context import Context, Description, Fields
from planscope.capture.polars.operators.joins import describe_join
from planscope.capture.polars.properties import Properties, SortColumn
from planscope.recording.expressions import Call, Column, Expression, Literal, column_name
from planscope.recording.operators import (
    Aggregate,
    Filter,
    Function,
    Other,
    Project,
    Scan,
    Sink,
    Slice,
    Sort,
    SortKey,
    TimeWindows,
    Window,
)
from planscope.recording.trees import terms, transformed, within_limits
from plantext import rows

Builder = Callable[[Description, Fields, Context], None]
"""Sets a description's `op`, and its `columns` and `remarks` if it has any."""

_FORMAT = re.compile(r".*\[(\w+)\]|(\w+)-sink")
_EXPLODE = re.compile(r"EXPLODE \[(.*)\](?:, \w+: \w+)*", re.DOTALL)
_PROJECT_LINE = re.compile(r"^project: ((\d+) total.*)", re.MULTILINE)


def describe_unknown(description: Description, fields: Fields, context: Context) -> None:
    """A node of a kind that is not known keeps the lines of its label."""
    description.remarks = [line.strip() for line in description.node.body.split("\n") if line.strip()]


def columns_in_file(scan: Properties, context: Context) -> int | None:
    """How many columns the scan's files have."""
    return context.columns_by_file.get(scan.first_source)


def _with(columns: list[str] | None, more: list[str] | None) -> list[str] | None:
    return None if columns is None or more is None else list(dict.fromkeys([*columns, *more]))


def _format(kind: str) -> str | None:
    found = _FORMAT.fullmatch(kind)
    return found and (found[1] or found[2])


def _file_scan(description: Description, fields: Fields, context: Context) -> None:
    properties, body = fields.properties, description.node.body
    description.op = scan = Scan(
        format=properties.scan_type or _format(description.node.kind),
        filters=terms(fields.conditions),
        slice=properties.pre_slice and Slice(offset=properties.pre_slice[0], length=properties.pre_slice[1]),
        row_index=properties.row_index_name,
    )
    if properties.first_source:
        path, others = PurePath(properties.first_source.partition("?")[0]), properties.num_sources - 1
        scan.table = _table_name(path, has_others=others > 0)
        description.remarks = [f"{path.name} and {others} more" if others else path.name]
    else:
        description.remarks = body.split("\n")[:1]

    projected, drawn = properties.projected_file_columns, _PROJECT_LINE.search(body)
    if projected is not None and (in_file := columns_in_file(properties, context)):
        description.remarks.append(f"project: {len(projected)} of {in_file} columns")
    elif drawn:
        description.remarks.append(f"project: {drawn[1]}")
    added = [properties.row_index_name, *(properties.hive_columns or ()), properties.include_file_paths]
    columns = _with(projected, [name for name in added if name])
    if columns is not None and drawn and drawn[2] == str(len(columns)):
        description.columns = columns


def _table_name(first_file: PurePath, *, has_others: bool) -> str:
    """A table of several files goes by their folder, and a hive table by the one above its partitions."""
    if not has_others and "=" not in first_file.parent.name:
        return first_file.stem
    folders = (folder.name for folder in first_file.parents if "=" not in folder.name)
    return next(folders, "") or first_file.stem


def _table_scan(description: Description, fields: Fields, context: Context) -> None:
    properties = fields.properties
    description.op, description.columns = Scan(format="memory"), properties.schema_names
    if properties.n_rows is not None:
        description.remarks = [rows(properties.n_rows)]


def _python_scan(description: Description, fields: Fields, context: Context) -> None:
    description.op = Scan(format="python", filters=terms(fields.conditions))
    description.columns = fields.properties.projection or fields.properties.schema_names


def _sink(description: Description, fields: Fields, context: Context) -> None:
    kind, properties = description.node.kind, fields.properties
    format = "memory" if kind == "in-memory-sink" else _format(kind) or properties.file_format
    description.op, description.columns = Sink(format=format and format.lower()), description.input_columns
    description.remarks = [path for path in (properties.target, properties.base_path) if path]


def _select(description: Description, fields: Fields, context: Context) -> None:
    description.op = Project(columns=dict(fields.made))
    description.columns = list(description.made)


def _with_columns(description: Description, fields: Fields, context: Context) -> None:
    description.op = Project(columns=dict(fields.made), keeps_others=True)
    description.columns = _with(description.input_columns, list(description.made))


def _window(description: Description, fields: Fields, context: Context) -> None:
    description.op = Window(columns=dict(fields.made), partition_by=[key.expression for key in fields.keys])
    description.columns = _with(description.input_columns, list(description.made))


def _add_column(description: Description, name: str, expression: Expression) -> None:
    description.op = Project(columns={name: expression}, keeps_others=True, is_elementwise=False)


def _row_index(description: Description, fields: Fields, context: Context) -> None:
    name = fields.properties.name or ""
    _add_column(description, name, Call(function="row_index", form="function"))
    description.columns = _with([name], description.input_columns)


def _first_distinct(description: Description, fields: Fields, context: Context) -> None:
    _, is_named, name = description.node.body.rpartition("\nout: ")
    keys = [key.expression for key in fields.keys]
    operand = keys[0] if len(keys) == 1 else Call(function="struct", form="function", args=keys)
    if is_named:
        _add_column(description, name, within_limits(Call(function="is_first_distinct", args=[operand])))
        description.columns = _with(description.input_columns, [name])


def _along_a_column(description: Description, fields: Fields, context: Context) -> None:
    """Such a node changes a column's values and keeps its name, and Polars says neither."""
    node = description.node
    name = description.inputs[0].lone_column if description.inputs else None
    describe_unknown(description, fields, context)
    description.op = project = Project(is_elementwise=False)
    if name is None:
        return
    function = node.kind.replace("-", "_")
    if node.kind == "rolling-fixed-window-function" and description.remarks:
        function = description.remarks.pop(0)
    has_options = len(node.inputs) > 1 or description.remarks or node.kind.startswith("ewm")
    project.columns[name] = Call(
        function=function, args=[Column(name=name)], options=None if has_options else {}
    )
    description.columns = [name]


def _filter(description: Description, fields: Fields, context: Context) -> None:
    conditions = terms(fields.conditions)
    is_dynamic = [isinstance(each, Call) and each.function == "dynamic_predicate" for each in conditions]
    description.op = Filter(conditions=conditions, is_internal=bool(conditions) and all(is_dynamic))
    description.columns = description.input_columns


def _slice(description: Description, fields: Fields, context: Context) -> None:
    offset, length = fields.properties.offset, fields.properties.length
    bounds = Slice(offset=offset if isinstance(offset, int) else None, length=length)
    description.op, description.columns = Other(operation="slice", slice=bounds), description.input_columns


def _sort(description: Description, fields: Fields, context: Context) -> None:
    keys, properties = [key.expression for key in fields.keys], fields.properties
    directions = properties.sort_columns
    name = column_name(keys[0]) if len(keys) == 1 and description.inputs else None
    packed = description.inputs[0].made.get(name) if name else None
    if isinstance(packed, Call) and packed.function == "row_encode":
        # Several keys are first packed into one, with their directions. The logical plan still has those.
        keys, logical = packed.args, context.logical.get(description.node.logical_key or -1)
        directions = logical.sort_columns if logical else []
    description.op = sort = Sort(keys=_sort_keys(keys, directions))
    match properties.slice:
        case [int(offset), int(length), *_]:
            sort.slice = Slice(offset=offset, length=length)
    description.columns = description.input_columns


def _sort_keys(keys: list[Expression], directions: list[SortColumn]) -> list[SortKey]:
    if len(keys) != len(directions):
        return [SortKey(expression=key) for key in keys]
    return [
        SortKey(expression=key, descending=direction.descending, nulls_last=direction.nulls_last)
        for key, direction in zip(keys, directions, strict=True)
    ]


def _top_k(description: Description, fields: Fields, context: Context) -> None:
    """Its second input gives k. It keeps the largest values, unless a key is reversed."""
    properties, bounds = fields.properties, Slice(offset=0)
    reverse = properties.reverse if isinstance(properties.reverse, list) else []
    directions = [
        SortColumn(expr="", descending=not is_reversed, nulls_last=bool(nulls_last))
        for is_reversed, nulls_last in zip_longest(reverse, properties.nulls_last)
    ]
    match [k for source in description.inputs[1:] for k in source.made.values()]:
        case [Literal(value=int(length))]:
            bounds.length = length
    description.op = Sort(keys=_sort_keys([key.expression for key in fields.keys], directions), slice=bounds)
    description.columns = description.input_columns


def _group_by(description: Description, fields: Fields, context: Context) -> None:
    """Its aggregates are written out in full, without the temporary columns that they begin with."""
    inputs: dict[str, Expression] = {}

    def inlined(part: Any) -> Any:
        return inputs.get(part.name, part) if isinstance(part, Column) else part

    for name, expression in fields.aggregate_inputs:  # Each may use those before it.
        inputs[name] = within_limits(transformed(expression, inlined))
    aggregates = {name: within_limits(transformed(expression, inlined)) for name, expression in fields.made}
    description.op = Aggregate(keys=dict(fields.keys), aggregates=aggregates)
    description.columns = list(description.made)


def time_windows(node: Properties) -> TimeWindows:
    """Those of a dynamic or a rolling group-by."""
    options = (node.offset, node.closed_window, node.label, node.start_by, node.include_boundaries)
    is_plain = None if None in options else options == ("0s", "Left", "Left", "WindowBound", False)
    return TimeWindows(index=node.index_column, every=node.every, period=node.period, is_plain=is_plain)


def _group_by_time(description: Description, fields: Fields, context: Context) -> None:
    windows = time_windows(fields.properties)
    description.op = Aggregate(aggregates=dict(fields.made), maintain_order=True, time_windows=windows)
    description.columns = None if windows.index is None else _with([windows.index], list(description.made))


def _zip(description: Description, fields: Fields, context: Context) -> None:
    names = [source.columns for source in description.inputs]
    description.op = Other(operation="zip")
    if None not in names:
        description.columns = _with([], [name for columns in names for name in columns or ()])


def _carrier(description: Description, fields: Fields, context: Context) -> None:
    kind = description.node.kind
    if kind.endswith("union"):
        description.op = Other(operation="union", maintain_order=kind == "ordered-union")
    else:
        description.op = Other(operation="multiplexer" if kind == "multiplexer" else "merge-sorted")
    description.columns = description.input_columns


def describe_map(description: Description, fields: Fields, context: Context) -> None:
    """A function of a whole frame, which Polars describes only in words."""
    text = fields.properties.format_str or description.node.body
    if text == "OPAQUE_PYTHON":
        description.op = Function()
    elif exploded := _EXPLODE.fullmatch(text):
        description.op = Other(operation="explode", columns=context.names.split(exploded[1]))
        description.columns = description.input_columns
    else:
        describe_unknown(description, fields, context)
        if text.startswith("UNPIVOT"):
            description.op = Other(operation="unpivot")
        elif text.startswith("hint."):
            description.columns = description.input_columns


_KINDS: dict[Builder, str] = {
    _file_scan: "multi-scan",
    _table_scan: "in-memory-source",
    _python_scan: "python-scan streaming-python-scan",
    _sink: "in-memory-sink parquet-sink ipc-sink csv-sink ndjson-sink callback-sink file-sink partition-sink "
    "partition-keyed partition-file-size",
    _select: "select input-independent-select",
    _with_columns: "with-columns",
    _window: "window scalar-window",
    _row_index: "with-row-index",
    _first_distinct: "is-first-distinct",
    _along_a_column: "cum_sum cum_min cum_max cum_count cum_prod shift reverse forward_fill backward_fill "
    "interpolate rle rle_id peak_min peak_max gather gather_every ewm-mean ewm-sum ewm-var ewm-std "
    "rolling-fixed-window-function",
    _filter: "filter",
    _slice: "slice",
    _sort: "sort",
    _top_k: "top-k bottom-k",
    _group_by: "group-by sorted-group-by reduce",
    _group_by_time: "dynamic-group-by rolling-group-by",
    describe_join: "equi-join semi-join anti-join semi-anti-join cross-join range-join merge-join asof-join "
    "is-in is-not-in in-memory-join",
    _zip: "zip zip-broadcast zip-strict zip-null-extend",
    _carrier: "multiplexer ordered-union unordered-union merge-sorted",
    describe_map: "map",
}
BUILDERS = {kind: builder for builder, kinds in _KINDS.items() for kind in kinds.split()}
