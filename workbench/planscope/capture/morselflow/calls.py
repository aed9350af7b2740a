"""How Polars' API would write each of the engine's operations: one level of an expression's tree."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import Field, fields
from functools import singledispatch
from typing import Any, Literal as OneOf, NamedTuple, TypeAlias, get_origin

import pyarrow as pa

from morselflow import types
from morselflow.compute.python_values import for_display
from morselflow.compute.time.calendar import Interval
from morselflow.expressions import tree
from morselflow.expressions.guards import Guard
from morselflow.expressions.ops import (
    arithmetic,
    cast,
    comparison,
    conditional,
    delegated,
    distinct,
    literal,
    logic,
    mapping,
    nested,
    numeric,
    ordering,
    positions,
    reductions,
    rolling,
    sequences,
    strings,
    subsets,
    temporal,
    text_editing,
    time_editing,
    time_text,
    window,
)
from morselflow.in_memory.lists import OnItems
from planscope.recording.expressions import MAX_NODES, Choice, Column, Literal, Values

Args = Sequence[tree.Expression]

_METHODS_FOR_SYMBOLS = {"is": "eq_missing", "is not": "ne_missing", "**": "pow"}
_INTERNAL_FIELDS = frozenset(("field_names", "inner_nulls_greatest"))


class Written(NamedTuple):
    """A call whose arguments are still to be translated."""

    function: str
    args: Sequence["Term"]
    options: Mapping[str, "Term"] | None = {}
    """None if they are not known."""
    form: OneOf["method", "function", "operator", "list"] = "method"


Term: TypeAlias = tree.Expression | Written | Column | Literal | Choice | Values


@singledispatch
def written(op: tree.Operation, args: Args) -> Term:
    """Without a rule below, the call has the operation's name, and its fields are the options."""
    options = {each.name: _option(each, getattr(op, each.name)) for each in fields(op) if _is_given(op, each)}
    return Written(op.name, args, options, "function" if op.variadic or not args else "method")


def _is_given(op: tree.Operation, option: Field[Any]) -> bool:
    value = getattr(op, option.name)
    if not tree.is_shown(option) or option.name in _INTERNAL_FIELDS or value is None:
        return False
    is_the_name = option.name in ("function", "method", "part", "test") and op.name.endswith(str(value))
    return not is_the_name and value != option.default


def _option(option: Field[Any], value: object) -> Term:
    return Choice(value=str(value)) if get_origin(option.type) is OneOf else constant(value)


def constant(value: object) -> Term:
    """An option's value. Only a flag or a type is a `Choice`, since text and numbers are the user's own."""
    if isinstance(value, bool):
        return Choice(value=value)
    if isinstance(value, pa.DataType):
        return Choice(value=types.type_name(value, categories=False).partition("(")[0])  # Not its parameters.
    if isinstance(value, Interval):
        return Literal(value=value.text, is_text=True)
    if type(value) is tuple:
        return Written("list", [constant(each) for each in value], form="list")
    return _literal(value)


def _literal(value: object) -> Literal:
    if value is None or isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
        return Literal(value=value, is_text=isinstance(value, str))
    return Literal(value=str(value))


def _listed(values: pa.Array, *, from_data: bool) -> Term:
    if from_data or len(values) >= MAX_NODES:
        return Values(count=len(values))
    return Written("list", [_literal(for_display(value)) for value in values], form="list")


def _flags(**flags: bool) -> dict[str, Term]:
    """Those that are set. Each is false by default."""
    return {name: Choice(value=True) for name, is_set in flags.items() if is_set}


@written.register
def _(op: delegated.Delegated, args: Args) -> Term:
    return Written(op.name, args, None, "method" if args else "function")


@written.register
def _(op: tree.Column, args: Args) -> Term:
    return Column(name=op.column)


@written.register
def _(op: literal.Literal, args: Args) -> Term:
    if op.data_count is not None:
        return Values(count=op.data_count)
    value = op.text if isinstance(op, literal.EnumLiteral) else op.value
    if types.is_list(value.type) and value.is_valid:
        return _listed(value.values, from_data=False)
    return Literal(value=op.show([])) if value.type == types.INTERVAL else _literal(for_display(value))


@written.register
def _(op: positions.Values, args: Args) -> Term:
    return _listed(op.values, from_data=op.from_data)


@written.register
def _(op: arithmetic.Infix, args: Args) -> Term:
    if op.symbol in _METHODS_FOR_SYMBOLS:
        return Written(_METHODS_FOR_SYMBOLS[op.symbol], args)
    return Written(op.symbol, args, form="operator")


@written.register
def _(op: logic.Not | numeric.Negate, args: Args) -> Term:
    return Written("~" if isinstance(op, logic.Not) else "-", args, form="operator")


@written.register
def _(op: cast.Cast, args: Args) -> Term:
    if op.implicit:
        return args[0]
    return Written("cast", [args[0], constant(op.target)], {} if op.strict else {"strict": constant(False)})


@written.register
def _(op: conditional.When, args: Args) -> Term:
    then, otherwise, condition = args
    when = Written("when", [condition], form="function")
    return Written("otherwise", [Written("then", [when, then]), otherwise])


