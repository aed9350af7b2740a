"""Keeping what can fail from the rows that never reach it, as in `when(is_number).then(text.cast(Int64))`.

The engine works out every branch for a whole morsel. So an operation that can fail is given null, on which
none does, in the rows where its branch is not taken.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from morselflow import types
from morselflow.compute import buffers
from morselflow.expressions.ops.cast import converted
from morselflow.expressions.ops.comparison import Compare
from morselflow.expressions.ops.conditional import Coalesce, IsNull, When
from morselflow.expressions.ops.literal import constant, literal
from morselflow.expressions.ops.logic import AND, OR
from morselflow.expressions.tree import Elementwise, Expression, Operation, arguments
from morselflow.traversal import Recursive, each, post_order, unwind

# Arrow would import pandas to convert a Python value, and so slow every start.
_TRUTHS = buffers.column_of(np.array([True, False]), types.BOOLEAN)
_TRUE, _FALSE = (constant(truth, types.BOOLEAN) for truth in _TRUTHS)


@dataclass(frozen=True)
class Guard(When):
    """A `when` that the user did not write, and so is not shown."""

    def show(self, args: Sequence[str]) -> str:
        return args[0]


def guarded(
    expressions: Sequence[Expression], is_risky: Callable[[Operation], bool], *, short_circuit: bool = False
) -> list[Expression]:
    """With `short_circuit`, as in SQL, the later arguments of `coalesce`, `&` and `|` are branches too."""
    risky: set[Expression] = set()
    for node in post_order(expressions, arguments):
        if is_risky(node.op) or risky.intersection(node.args):
            risky.add(node)
    done: dict[tuple[Expression, Expression], Expression] = {}

    def visit(node: Expression, reached: Expression) -> Recursive[Expression]:
        """`reached` is true in the rows whose result depends on the node."""
        reached = reached if isinstance(node.op, Elementwise) else _TRUE
        if node in risky and (node, reached) not in done:
            done[node, reached] = node.with_args((yield from guarded_arguments(node, reached)))
        return done.get((node, reached), node)

    def guarded_arguments(node: Expression, reached: Expression) -> Recursive[list[Expression]]:
        args = list(node.args)
        if isinstance(node.op, When):
            condition = yield visit(args[2], reached)
            then = yield visit(args[0], _both(reached, condition))
            return [then, (yield visit(args[1], _both(reached, _is_not(condition, _TRUE)))), condition]
        for index, arg in enumerate(node.args):
            args[index] = yield visit(arg, reached)
            if short_circuit and isinstance(node.op, Coalesce):
                reached = _both(reached, IsNull().bind([args[index]]))
            elif short_circuit and node.op in (AND, OR) and node.args[1].can_fail:
                reached = _both(reached, _is_not(args[index], _FALSE if node.op == AND else _TRUE))
        return _null_unless(reached, args) if is_risky(node.op) and reached != _TRUE else args

    return unwind(each(visit(expression, _TRUE) for expression in expressions))


def _null_unless(reached: Expression, args: list[Expression]) -> list[Expression]:
    """Constants, such as a format, stay as they are while there is another argument to make null."""
    chosen = {index for index, arg in enumerate(args) if not arg.constant} or {0}
    return [
        Expression(Guard(), [arg, converted(literal(None), arg.dtype), reached], arg.dtype)
        if index in chosen
        else arg
        for index, arg in enumerate(args)
    ]


def _both(reached: Expression, condition: Expression) -> Expression:
    return condition if reached == _TRUE else AND.bind([reached, condition])


def _is_not(condition: Expression, truth: Expression) -> Expression:
    return Compare("is not").bind([condition, truth])
