"""Keeping what can fail from the rows that never reach it, as in `CASE WHEN b <> 0 THEN a // b END`.

The engine works out every branch for a whole morsel. So an operation that can fail is given null, on which
none does, in the rows where its branch is not taken.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from morselflow.expressions.ops.conditional import Coalesce, When
from morselflow.expressions.ops.logic import AND, OR
from morselflow.expressions.tree import Elementwise, Expression, Operation, arguments
from morselflow.sql.values.arithmetic import Checked
from morselflow.sql.values.casts import widened
from morselflow.sql.values.conditions import all_of, compare, is_null
from morselflow.sql.values.datatypes import FALSE, NULL, TRUE
from morselflow.traversal import Recursive, each, post_order, unwind


@dataclass(frozen=True)
class _Guard(When):
    def show(self, args: Sequence[str]) -> str:
        return args[0]


def guarded(expressions: Sequence[Expression]) -> list[Expression]:
    risky: set[Expression] = set()
    for node in post_order(expressions, arguments):
        if _is_risky(node.op) or risky.intersection(node.args):
            risky.add(node)
    done: dict[tuple[Expression, Expression], Expression] = {}

    def visit(node: Expression, reached: Expression) -> Recursive[Expression]:
        """`reached` is true in the rows whose result depends on the node."""
        reached = reached if isinstance(node.op, Elementwise) else TRUE
        if node in risky and (node, reached) not in done:
            done[node, reached] = node.with_args((yield from guarded_arguments(node, reached)))
        return done.get((node, reached), node)

    def guarded_arguments(node: Expression, reached: Expression) -> Recursive[list[Expression]]:
        args = list(node.args)
        if isinstance(node.op, When):
            condition = yield visit(args[2], reached)
            then = yield visit(args[0], _both(reached, condition))
            return [then, (yield visit(args[1], _both(reached, _is_not(condition, TRUE)))), condition]
        for index, arg in enumerate(node.args):
            args[index] = yield visit(arg, reached)
            if isinstance(node.op, Coalesce):
                reached = _both(reached, is_null(args[index]))
            elif node.op in (AND, OR) and node.args[1].can_fail:
                reached = _both(reached, _is_not(args[index], FALSE if node.op == AND else TRUE))
        if _is_risky(node.op) and reached != TRUE:
            args[0] = Expression(_Guard(), [args[0], widened(NULL, args[0].dtype), reached], args[0].dtype)
        return args

    return unwind(each(visit(expression, TRUE) for expression in expressions))


def _is_risky(op: Operation) -> bool:
    return op.can_fail or isinstance(op, Checked)


def _both(reached: Expression, condition: Expression) -> Expression:
    return condition if reached == TRUE else all_of([reached, condition])


def _is_not(condition: Expression, truth: Expression) -> Expression:
    return compare("IS DISTINCT FROM", condition, truth)
