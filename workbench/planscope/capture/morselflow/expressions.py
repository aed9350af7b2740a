"""The engine's expressions as a recording's trees.

A tree is built from the top and cut at a fixed size, so a deep or much shared expression costs no more.
"""

from collections.abc import Iterable, Mapping, Sequence

from morselflow.expressions import tree
from morselflow.expressions.ops.logic import AND, terms
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.ops.window import Over as OverOperation, OverTime
from morselflow.in_memory.lists import ITEM, OnItems
from planscope.capture.morselflow.calls import Term, Written, written
from planscope.recording.expressions import (
    MAX_DEPTH,
    MAX_NODES,
    Assignments,
    Call,
    Column,
    Expression,
    Over,
    PythonCall,
    Unknown,
)


def tree_of(expression: tree.Expression) -> Expression:
    """The expression in the names of Polars' API."""
    return _TreeBuilder().build(expression, depth=1, in_list=False)


def trees_of(columns: Mapping[str, tree.Expression]) -> Assignments:
    """A tree for each column."""
    return {name: tree_of(value) for name, value in columns.items()}


def conditions_of(predicate: tree.Expression | None) -> list[Expression]:
    """A tree for each condition that a row must meet."""
    return [] if predicate is None else [tree_of(term) for term in terms(AND, predicate)]


def partition_keys(over: tree.Expression) -> list[tree.Expression]:
    """What a window partitions by. A constant stands for no key at all."""
    return [key for key in over.args[1].args if not key.constant]


class _TreeBuilder:
    """Builds one tree. `in_list` is true within `list.eval`, where the only column is the list's item."""

    def __init__(self) -> None:
        self._nodes_left = MAX_NODES - 1

    def build(self, term: Term, depth: int, in_list: bool) -> Expression:
        op = None
        while isinstance(term, tree.Expression):
            op = term.op
            if isinstance(op, UserFunction):
                return self._python_call(op, term, depth, in_list)
            if isinstance(op, OverOperation) and not isinstance(op, OverTime):
                return self._over(term, depth, in_list)
            term = written(op, term.args)
        if isinstance(term, Written):
            return self._call(term, depth, in_list or isinstance(op, OnItems))
        if in_list and isinstance(term, Column) and term.name == ITEM:
            return Call(function="element", form="function")
        return term

    def _call(self, call: Written, depth: int, in_list: bool) -> Expression:
        terms = [*call.args, *(call.options or {}).values()]
        if (parts := self._children(terms, depth, in_list)) is None:
            return _unknown(terms, in_list)
        args, values = parts[: len(call.args)], parts[len(call.args) :]
        named = None if call.options is None else dict(zip(call.options, values, strict=True))
        return Call(function=call.function, form=call.form, args=args, options=named)

    def _python_call(self, op: UserFunction, call: tree.Expression, depth: int, in_list: bool) -> Expression:
        if (args := self._children(call.args, depth, in_list)) is None:
            return _unknown([call], in_list)
        return PythonCall.model_validate({"method": op.method, "name": op.label, "args": args})

    def _over(self, over: tree.Expression, depth: int, in_list: bool) -> Expression:
        keys = partition_keys(over)
        order = over.args[2].args if over.args[2:] else ()
        if (parts := self._children([over.args[0], *keys, *order], depth, in_list)) is None:
            return _unknown([over], in_list)
        return Over(value=parts[0], partition_by=parts[1 : 1 + len(keys)], order_by=parts[1 + len(keys) :])

    def _children(self, terms: Sequence[Term], depth: int, in_list: bool) -> list[Expression] | None:
        """None if there is no room for them."""
        if terms and (depth >= MAX_DEPTH or len(terms) > self._nodes_left):
            return None
        self._nodes_left -= len(terms)
        return [self.build(term, depth + 1, in_list) for term in terms]


def _unknown(terms: Iterable[Term], in_list: bool) -> Unknown:
    names = _columns_in(terms)
    return Unknown(columns=sorted(names - {ITEM} if in_list else names))


def _columns_in(terms: Iterable[Term]) -> set[str]:
    names: set[str] = set()
    for term in terms:
        if isinstance(term, tree.Expression):
            names |= term.columns
        elif isinstance(term, Written):
            names |= _columns_in(term.args)
    return names
