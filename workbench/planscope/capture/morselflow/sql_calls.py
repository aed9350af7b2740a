"""How Polars' API would write the operations that only SQL makes. Importing this adds them to `written`."""

from morselflow.compute.aggregation.window_frames import WindowFrame
from morselflow.compute.calling import Kernel
from morselflow.compute.time.clocks import at_time_zone
from morselflow.sql.functions.aggregates import Aggregate
from morselflow.sql.functions.windows import InOrder
from morselflow.sql.values.calls import Call
from morselflow.sql.values.reductions import ExactQuantile, OfDistinct
from planscope.capture.morselflow.calls import Args, Term, Written, constant, written
from planscope.recording.expressions import Choice

_DATE_PARTS = ("century", "day", "hour", "minute", "month", "quarter", "second", "week", "year")
_API_NAMES = {
    **{part: f"dt.{part}" for part in _DATE_PARTS},
    "array_to_string": "list.join",
    "avg": "mean",
    "contains": "str.contains",
    "dayofyear": "dt.ordinal_day",
    "ends_with": "str.ends_with",
    "greatest": "max_horizontal",
    "isfinite": "is_finite",
    "isinf": "is_infinite",
    "isnan": "is_nan",
    "isodow": "dt.weekday",
    "last_day": "dt.month_end",
    "least": "min_horizontal",
    "left": "str.head",
    "list_contains": "list.contains",
    "ln": "log",
    "lower": "str.to_lowercase",
    "lpad": "str.pad_start",
    "ltrim": "str.strip_chars_start",
    "power": "pow",
    "regexp_extract": "str.extract",
    "regexp_matches": "str.contains",
    "regexp_replace": "str.replace",
    "reverse": "str.reverse",
    "right": "str.tail",
    "rpad": "str.pad_end",
    "rtrim": "str.strip_chars_end",
    "starts_with": "str.starts_with",
    "stddev": "std",
    "strftime": "dt.to_string",
    "string_split": "str.split",
    "strlen": "str.len_bytes",
    "trim": "str.strip_chars",
    "upper": "str.to_uppercase",
}
"""A function that has no such twin keeps its own name."""


@written.register
def _(op: Call, args: Args) -> Term:
    if not op.name[0].islower():
        return Written(op.name, args, form="operator")
    if isinstance(op.kernel, Kernel) and op.kernel.function is at_time_zone:
        # The zone is the user's text, so it must stand in a literal.
        return Written("timezone", [constant(dict(op.kernel.options)["zone"]), *args], form="function")
    if op.name not in _API_NAMES:
        return Written(op.name, args, form="function")
    name = _API_NAMES[op.name]
    return Written(name, args, form="function" if name.endswith("_horizontal") else "method")


@written.register
def _(op: OfDistinct, args: Args) -> Term:
    reduction = written(op.reduction, args)
    assert isinstance(reduction, Written)
    return reduction._replace(args=[Written("unique", args)])


@written.register
def _(op: ExactQuantile, args: Args) -> Term:
    share = 1 - op.quantile if op.descending else op.quantile
    interpolation = "linear" if op.interpolate else "equiprobable"
    return Written(
        "quantile", args, {"quantile": constant(share), "interpolation": Choice(value=interpolation)}
    )


@written.register
def _(op: InOrder, args: Args) -> Term:
    order, limits, own = op.split(args)
    options: dict[str, Term] = {}
    if order:
        options["order_by"] = Written("list", order, form="list")
        options["descending"] = constant(tuple(direction.descending for direction in op.directions))
    if op.frame != WindowFrame():
        ends = limits or [constant(op.frame.start), constant(op.frame.end)]
        options[op.frame.unit.lower()] = Written("list", ends, form="list")
    if op.ignore_nulls:
        options["ignore_nulls"] = constant(True)
    if isinstance(op.function, Aggregate):
        own = [*own, *map(constant, op.function.options)]
        if op.function.distinct:
            options["distinct"] = constant(True)
    return Written(_API_NAMES.get(op.name, op.name), own, options, "method" if own else "function")
