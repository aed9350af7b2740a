"""From Polars' expression trees to bound expressions of morselflow's.

A tree is translated from its leaves up. Each call is tried in the translation table, and its type is compared
with the one that Polars resolves. A call that fails either test is left to Polars.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

import planscope.adapter.functions  # noqa: F401 (it fills the table)
from morselflow import types
from morselflow.api.written import are_constants_of
from morselflow.compute import buffers
from morselflow.exceptions import PolarsError
from morselflow.expressions.binding import Named, bind_call
from morselflow.expressions.ops.delegated import Delegated
from morselflow.expressions.ops.literal import constant, literal
from morselflow.expressions.ops.positions import Values
from morselflow.expressions.tree import Expression, Operation, column
from morselflow.in_memory.lists import ITEM
from morselflow.source import Source
from morselflow.traversal import fold
from planscope.adapter import delegation
from planscope.adapter.asking import Columns, evaluated
from planscope.adapter.columns import PolarsSchema, engine_type, is_carried, to_array
from planscope.adapter.differences import may_differ
from planscope.adapter.expansion import expanded
from planscope.adapter.operands import Operand, Unsupported, native, require
from planscope.adapter.trees import Call, call_of, column_tree, columns_in, mentions
from planscope.capture.written import Tree, expression_of, tree_of

DECLINED = (Unsupported, PolarsError, TypeError, LookupError, ValueError, OverflowError)
"""How a translation can end without a result. Python's own errors come of options in a form not known."""
_NAMING = ("alias", "keep_name", "rename_alias")
_MAKING_GROUPS = ("over", "rolling")
_NUMBERS = {types.INT32: pl.Int32, types.INT64: pl.Int64, types.UINT64: pl.UInt64, types.FLOAT64: pl.Float64}
_NOT_LOOKING_INSIDE = {
    *("is_null", "is_not_null", "count", "null_count", "has_nulls", "first", "last", "over"),
    *("reverse", "shift", "slice", "filter", "drop_nulls", "gather", "gather_every", "sort_by"),
}
"""These only move or count the values of their first operand, so that may have a carried type."""
_MOST_WRITTEN = 200
_DEEP = 8


@dataclass(frozen=True, repr=False)
class Bound(Operation):
    """Hands an expression that is bound already to a function of the engine's that binds its arguments."""

    expression: Expression
    column: str

    def __repr__(self) -> str:
        return f"Bound({self.expression.fingerprint.hex()}, {self.column!r})"

    def bind(self, args: Sequence[Expression]) -> Expression:
        return self.expression

    def output_name(self, args: Sequence[str]) -> str:
        return self.column


def as_argument(operand: Operand, name: str = "") -> Expression:
    """The operand in the form in which the engine's builders of nodes take an expression."""
    return Expression(Bound(operand._node, name))


