"""`Expr`: an expression as users write it. Each method only names an operation from `expressions.ops`."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, Literal, NoReturn

from morselflow.api import namespaces
from morselflow.api.arguments import (
    Wrapper,
    as_conditions,
    as_expression,
    as_value,
    call,
    choice,
    flattened,
    whole_number,
)
from morselflow.api.construction import column_from
from morselflow.api.datatypes import FAMILIES, IntoType, to_arrow
from morselflow.expressions.binding import Alias, Selector
from morselflow.expressions.ops import conditional, nested, numeric, reductions, subsets
from morselflow.expressions.ops.arithmetic import Arithmetic, Power
from morselflow.expressions.ops.cast import Cast
from morselflow.expressions.ops.comparison import Compare, IsIn
from morselflow.expressions.ops.logic import AND, OR, Logic, Not
from morselflow.expressions.tree import Column, Expression, Operation
from morselflow.types import Type

Closed = Literal["both", "left", "right", "none"]
RoundMode = Literal["half_to_even", "half_away_from_zero", "to_zero"]


def _unary(op: Operation) -> Callable[["Expr"], "Expr"]:
    def method(self: "Expr") -> "Expr":
        return self._apply(op)

    return method


def _binary(op: Operation, *, reflected: bool = False) -> Callable[["Expr", Any], "Expr"]:
    def method(self: "Expr", other: Any) -> "Expr":
        operands = (self._node, as_value(other))
        return Expr(call(op, *(reversed(operands) if reflected else operands)))

    return method


def _operator(op: Operation) -> tuple[Callable[["Expr", Any], "Expr"], ...]:
    return _binary(op), _binary(op, reflected=True)


def all_of(conditions: Iterable[Expression]) -> Expression:
    return reduce(lambda left, right: call(AND, left, right), conditions)


def selector_items(values: Iterable[Any]) -> tuple[str | int | Type, ...]:
    def item(value: Any) -> str | int | Type:
        is_family = isinstance(value, type) and value in FAMILIES
        return value if isinstance(value, str) else FAMILIES[value] if is_family else to_arrow(value)

    return tuple(map(item, flattened(values)))


class Expr(Wrapper):
    """A computation on columns. It takes effect when a LazyFrame that uses it is collected."""

    __array_ufunc__ = None  # Makes a numpy scalar on the left leave the operator to this class.

    def _apply(self, op: Operation, *others: Expression) -> "Expr":
        return Expr(call(op, self._node, *others))

    def __repr__(self) -> str:
        return f"<Expr {self._node!r}>"

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an expression has no truth value. Write & for `and`, | for `or`, ~ for `not`, is_in() for `in` "
            "and is_between() for a < x < b, with each comparison in brackets"
        )

    def pipe(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    # Names

    def alias(self, name: str) -> "Expr":
        if not isinstance(name, str):
            raise TypeError(f"a column's name must be text, not {name!r}")
        return self._apply(Alias(name))

    def exclude(self, columns: Any, *more_columns: Any) -> "Expr":
        """Leave columns out of a selection such as `all()`."""
        op = self._node.op
        selector = Selector((op.column,)) if isinstance(op, Column) else op
        if not isinstance(selector, Selector):
            raise TypeError("exclude() must come straight after all() or col()")
        return Expr(
            call(Selector(selector.include, selector.exclude + selector_items([columns, *more_columns])))
        )

    @property
    def name(self) -> namespaces.NameNamespace:
        return namespaces.NameNamespace(self)

    # Operators

    __add__, __radd__ = _operator(Arithmetic("+"))
    __sub__, __rsub__ = _operator(Arithmetic("-"))
    __mul__, __rmul__ = _operator(Arithmetic("*"))
    __truediv__, __rtruediv__ = _operator(Arithmetic("/"))
    __floordiv__, __rfloordiv__ = _operator(Arithmetic("//"))
    __mod__, __rmod__ = _operator(Arithmetic("%"))
    __pow__, __rpow__ = _operator(Power())
    __and__, __rand__ = _operator(AND)
    __or__, __ror__ = _operator(OR)
    __xor__, __rxor__ = _operator(Logic("^"))
    add, sub, mul, truediv, floordiv, mod, xor = (
        __add__,
        __sub__,
        __mul__,
        __truediv__,
        __floordiv__,
        __mod__,
        __xor__,
    )

    eq, ne = _binary(Compare("==")), _binary(Compare("!="))
    __eq__, __ne__ = eq, ne  # type: ignore[assignment]
    __lt__ = lt = _binary(Compare("<"))
    __le__ = le = _binary(Compare("<="))
    __gt__ = gt = _binary(Compare(">"))
    __ge__ = ge = _binary(Compare(">="))
    eq_missing, ne_missing = _binary(Compare("is")), _binary(Compare("is not"))

    __invert__ = not_ = _unary(Not())
    __neg__ = neg = _unary(numeric.Negate())
    __abs__ = abs = _unary(numeric.Abs())

    def __pos__(self) -> "Expr":
        return self

    def pow(self, exponent: Any) -> "Expr":
        return self._apply(Power(), as_expression(exponent))

    def and_(self, *others: Any) -> "Expr":
        return reduce(_binary(AND), others, self)

    def or_(self, *others: Any) -> "Expr":
        return reduce(_binary(OR), others, self)

    # Tests

    is_null, is_not_null = _unary(conditional.IsNull()), _unary(conditional.IsNotNull())
    is_nan = _unary(numeric.FloatTest("is_nan"))
    is_finite, is_infinite = _unary(numeric.FloatTest("is_finite")), _unary(numeric.FloatTest("is_infinite"))

    def is_not_nan(self) -> "Expr":
        return ~self.is_nan()

    def is_between(self, lower_bound: Any, upper_bound: Any, closed: Closed = "both") -> "Expr":
        choice("closed", closed, Closed)
        above = self._apply(Compare(">=" if closed in ("both", "left") else ">"), as_expression(lower_bound))
        below = self._apply(Compare("<=" if closed in ("both", "right") else "<"), as_expression(upper_bound))
        return above & below

    def is_in(self, other: Any, *, nulls_equal: bool = False) -> "Expr":
        if isinstance(other, str | Wrapper):
            raise TypeError("is_in() takes a list of values. To look in another column, use a semi join")
        return self._apply(IsIn(column_from(other, "is_in"), nulls_equal))

    # Values

    def cast(self, dtype: IntoType, *, strict: bool = True) -> "Expr":
        return self._apply(Cast(to_arrow(dtype), strict))

    def fill_null(self, value: Any) -> "Expr":
        return self._apply(conditional.FillNull(), as_value(value))

    def round(self, decimals: int = 0, mode: RoundMode = "half_to_even") -> "Expr":
        return self._apply(
            numeric.Round(whole_number("decimals", decimals, 0), choice("mode", mode, RoundMode))
        )

    floor, ceil = _unary(numeric.Round(0, "floor")), _unary(numeric.Round(0, "ceil"))
    sign = _unary(numeric.Sign())
    sqrt, exp = _unary(numeric.FloatFunction("sqrt")), _unary(numeric.FloatFunction("exp"))

    # Reductions

    sum, mean = _unary(reductions.Sum()), _unary(reductions.Mean())
    min, max = _unary(reductions.Min()), _unary(reductions.Max())
    len, count = _unary(reductions.Len()), _unary(reductions.Count())
    null_count, n_unique = _unary(reductions.NullCount()), _unary(reductions.NUnique())
    implode = _unary(nested.Implode())

    def first(self, *, ignore_nulls: bool = False) -> "Expr":
        return (self.drop_nulls() if ignore_nulls else self)._apply(reductions.First())

    def last(self, *, ignore_nulls: bool = False) -> "Expr":
        return (self.drop_nulls() if ignore_nulls else self)._apply(reductions.Last())

    def std(self, ddof: int = 1) -> "Expr":
        return self._apply(reductions.StandardDeviation(whole_number("ddof", ddof, 0)))

    def var(self, ddof: int = 1) -> "Expr":
        return self._apply(reductions.Variance(whole_number("ddof", ddof, 0)))

    def any(self, *, ignore_nulls: bool = True) -> "Expr":
        return self._apply(reductions.AnyTrue(ignore_nulls))

    def all(self, *, ignore_nulls: bool = True) -> "Expr":
        return self._apply(reductions.AllTrue(ignore_nulls))

    # Some of the values

    def filter(self, *predicates: Any, **constraints: Any) -> "Expr":
        conditions = as_conditions(predicates, constraints)
        return self._apply(subsets.FilterValues(), all_of(conditions)) if conditions else self

    def drop_nulls(self) -> "Expr":
        return self.filter(self.is_not_null())

    def unique(self, *, maintain_order: bool = False) -> "Expr":
        """The values come in the order of their first appearance, which satisfies either setting."""
        return self._apply(subsets.Unique())

    def slice(self, offset: int, length: int | None = None) -> "Expr":
        length = None if length is None else whole_number("length", length, 0)
        return self._apply(subsets.SliceValues(whole_number("offset", offset), length))

    def head(self, n: int = 10) -> "Expr":
        return self.slice(0, n)

    limit = head

    def tail(self, n: int = 10) -> "Expr":
        return self.slice(-whole_number("n", n, 0), n)

    # Namespaces. They come last, because `str` here hides the type of that name.

    @property
    def dt(self) -> namespaces.DateTimeNamespace:
        return namespaces.DateTimeNamespace(self)

    @property
    def struct(self) -> namespaces.StructNamespace:
        return namespaces.StructNamespace(self)

    @property
    def str(self) -> namespaces.StringNamespace:
        return namespaces.StringNamespace(self)
