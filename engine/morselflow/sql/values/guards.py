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
from morselflow.traversal import fold


@dataclass(frozen=True)
class _Guard(When):
    def show(self, args: Sequence[str]) -> str:
        return args[0]


def guarded(expressions: Sequence[Expression]) -> list[Expression]:
    def guard(node: Expression, results: list[tuple[Expression, bool]]) -> tuple[Expression, bool]:
        node, has_risk = node.with_args([arg for arg, _ in results]), any(risky for _, risky in results)
        return node.with_args(_guarded_arguments(node)) if has_risk else node, has_risk or _is_risky(node.op)

    return [expression for expression, _ in fold(expressions, arguments, guard)]


def _is_risky(op: Operation) -> bool:
    return op.can_fail or isinstance(op, Checked)


def _guarded_arguments(node: Expression) -> Sequence[Expression]:
    args = node.args
    if isinstance(node.op, When):
        then, otherwise, condition = args
        return [_only_where(condition, then), _only_where(_is_not(condition, TRUE), otherwise), condition]
    if isinstance(node.op, Coalesce):
        reached = (all_of([*map(is_null, args[:index])]) for index in range(1, len(args)))
        return [args[0], *map(_only_where, reached, args[1:])]
    if node.op in (AND, OR) and args[1].can_fail:
        return [args[0], _only_where(_is_not(args[0], FALSE if node.op == AND else TRUE), args[1])]
    return args


def _is_not(condition: Expression, truth: Expression) -> Expression:
    return compare("IS DISTINCT FROM", condition, truth)


def _only_where(reached: Expression, branch: Expression) -> Expression:
    def mask(node: Expression, args: list[Expression]) -> Expression:
        if not isinstance(node.op, Elementwise):
            return node
        if _is_risky(node.op):
            first = args[0]
            args[0] = Expression(_Guard(), [first, widened(NULL, first.dtype), reached], first.dtype)
        return node.with_args(args)

    return fold([branch], lambda node: node.args if isinstance(node.op, Elementwise) else (), mask)[0]
