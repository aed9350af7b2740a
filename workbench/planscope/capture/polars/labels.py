"""Reading the steps that stream: a function for each kind, and the table of them at the end."""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePath

from morselflow.text import rows
from planscope.capture.polars.reading import Context, Label, Reading
from planscope.capture.polars.steps import Step
from planscope.capture.polars.text import assignments, bare_column, brief, col, columns_in, tidy

Reader = Callable[[Step, Sequence[Reading], Context], Reading]

_WINDOW = re.compile(r"offset: (-?\d+), len: (\d+)")
_VALIDATIONS = {"ManyToOne": "m:1", "OneToMany": "1:m", "OneToOne": "1:1"}


def carried(inputs: Sequence[Reading]) -> list[str] | None:
    return inputs[0].columns if inputs else None


def _with(columns: list[str] | None, more: Sequence[str] | None) -> list[str] | None:
    return None if columns is None or more is None else list(dict.fromkeys([*columns, *more]))


def as_it_is(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    return Reading([tidy(line) for line in step.lines])


def _carrier(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    return Reading(step.lines, carried(inputs), reads=[])


def _sink(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    target = step.properties.get("target")
    return Reading([*([str(target)] if target else []), *step.lines], carried(inputs))


def _scan(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    options, told = Label(step).options, step.properties
    path, others = told.get("first_source"), told.get("num_sources", 1) - 1
    name = PurePath(path.partition("?")[0]) if path else None
    detail = [name.name + (f" and {others} more" if others else "")] if name else step.lines[:1]
    detail += [f"filter: {options['filter']}"] if "filter" in options else []
    if window := _WINDOW.fullmatch(options.get("slice", "")):
        detail.append(f"slice: offset {window[1]}, length {window[2]}")
    columns = told.get("projected_file_columns")
    if columns is not None and (in_file := columns_in_file(step, context)):
        detail.append(f"project: {len(columns)} of {in_file} columns")
    elif "project" in options:
        detail.append(f"project: {options['project']}")
    added = [told.get("row_index_name"), *(told.get("hive_columns") or ()), told.get("include_file_paths")]
    columns = _with(columns, [name for name in added if name])
    is_complete = columns is not None and options.get("project", "").startswith(f"{len(columns)} total")
    return Reading(
        detail,
        columns if is_complete else None,
        reads=columns_in([options.get("filter", "")]),
        subject=(others and name.parent.name) or name.stem if name else None,
    )


def columns_in_file(scan: Step, context: Context) -> int | None:
    path = scan.properties.get("first_source")
    same = (node for node in context.logical_nodes("Scan") if node.get("first_source") == path)
    return next((len(node["file_columns"]) for node in same if node.get("file_columns")), None)


def _table(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    columns, height = step.properties.get("schema_names"), step.properties.get("n_rows")
    listed = Label(step).options.get("cols", "") if columns is None else ", ".join(columns)
    return Reading([*([] if height is None else [rows(height)]), f"columns: {listed}"], columns, reads=[])


def _select(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    made = Label(step).made()
    computed = [expression for name, expression in made.items() if expression != col(name)]
    reading = Reading(assignments(made), list(made), made, columns_in(computed))
    if inputs and bare_column(reading.lone_column or ""):
        reading.passed_on = inputs[0].lone_column
    return reading


def _with_columns(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    reading = _select(step, inputs, context)
    reading.columns = _with(carried(inputs), reading.columns)
    return reading


def _window(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    reading = _with_columns(step, inputs, context)
    reading.subject = Label(step).options.get("partition by")
    return reading


def _filter(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    conditions = Label(step).expressions()
    return Reading(conditions, carried(inputs), reads=columns_in(conditions))


def _slice(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    window = _WINDOW.fullmatch("".join(step.lines))
    detail = [f"offset: {window[1]}", f"length: {window[2]}"] if window else step.lines
    return Reading(detail, carried(inputs), reads=[])


def _sort(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    keys = Label(step).expressions()
    encoded = inputs[0].made.get(brief(keys[0]), "") if len(keys) == 1 else ""
    if ".row_encode(" in encoded:  # Several keys are first packed into one, and their directions with them.
        by = ", ".join(columns_in([encoded]))
        return Reading([f"by: {by}"], carried(inputs), reads=columns_in(keys), subject=by)
    ways = [
        " descending" * way.get("descending", False) + " nulls last" * way.get("nulls_last", False)
        for way in step.properties.get("sort_columns", [{}] * len(keys))
    ]
    detail = [f"by: {', '.join(brief(key) + way for key, way in zip(keys, ways, strict=False))}"]
    if window := step.properties.get("slice"):
        detail.append(f"slice: offset {window[0]}, length {window[1]}")
    detail += [f"k: {k}" for reading in inputs[1:] for k in reading.made.values()]
    return Reading(detail, carried(inputs), reads=columns_in(keys), subject=", ".join(map(brief, keys)))


def grouping(keys: dict[str, str], aggregates: dict[str, str]) -> Reading:
    return Reading(
        [*([f"keys: {', '.join(assignments(keys))}"] if keys else []), *assignments(aggregates)],
        list(keys | aggregates),
        keys | aggregates,
        columns_in([*keys.values(), *aggregates.values()]),
        subject=", ".join(keys) or None,
    )


def _group_by(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    label = Label(step)
    key = label.options.get("key") or label.options.get("index column")
    reading = grouping({key: col(key)} if key else label.made("key"), label.made("aggs"))
    fused = label.made("fused agg inputs")
    reading.detail += [
        f"{name}: {label.options[name]}" for name in ("every", "period") if name in label.options
    ]
    reading.detail += [f"input: {line}" for line in assignments(fused)]
    reading.made |= fused
    reading.reads = [name for name in columns_in(reading.made.values()) if name not in fused]
    return reading


def join(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    label, told = Label(step), step.properties
    left, right = label.expressions("left_on"), label.expressions("right_on")
    pairs = zip(map(brief, left), map(brief, right), strict=False)
    # Polars does not say how the keys of a range join are compared.
    sign = " with " if step.kind == "range-join" or told.get("type") == "InMemoryIEJoin" else " = "
    on = ", ".join(one if one == other else f"{one}{sign}{other}" for one, other in pairs)
    how = label.options.get("how", "").lower()
    options = {
        "on": on,
        "how": how,
        "by": ", ".join(told.get("left_by") or ()),
        "strategy": str(told.get("strategy", "")).lower(),
        "filter": label.options.get("fused predicate", "").partition(" = ")[2],
        "maintain_order": str(told.get("maintain_order") or "").removeprefix("none"),
        "validate": _VALIDATIONS.get(told.get("validation", "")),
    }
    return Reading(
        [f"{name}: {value}" for name, value in options.items() if value],
        _joined_columns(step, inputs, how, left, right),
        reads=columns_in([*left, *right, options["filter"] or ""]),
        subject=on or None,
    )


def _joined_columns(
    step: Step, inputs: Sequence[Reading], how: str, left_keys: list[str], right_keys: list[str]
) -> list[str] | None:
    if step.kind in ("semi-join", "anti-join") or how in ("semi", "anti"):
        return carried(inputs)
    told = step.properties
    if len(inputs) != 2 or "suffix" not in told or "strategy" in told:
        return None
    left, right = inputs[0].columns, inputs[1].columns
    if left is None or right is None:
        return None
    by_default = told.get("coalesce") == "JoinSpecific" and how in ("inner", "left", "right")
    if by_default or told.get("coalesce") == "CoalesceColumns":
        if how == "right":
            left = [name for name in left if name not in map(bare_column, left_keys)]
        else:
            right = [name for name in right if name not in map(bare_column, right_keys)]
    return [*left, *(name + told["suffix"] * (name in left) for name in right)]


def _zip(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    columns: list[str] | None = []
    for reading in inputs:
        columns = _with(columns, reading.columns)
    return Reading([], columns, reads=[])


def _row_index(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    name = Label(step).options.get("name", "")
    return Reading([f"{name} = row index"], _with([name], carried(inputs)), {name: "index()"}, [])


def _first_distinct(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    options = Label(step).options
    made = {options.get("out", ""): f"{col(options.get('key', ''))}.is_first_distinct()"}
    return Reading(assignments(made), list(made), made, columns_in(made.values()))


def _along_a_column(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    """Such a step changes a column's values and keeps its name, and its label says neither."""
    columns = carried(inputs)
    if columns is None or len(columns) != 1:
        return as_it_is(step, inputs, context)
    method = step.properties.get("name") or step.kind.replace("-", "_")
    made = {columns[0]: f"{col(columns[0])}.{method}({'...' * (len(inputs) > 1)})"}
    return Reading([*assignments(made), *step.lines[1:]], columns, made, columns)


def _map(step: Step, inputs: Sequence[Reading], context: Context) -> Reading:
    if step.lines == ["OPAQUE_PYTHON"]:
        return Reading(["map_batches(...)"], python=["map_batches(...)"])
    if exploded := re.fullmatch(r"EXPLODE \[(.*)\]", "".join(step.lines)):
        return Reading([f"explode: {exploded[1]}"], carried(inputs), reads=exploded[1].split(", "))
    return as_it_is(step, inputs, context)


_KINDS: dict[Reader, str] = {
    _scan: "multi-scan",
    _table: "in-memory-source",
    _sink: "in-memory-sink parquet-sink ipc-sink csv-sink ndjson-sink callback-sink partition-keyed "
    "partition-file-size",
    _select: "select input-independent-select reduce",
    _with_columns: "with-columns",
    _window: "window scalar-window",
    _filter: "filter",
    _slice: "slice",
    _sort: "sort top-k bottom-k",
    _group_by: "group-by sorted-group-by dynamic-group-by rolling-group-by",
    join: "equi-join semi-join anti-join cross-join range-join merge-join asof-join is-in is-not-in",
    _zip: "zip-broadcast zip-strict zip-null-extend",
    _carrier: "multiplexer ordered-union unordered-union merge-sorted",
    _row_index: "with-row-index",
    _first_distinct: "is-first-distinct",
    _along_a_column: "cum_sum cum_min cum_max cum_count cum_prod shift reverse forward_fill backward_fill "
    "interpolate rle rle_id peak_min peak_max gather gather_every ewm-mean ewm-sum ewm-var ewm-std "
    "rolling-fixed-window-function",
    _map: "map",
}
READERS = {kind: reader for reader, kinds in _KINDS.items() for kind in kinds.split()}
