"""The base of `Expr`: its name and its operators."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NoReturn, Self, TypeVar

from morselflow.api.arguments import Wrapper, as_expression, as_value, call, flattened, name_methods
from morselflow.api.datatypes import FAMILIES, to_arrow
from morselflow.expressions.binding import Alias, Selector
from morselflow.expressions.ops.arithmetic import Arithmetic, Power
from morselflow.expressions.ops.comparison import Compare
from morselflow.expressions.ops.logic import AND, OR, Logic, Not
from morselflow.expressions.ops.numeric import Abs, Negate
from morselflow.expressions.tree import Column, Expression, Operation
from morselflow.types import Type

E = TypeVar("E", bound="Operators")


def unary(op: Operation) -> Callable[[E], E]:
    def method(self: E) -> E:
        return self._apply(op)

    return method


def _binary(op: Operation) -> Callable[[E, Any], E]:
    def method(self: E, other: Any) -> E:
        return self._apply(op, as_value(other))

    return method


def _reflected(op: Operation) -> Callable[[E, Any], E]:
    def method(self: E, other: Any) -> E:
        return self._of(call(op, as_value(other), self._node))

    return method


def all_of(conditions: Iterable[Expression]) -> Expression:
    return reduce(lambda left, right: call(AND, left, right), conditions)


def selector_items(values: Iterable[Any]) -> tuple[str | int | Type, ...]:
    def items(value: Any) -> Sequence[str | int | Type]:
        if isinstance(value, type) and value in FAMILIES:
            return [dtype.id for dtype in FAMILIES[value]]
        return [value if isinstance(value, str) else to_arrow(value)]

    return tuple(item for value in flattened(values) for item in items(value))


class Operators(Wrapper):
    __array_ufunc__ = None  # Makes a numpy scalar on the left leave the operator to this class.

    def __init_subclass__(cls) -> None:
        name_methods(cls, "Expr")

    @classmethod
    def _of(cls, node: Expression) -> Self:
        return cls(node)

    def _apply(self, op: Operation, *others: Expression) -> Self:
        return self._of(call(op, self._node, *others))

    def __repr__(self) -> str:
        return f"<Expr {self._node!r}>"

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an expression has no truth value. Write & for `and`, | for `or`, ~ for `not`, is_in() for `in` "
            "and is_between() for a < x < b, with each comparison in brackets"
        )

    def pipe(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return function(self, *args, **kwargs)

    def alias(self, name: str) -> Self:
        if not isinstance(name, str):
            raise TypeError(f"a column's name must be text, not {name!r}")
        return self._apply(Alias(name))

    def exclude(self, columns: Any, *more_columns: Any) -> Self:
        """Leave columns out of a selection such as `all()`."""
        op = self._node.op
        selector = Selector((op.column,)) if isinstance(op, Column) else op
        if not isinstance(selector, Selector):
            raise TypeError("exclude() must come straight after all() or col()")
        left_out = selector.exclude + selector_items([columns, *more_columns])
        return self._of(call(replace(selector, exclude=left_out)))

    __add__ = add = _binary(Arithmetic("+"))
    __sub__ = sub = _binary(Arithmetic("-"))
    __mul__ = mul = _binary(Arithmetic("*"))
    __truediv__ = truediv = _binary(Arithmetic("/"))
    __floordiv__ = floordiv = _binary(Arithmetic("//"))
    __mod__ = mod = _binary(Arithmetic("%"))
    __xor__ = xor = _binary(Logic("^"))
    __pow__, __and__, __or__ = _binary(Power()), _binary(AND), _binary(OR)

    __radd__, __rsub__ = _reflected(Arithmetic("+")), _reflected(Arithmetic("-"))
    __rmul__, __rtruediv__ = _reflected(Arithmetic("*")), _reflected(Arithmetic("/"))
    __rfloordiv__, __rmod__ = _reflected(Arithmetic("//")), _reflected(Arithmetic("%"))
    __rpow__, __rxor__ = _reflected(Power()), _reflected(Logic("^"))
    __rand__, __ror__ = _reflected(AND), _reflected(OR)

    __eq__ = eq = _binary(Compare("=="))  # type: ignore[assignment]
    __ne__ = ne = _binary(Compare("!="))  # type: ignore[assignment]
    __lt__ = lt = _binary(Compare("<"))
    __le__ = le = _binary(Compare("<="))
    __gt__ = gt = _binary(Compare(">"))
    __ge__ = ge = _binary(Compare(">="))
    eq_missing, ne_missing = _binary(Compare("is")), _binary(Compare("is not"))

    __invert__ = not_ = unary(Not())
    __neg__ = neg = unary(Negate())
    __abs__ = abs = unary(Abs())

    def __pos__(self) -> Self:
        return self

    def pow(self, exponent: Any) -> Self:
        return self._apply(Power(), as_expression(exponent))

    def and_(self, *others: Any) -> Self:
        return reduce(lambda left, right: left & right, others, self)

    def or_(self, *others: Any) -> Self:
        return reduce(lambda left, right: left | right, others, self)
