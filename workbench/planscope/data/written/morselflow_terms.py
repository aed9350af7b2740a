"""morselflow's bound expressions as terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import morselflow
from morselflow.expressions.guards import Guard
from morselflow.expressions.ops.cast import Cast
from morselflow.expressions.ops.logic import Not
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.ops.ordering import Keys, SortBy
from morselflow.expressions.ops.time_text import InferTime, ParseTime
from morselflow.expressions.ops.window import Over
from morselflow.expressions.tree import Elementwise, Expression, Operation
from planscope.data.written.terms import Term

_API_NAMES = {"is": "eq_missing", "is not": "ne_missing", "avg": "mean"}


@dataclass(frozen=True)
class _AlreadyBound(Operation):
    """Lets the lazy API take a bound expression. SQL's operations cannot be bound a second time."""

    name = "bound"
    fingerprint: bytes
    expression: Expression = field(repr=False)

    def bind(self, args: Sequence[Expression]) -> Expression:
        return self.expression

    def output_name(self, args: Sequence[str]) -> str:
        return self.expression.column_name or "value"

    def show(self, args: Sequence[str]) -> str:
        return repr(self.expression)


class BoundTerm(Term):
    """`expr` fits any frame that has the columns which the expression was bound to."""

    native: Expression

    def __init__(self, expression: Expression) -> None:
        self.native = expression
        while isinstance(expression.op, Guard) or (
            isinstance(expression.op, Cast) and expression.op.implicit
        ):
            expression = expression.args[0]
        self._written = expression

    @property
    def expr(self) -> morselflow.Expr:
        return morselflow.Expr(Expression(_AlreadyBound(self.native.fingerprint, self.native)))

    @property
    def text(self) -> str:
        return repr(self.native)

    @property
    def function(self) -> str:
        op = self._written.op
        if isinstance(op, UserFunction):
            return "python"
        if isinstance(op, Not):
            return "~"
        name: str = getattr(op, "symbol", None) or op.name
        return _API_NAMES.get(name, name)

    @cached_property
    def args(self) -> Sequence[Term]:
        args = self._written.args
        if isinstance(self._written.op, Over):
            return [BoundTerm(args[0]), *(BoundTerm(key) for key in args[1].args if not key.constant)]
        return [BoundTerm(each) for arg in args for each in (arg.args if isinstance(arg.op, Keys) else [arg])]

    @property
    def column(self) -> str | None:
        return self._written.column_name

    @cached_property
    def columns(self) -> frozenset[str]:
        return self.native.columns

    @property
    def is_elementwise(self) -> bool:
        return self.native.elementwise

    @property
    def works_by_row(self) -> bool:
        return isinstance(self._written.op, Elementwise) or self.column is not None

    @property
    def is_scalar(self) -> bool:
        return self.native.scalar

    @property
    def is_lenient(self) -> bool:
        op = self._written.op
        op = op.options if isinstance(op, InferTime) else op
        return not op.strict if isinstance(op, Cast | ParseTime) else op.name == "try_strptime"

    @property
    def has_own_order(self) -> bool:
        op, args = self._written.op, self._written.args
        if isinstance(op, Over):
            return len(args) > 2
        return isinstance(op, SortBy) or op.name == "sort" or bool(getattr(op, "directions", ()))
