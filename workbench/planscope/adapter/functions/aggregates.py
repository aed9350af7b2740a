"""Calls that reduce a column or a group, or that choose some of its values."""

import polars as pl

import morselflow
from morselflow import Expr
from planscope.adapter.operands import Operand, native, require
from planscope.adapter.options import interpolation_of
from planscope.adapter.trees import variant
from planscope.capture.written import Tree

native.alike("sum mean median product first last n_unique null_count has_nulls arg_min arg_max")
native.alike("min_by max_by filter drop_nulls drop_nans")
native.alike("any all", "ignore_nulls")
native.alike("gather_every", "n", "offset")


@native("len")
def _() -> Expr:
    return morselflow.len()


@native("count")
def _(value: Operand, *, include_nulls: bool) -> Expr:
    return value.len() if include_nulls else value.count()


@native("min")
def _(value: Operand, *, propagate_nans: bool) -> Expr:
    require(not propagate_nans)
    return value.min()


@native("max")
def _(value: Operand, *, propagate_nans: bool) -> Expr:
    require(not propagate_nans)
    return value.max()


@native("first_non_null")
def _(value: Operand) -> Expr:
    return value.first(ignore_nulls=True)


@native("last_non_null")
def _(value: Operand) -> Expr:
    return value.last(ignore_nulls=True)


@native("implode")
def _(value: Operand, *, maintain_order: bool) -> Expr:
    return value.implode()


@native("std")
def _(value: Operand, *, option: int) -> Expr:
    return value.std(option)


@native("var")
def _(value: Operand, *, option: int) -> Expr:
    return value.var(option)


@native("skew")
def _(value: Operand, *, option: bool) -> Expr:
    return value.skew(bias=option)


@native("kurtosis")
def _(value: Operand, *, option: list[bool]) -> Expr:
    fisher, bias = option
    return value.kurtosis(fisher=fisher, bias=bias)


@native("quantile")
def _(value: Operand, share: Operand, *, method: Tree) -> Expr:
    return value.quantile(share.value(int, float), interpolation_of(method))


@native("correlation")
def _(first: Operand, second: Operand, *, method: Tree) -> Expr:
    name, ddof = variant(method)
    require(name in ("Pearson", "Covariance"))
    return morselflow.corr(first, second) if name == "Pearson" else morselflow.cov(first, second, ddof=ddof)


@native("arg_where")
def _(condition: Operand) -> Expr:
    return condition.arg_true()


@native("unique")
def _(value: Operand, *, option: bool) -> Expr:
    return value.unique(maintain_order=option)


@native("mode")
def _(value: Operand, *, maintain_order: bool) -> Expr:
    require(not maintain_order)
    return value.mode()


@native("value_counts")
def _(value: Operand, *, sort: bool, parallel: bool, name: str, normalize: bool) -> Expr:
    require(not normalize)
    return value.named().value_counts(sort=sort, name=name)


@native("slice")
def _(value: Operand, offset: Operand, length: Operand) -> Expr:
    return value.slice(offset.value(int), length.value(int, type(None)))


@native("gather")
def _(value: Operand, places: Operand, *, returns_scalar: bool, null_on_oob: bool) -> Expr:
    require(returns_scalar == places._node.scalar and not isinstance(places.dtype, pl.List))
    return value.get(places, null_on_oob=null_on_oob)


@native("explode")
def _(lists: Operand, *, options: dict[str, bool]) -> Expr:
    return lists.explode(**options)