class Translator:
    """Translates the expressions on one input of one step."""

    def __init__(self, schema: PolarsSchema, source: Source | None) -> None:
        self.columns = Columns(schema)
        self._source = source

    def expand(
        self, trees: Sequence[Tree], selected: Callable[[Tree], list[str]] | None = None
    ) -> list[Tree]:
        """One tree for each column that the expressions give."""
        return [
            one for tree in trees for one in expanded(tree, self.columns, selected or self.columns.selected)
        ]

    def keys(self, trees: Sequence[Tree]) -> list[Operand]:
        """Expressions whose values morselflow must look into, to compare or hash them."""
        keys = [self.translate(tree) for tree in self.expand(trees)]
        require(not any(is_carried(key.dtype) for key in keys))
        return keys

    def translate(self, tree: Tree, *, grouped: bool = False) -> Operand:
        """An expression that gives one column.

        If it is `grouped`, Polars can only be given parts that go row by row. Any other is `Unsupported`.
        """
        call = call_of(tree)
        if call.name == "column":
            dtype = self.columns.schema[name := tree["Column"]]
            return Operand(column(name, engine_type(dtype)), dtype, tree, self)
        if call.name == "lit":
            return self._literal(tree)
        if call.name in _NAMING:
            inner = self.translate(call.args[0], grouped=grouped)
            return Operand(inner._node, inner.dtype, tree, self)
        try:
            operands = [
                self.translate(arg, grouped=grouped or (call.name in _MAKING_GROUPS and index == 0))
                for index, arg in enumerate(call.args)
            ]
        except Unsupported as missing:
            return self._left_to_polars(call, None, str(missing) or call.name, grouped)
        try:
            return self._native(call, operands)
        except DECLINED:
            return self._left_to_polars(call, operands, call.name, grouped)

    def _native(self, call: Call, operands: list[Operand]) -> Operand:
        moved = operands[:1] if call.name in _NOT_LOOKING_INSIDE else []
        require(call.name in native.translations)
        require(not any(is_carried(each.dtype) for each in operands[len(moved) :]))
        expression = _bound(native.translations[call.name](*operands, **call.options)._node)
        is_test = expression.dtype == types.BOOLEAN and call.name in ("operator", "is_between", "is_in")
        if expression.constant and expression.untyped is not None and expression.dtype in _NUMBERS:
            return Operand(expression, _NUMBERS[expression.dtype](), call.tree, self)  # As Polars folds it.
        dtype = pl.Boolean() if is_test else self.columns.output(_shallow(call, operands))[1]
        require(engine_type(dtype) == expression.dtype)
        require(not is_carried(dtype) or dtype in [each.dtype for each in moved])
        require(not may_differ(call.name, operands, dtype))
        return Operand(expression, dtype, call.tree, self)

    def _left_to_polars(
        self, call: Call, operands: list[Operand] | None, name: str, grouped: bool
    ) -> Operand:
        _, dtype = self.columns.output(call.tree)
        if columns_in(call.tree) or call.name == "operator":
            self.columns.require_as_planned([call.tree])
        expression = delegation.on_operands(call, operands, dtype) if operands else None
        if expression is None:
            expression = delegation.as_a_whole(name, call.tree, self.columns.schema, dtype, grouped=grouped)
        return Operand(expression, dtype, call.tree, self)

    def _literal(self, tree: Tree) -> Operand:
        match tree["Literal"]:
            case {"Dyn": {"Float": float(value)}}:
                return Operand(literal(value), pl.Float64(), tree, self)
            case {"Dyn": {"Int": bytes(digits)}} if -(2**63) <= (whole := _integer(digits)) < 2**64:
                number = literal(whole)
                return Operand(number, _NUMBERS[number.dtype](), tree, self)
        series = evaluated(expression := expression_of(tree), pl.DataFrame())
        dtype, values = engine_type(series.dtype), buffers.plain(to_array(series))
        if not expression.meta.is_scalar():
            given = Expression(Values(buffers.exported(values, dtype), ""), dtype=dtype)
            return Operand(given, series.dtype, tree, self)
        operand = Operand(constant(values[0], dtype), series.dtype, tree, self)
        if types.is_nested(dtype) and values[0].is_valid and not self._are_written(values[0].as_py):
            operand._node = constant(values[0], dtype, data_count=len(values[0]))
        return operand

    def name_of(self, tree: Tree) -> str:
        """The name that Polars gives the expression's column."""
        return self.columns.output(tree)[0]

    def type_named(self, dtype: Tree) -> types.Type:
        """The type that an option names."""
        _, named = self.columns.output({"Cast": {"expr": "Len", "dtype": dtype, "options": "NonStrict"}})
        require(not is_carried(named))
        return engine_type(named)

    def on_items(self, tree: Tree, dtype: pl.DataType) -> Expression:
        """An expression on the items of a list, which morselflow must be able to run by itself."""
        require(set(columns_in(tree)) <= {ITEM} and not mentions(tree, "Selector", "Len", "Eval"))
        inner = Translator({ITEM: dtype}, self._source).translate(_on_column(tree), grouped=True)._node
        require(not any(isinstance(part.op, Delegated) for part in inner.walk()))
        return inner

    def is_written(self, operand: Operand) -> bool:
        """Whether the user's code spells out all of a constant's values. Others are only counted in plans."""
        items = operand.items()
        return len(items) <= _MOST_WRITTEN and self._are_written(items.to_pylist)

    def _are_written(self, values: Callable[[], object]) -> bool:
        place = self._source and self._source.instruction
        try:
            return bool(
                place and isinstance(listed := values(), list) and are_constants_of(place.code, listed)
            )
        except (ValueError, OverflowError):  # Python cannot hold every date.
            return False


def _shallow(call: Call, operands: Sequence[Operand]) -> Tree:
    """A tree of the call's type. Resolving all of a long chain at each link would take too long."""

    def stand_in(operand: Operand) -> Tree:
        number = operand._node.untyped
        return tree_of(pl.lit(None, operand.dtype) if number is None else pl.lit(number))

    if call.name not in ("operator", "when"):
        return call.tree
    return call.with_args([stand_in(each) if each._node.depth > _DEEP else each.tree for each in operands])


def _integer(digits: bytes) -> int:
    return int.from_bytes(digits, "big", signed=True)


def _on_column(tree: Tree) -> Tree:
    """The tree with a column in the place of `element()`."""
    if tree == "Element":
        return column_tree(ITEM)
    call = call_of(tree)
    return call.with_args([_on_column(arg) for arg in call.args])


def _bound(expression: Expression) -> Expression:
    """Bind the calls that a translation has put around its operands. Those have their types already."""

    def bound(node: Expression, args: list[Named]) -> Named:
        if node.dtype is not None:
            return "", node
        [named] = bind_call(node.with_source(None), args)  # Its source is the translation's own line.
        return named

    [(_, result)] = fold([expression], lambda node: node.args if node.dtype is None else (), bound)
    return result
