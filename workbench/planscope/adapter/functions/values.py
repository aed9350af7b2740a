"""Calls that work value by value, on any type or on numbers."""

import math
import operator
from collections.abc import Callable
from functools import reduce

import polars as pl
import pyarrow as pa

import morselflow
from morselflow import Expr
from morselflow.expressions.ops.comparison import IsIn
from morselflow.expressions.ops.mapping import Replace
from morselflow.expressions.ops.nested import Implode
from morselflow.expressions.ops.positions import Values
from planscope.adapter.operands import Operand, chosen, native, require
from planscope.adapter.options import closed_of
from planscope.capture.written import Tree

_OPERATORS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "Eq": Expr.eq,
    "NotEq": Expr.ne,
    "EqValidity": Expr.eq_missing,
    "NotEqValidity": Expr.ne_missing,
    "Lt": Expr.lt,
    "LtEq": Expr.le,
    "Gt": Expr.gt,
    "GtEq": Expr.ge,
    "Plus": Expr.add,
    "Minus": Expr.sub,
    "Multiply": Expr.mul,
    "TrueDivide": Expr.truediv,
    "FloorDivide": Expr.floordiv,
    "Modulus": Expr.mod,
    "And": Expr.and_,
    "Or": Expr.or_,
    "Xor": Expr.xor,
}

native.alike("abs ceil floor sign sqrt cbrt exp log1p pow degrees radians")
native.alike("sin cos tan sinh cosh tanh arcsin arccos arctan")
native.alike("is_null is_not_null is_nan is_not_nan is_finite is_infinite not_ fill_null")


@native("operator")
def _(left: Operand, right: Operand, *, op: Tree) -> Expr:
    return chosen(op, _OPERATORS)(left, right)


@native("negate")
def _(value: Operand) -> Expr:
    return -value


@native("when")
def _(condition: Operand, then: Operand, otherwise: Operand) -> Expr:
    return morselflow.when(condition).then(then).otherwise(otherwise)


@native("cast")
def _(value: Operand, *, dtype: Tree, options: Tree) -> Expr:
    return value.cast(value.as_type(dtype), strict=chosen(options, {"Strict": True, "NonStrict": False}))


@native("to_physical")
def _(value: Operand) -> Expr:
    require(not isinstance(value.dtype, pl.Categorical))  # Its codes are in a table of Polars' own.
    return value.to_physical()


@native("is_between")
def _(value: Operand, lower: Operand, upper: Operand, *, closed: Tree) -> Expr:
    return value.is_between(lower, upper, closed_of(closed))


@native("is_in")
def _(value: Operand, among: Operand, *, nulls_equal: bool) -> Expr:
    require(isinstance(among.dtype, pl.List))
    if among._node.constant or isinstance(among._node.op, Values):
        return value._apply(IsIn(among.items(), nulls_equal, from_data=not among.scope.is_written(among)))
    require(isinstance(among._node.op, Implode) or not among._node.scalar)
    return value.is_in(among, nulls_equal=nulls_equal)


@native("log")
def _(value: Operand, base: Operand) -> Expr:
    require(base.value(int, float) == math.e)  # By another base, a whole power may not come out whole.
    return value.log()


@native("round")
def _(value: Operand, *, decimals: int, mode: Tree) -> Expr:
    if mode == "HalfAwayFromZero":
        return value.round(decimals, "half_away_from_zero")
    require(mode == "HalfToEven")
    return value.round(decimals)


@native("clip")
def _(value: Operand, *bounds: Operand, has_min: bool, has_max: bool) -> Expr:
    return value.clip(bounds[0] if has_min else None, bounds[-1] if has_max else None)


@native("replace")
def _(value: Operand, old: Operand, new: Operand) -> Expr:
    return value._apply(Replace(*_replacements(old, new), keeps_type=True), value._node)


@native("replace_strict")
def _(value: Operand, old: Operand, new: Operand, *default: Operand, return_dtype: Tree) -> Expr:
    target = return_dtype and value.scope.type_named(return_dtype)
    replace = Replace(*_replacements(old, new), keeps_type=False, target=target)
    return value._apply(replace, *(each._node for each in default))


def _replacements(old: Operand, new: Operand) -> tuple[pa.Array, pa.Array, bool]:
    olds, news = old.items(), new.items()
    require(len(news) in (1, len(olds)))
    from_data = not (old.scope.is_written(old) and new.scope.is_written(new))
    return olds, news if len(news) == len(olds) else pa.repeat(news[0], len(olds)), from_data


@native("coalesce")
def _(*values: Operand) -> Expr:
    return morselflow.coalesce(*values)


@native("all_horizontal")
def _(*conditions: Operand) -> Expr:
    if all(each.dtype == pl.Boolean for each in conditions):
        return reduce(operator.and_, conditions)  # So the optimizer can move each condition by itself.
    return morselflow.all_horizontal(*conditions)


@native("any_horizontal")
def _(*conditions: Operand) -> Expr:
    return morselflow.any_horizontal(*conditions)


@native("min_horizontal")
def _(*values: Operand) -> Expr:
    return morselflow.min_horizontal(*values)


@native("max_horizontal")
def _(*values: Operand) -> Expr:
    return morselflow.max_horizontal(*values)


@native("sum_horizontal")
def _(*values: Operand, ignore_nulls: bool) -> Expr:
    return morselflow.sum_horizontal(*values, ignore_nulls=ignore_nulls)


@native("mean_horizontal")
def _(*values: Operand, ignore_nulls: bool) -> Expr:
    require(any(each.dtype.is_float() for each in values))  # Polars' sum of integers wraps around.
    return morselflow.mean_horizontal(*values, ignore_nulls=ignore_nulls)