@written.register
def _(op: Guard, args: Args) -> Term:
    return args[0]


@written.register
def _(op: comparison.IsIn, args: Args) -> Term:
    values = _listed(op.values, from_data=op.from_data)
    return Written("is_in", [args[0], values], _flags(nulls_equal=op.nulls_equal))


@written.register
def _(op: mapping.Replace, args: Args) -> Term:
    old, new = (_listed(values, from_data=op.from_data) for values in (op.old, op.new))
    if op.keeps_type:
        return Written("replace", [args[0], old, new])
    return Written("replace_strict", [args[0], old, new], {"default": args[1]} if args[1:] else {})


@written.register
def _(op: distinct.ValueCounts, args: Args) -> Term:
    name = {} if op.count_name == "count" else {"name": constant(op.count_name)}
    return Written(op.name, args, _flags(sort=op.sort) | name)


@written.register
def _(op: numeric.Round, args: Args) -> Term:
    if op.mode in ("floor", "ceil"):
        return Written(op.mode, args)
    mode: dict[str, Term] = {} if op.mode == "half_to_even" else {"mode": Choice(value=op.mode)}
    return Written("round", args, {"decimals": constant(op.decimals), **mode})


@written.register
def _(op: reductions.Min, args: Args) -> Term:
    return Written(op.name if len(args) == 1 else f"{op.name}_by", args)


@written.register
def _(op: ordering.Keys, args: Args) -> Term:
    return args[0] if len(args) == 1 else Written("struct", args, form="function")


@written.register
def _(op: ordering.SortBy, args: Args) -> Term:
    values, keys = args
    options = {}
    for name, flags in (("descending", op.descending), ("nulls_last", op.nulls_last)):
        distinct_flags = set(flags) if isinstance(flags, tuple) else {flags}
        if True in distinct_flags:
            options[name] = constant(flags if False in distinct_flags else True)
    return Written("sort_by", [values, *keys.args], options)


@written.register
def _(op: sequences.Shift, args: Args) -> Term:
    values, fill = args
    has_fill = (value := literal.value_of(fill)) is None or value.is_valid
    return Written("shift", [values, constant(op.n)], {"fill_value": fill} if has_fill else {})


@written.register
def _(op: sequences.Cumulative, args: Args) -> Term:
    return Written(op.name, args, _flags(reverse=op.reverse))


@written.register
def _(op: rolling.Rolling, args: Args) -> Term:
    options: dict[str, Term] = {"min_samples": constant(op.min_samples)}
    if isinstance(op, rolling.RollingRows):
        options |= {"window_size": constant(op.before + 1 + op.after), **_flags(center=op.after > 0)}
    elif isinstance(op, rolling.RollingBy):
        options |= {"window_size": constant(op.size), "closed": Choice(value=op.closed)}
    if op.statistic in ("var", "std"):
        options["ddof"] = constant(op.ddof)
    if op.statistic == "quantile" and op.quantile is not None:
        options["quantile"] = constant(op.quantile.quantile)
        options["interpolation"] = Choice(value=op.quantile.interpolation)
    return Written(op.name, args, options)


@written.register
def _(op: subsets.SliceValues, args: Args) -> Term:
    return Written("slice", [args[0], constant(op.offset), constant(op.length)])


@written.register
def _(op: positions.IntRange, args: Args) -> Term:
    return Written("int_range", [*args, constant(op.step)], form="function")


@written.register
def _(op: nested.StructField, args: Args) -> Term:
    return Written(op.name, [args[0], constant(op.field)])


@written.register
def _(op: OnItems, args: Args) -> Term:
    return Written("list.agg" if op.reduces else "list.eval", [args[0], op.inner])


@written.register
def _(op: strings.SliceText, args: Args) -> Term:
    if op.stop is not None and op.stop < op.start:
        return Written("str.head", [args[0], constant(op.stop)])
    length = [] if op.stop is None else [constant(op.stop - op.start)]
    return Written("str.slice", [args[0], constant(op.start), *length])


@written.register
def _(op: text_editing.TextCall, args: Args) -> Term:
    return Written(op.name, [args[0], *map(constant, op.options)])


@written.register
def _(op: temporal.MakeDate, args: Args) -> Term:
    return Written(op.name, args, form="function")


@written.register
def _(op: time_editing.CountUnits, args: Args) -> Term:
    return Written(op.name, args)


@written.register
def _(op: time_editing.ChangeZone, args: Args) -> Term:
    return Written(op.name, [args[0], constant(op.time_zone)])


@written.register
def _(op: time_text.ParseTime, args: Args) -> Term:
    options: dict[str, Term] = {
        name: constant(False) for name in ("strict", "exact") if not getattr(op, name)
    }
    if op.ambiguous != "raise":
        options["ambiguous"] = Choice(value=op.ambiguous)
    return Written(op.name, [args[0], constant(op.target), constant(op.format)], options)


@written.register
def _(op: time_text.InferTime, args: Args) -> Term:
    return written(op.options, args)


@written.register
def _(op: window.OverTime, args: Args) -> Term:
    options = {
        "period": constant(op.period),
        "offset": constant(op.offset),
        "closed": Choice(value=op.closed),
    }
    return Written("rolling", args, options)
