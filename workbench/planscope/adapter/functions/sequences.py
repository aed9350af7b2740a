"""Calls in which a row's result depends on other rows: sorts, windows and running values."""

from functools import partial
from typing import Any

import morselflow
from morselflow import Expr
from morselflow.expressions.ops.ordering import RankMethod
from morselflow.expressions.ops.window import Mapping
from planscope.adapter.operands import Operand, Translation, chosen, native, require
from planscope.adapter.options import closed_of, interpolation_of, interval_of, order_of
from planscope.adapter.trees import call_of, variant
from planscope.capture.written import Tree

_MAPPINGS: dict[str, Mapping] = {"GroupsToRows": "group_to_rows", "Join": "join", "Explode": "explode"}
_RANKS: dict[str, RankMethod] = {
    "Average": "average",
    "Min": "min",
    "Max": "max",
    "Dense": "dense",
    "Ordinal": "ordinal",
}
_FILLS = {name: name.lower() for name in ("Forward", "Backward", "Min", "Max", "Mean", "Zero", "One")}

native.alike("reverse rle rle_id is_first_distinct is_last_distinct is_unique is_duplicated")
native.alike("cum_sum cum_prod cum_count cum_min cum_max", "reverse")
native.alike("arg_sort", "descending", "nulls_last")


@native("over")
def _(value: Operand, *keys: Operand, order_by: Tree, mapping: Tree, may_reorder: bool) -> Expr:
    require(not may_reorder)
    strategy = chosen(mapping, _MAPPINGS)
    if order_by is None:
        return value.over(*keys, mapping_strategy=strategy)
    order, count = order_of(**order_by[1]), 1
    if (packed := call_of(order_by[0])).name == "row_encode":
        flags = packed.options["variant"]["Ordered"]
        require(not any(order.values()) and all(len(set(each)) == 1 for each in flags.values()))
        order, count = {name: each[0] for name, each in flags.items()}, len(packed.paths)
    return value.over(*keys[:-count], order_by=keys[-count:], mapping_strategy=strategy, **order)


@native("rolling")
def _(value: Operand, index: Operand, *, period: Tree, offset: Tree, closed_window: Tree) -> Expr:
    closed = closed_of(closed_window)
    return value.rolling(index, period=interval_of(period), offset=interval_of(offset), closed=closed)


@native("sort")
def _(value: Operand, *, options: Tree) -> Expr:
    return value.sort(**order_of(**options))


@native("sort_by")
def _(value: Operand, *keys: Operand, sort_options: Tree) -> Expr:
    return value.sort_by(*keys, **order_of(**sort_options))


@native("top_k")
def _(value: Operand, count: Operand, *, descending: bool) -> Expr:
    return value.bottom_k(count.value(int)) if descending else value.top_k(count.value(int))


@native("top_k_by")
def _(value: Operand, count: Operand, *keys: Operand, descending: list[bool]) -> Expr:
    return value.top_k_by(keys, count.value(int), reverse=descending)


@native("rank")
def _(value: Operand, *, options: Tree, seed: int | None) -> Expr:
    require(options.keys() == {"method", "descending"})
    return value.rank(chosen(options["method"], _RANKS), descending=options["descending"])


@native("search_sorted")
def _(value: Operand, element: Operand, *, side: Tree, descending: bool) -> Expr:
    require(not descending and side in ("Left", "Right"))  # With "Any", which of equal values is open.
    return value.search_sorted(element, side.lower())


@native("set_sorted_flag")
def _(value: Operand, *, descending: Tree, nulls_last: Tree) -> Expr:
    return value


@native("shift")
def _(value: Operand, count: Operand) -> Expr:
    return value.shift(count.value(int))


@native("shift_and_fill")
def _(value: Operand, count: Operand, fill: Operand) -> Expr:
    return value.shift(count.value(int), fill_value=fill)


@native("diff")
def _(value: Operand, count: Operand, *, option: Tree) -> Expr:
    require(option in ("Ignore", "Drop"))
    return value.diff(count.value(int), option.lower())


@native("pct_change")
def _(value: Operand, count: Operand) -> Expr:
    return value.pct_change(count.value(int))


@native("interpolate")
def _(value: Operand, *, option: Tree) -> Expr:
    require(option == "Linear")
    return value.interpolate()


@native("fill_null_with_strategy")
def _(value: Operand, *, option: Tree) -> Expr:
    name, limit = variant(option)
    strategy: Any = chosen(name, _FILLS)
    return value.fill_null(strategy=strategy, limit=limit)


@native("ewm_mean")
def _(value: Operand, *, options: Tree) -> Expr:
    require(not options["bias"])
    return value.ewm_mean(**{name: each for name, each in options.items() if name != "bias"})


@native("int_range")
def _(start: Operand, end: Operand, *, step: int, dtype: Tree) -> Expr:
    if end.tree == "Len" and step == 1 and start._node.constant and start.value(int) == 0:
        return morselflow.row_index().cast(start.as_type(dtype))  # Unlike a range, it streams.
    return morselflow.int_range(start, end, step, dtype=start.as_type(dtype))


def _by_rows(
    name: str,
    value: Operand,
    *,
    window_size: int,
    min_samples: int,
    weights: None,
    center: bool,
    fn_params: Tree,
) -> Expr:
    require(weights is None)
    name, more = _statistic(name, value, fn_params)
    method: Translation = getattr(value, f"rolling_{name}")
    return method(window_size=window_size, min_samples=min_samples, center=center, **more)


def _by_time(
    name: str,
    value: Operand,
    by: Operand,
    *,
    window_size: Tree,
    min_samples: int,
    closed_window: Tree,
    fn_params: Tree,
) -> Expr:
    name, more = _statistic(name, value, fn_params)
    require(more in ({}, {"ddof": 1}))
    method: Translation = getattr(value, f"rolling_{name}_by")
    return method(by, interval_of(window_size), min_samples=min_samples, closed=closed_of(closed_window))


def _statistic(name: str, value: Operand, parameters: Tree) -> tuple[str, dict[str, Any]]:
    """morselflow's name for a rolling statistic, and the arguments that are particular to it."""
    # Polars slides a running total of floats, which keeps its rounding errors, and takes the mean of two
    # equal infinities for NaN.
    is_exact = value.dtype.is_integer() and (name != "mean" or value._node.dtype.bit_width < 64)
    require(is_exact or name in ("min", "max"))
    more = variant(parameters)[1] if parameters else {}
    if name != "quantile":
        return name, more
    if more == {"prob": 0.5, "method": "Linear"}:
        return "median", {}
    return name, {"quantile": more["prob"], "interpolation": interpolation_of(more["method"])}


for _name in ("min", "max", "sum", "mean", "var", "std", "quantile"):
    native(f"rolling_{_name}")(partial(_by_rows, _name))
    native(f"rolling_{_name}_by")(partial(_by_time, _name))
