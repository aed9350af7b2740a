"""Expressions that Polars evaluates inside one of morselflow's nodes."""

import itertools
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any

import msgpack
import polars as pl

from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.exceptions import SchemaError
from morselflow.expressions.ops import delegated
from morselflow.expressions.ops.literal import literal
from morselflow.expressions.ops.positions import RowNumber
from morselflow.expressions.tree import Expression, column
from planscope.adapter.asking import DELEGATE, Columns, evaluated
from planscope.adapter.columns import PolarsSchema, engine_type, from_arrays, to_array
from planscope.adapter.operands import Operand, Unsupported
from planscope.adapter.trees import Call, column_tree, columns_in, draws, mentions, parts_of
from planscope.capture.tap.callables import is_map_elements, layers_of, name_and_place
from planscope.capture.written import Tree, expression_of
from planscope.capture.written.references import target_in

_WITH_A_FUNCTION: dict[type[delegated.Delegated], type[delegated.Delegated]] = {
    delegated.DelegatedRows: delegated.DelegatedMapRows,
    delegated.DelegatedScalar: delegated.DelegatedMapScalar,
    delegated.DelegatedColumn: delegated.DelegatedMapColumn,
}
_draws = itertools.count()


def on_operands(call: Call, operands: Sequence[Operand], dtype: pl.DataType) -> Expression | None:
    """The one call by Polars, on arguments that morselflow computes. None unless it goes row by row."""
    varying = {f"_{index}": each for index, each in enumerate(operands) if _reads_rows(each.tree)}
    if len({each._node.extent for each in varying.values()}) != 1:
        return None  # Polars takes a scalar beside a column for one value, and not for one in each row.
    tree = call.with_args(
        [
            {"Alias": [column_tree(f"_{index}"), each.scope.name_of(each.tree)]}
            if f"_{index}" in varying
            else each.tree
            for index, each in enumerate(operands)
        ]
    )
    schema = {name: each.dtype for name, each in varying.items()}
    if _reads_rows(call.with_args([_NULL] * len(operands))):  # An option of its own reads columns.
        return None
    try:
        if Columns(schema).output(tree)[1] != dtype or not _goes_row_by_row(expression_of(tree), schema):
            return None
    except pl.exceptions.PolarsError:  # It takes a scalar there, and no column.
        return None
    args = [each._node for each in varying.values()]
    return _call(delegated.DelegatedRows, call.name, tree, schema, dtype, args)


def as_a_whole(
    name: str, tree: Tree, given: PolarsSchema, dtype: pl.DataType, *, grouped: bool
) -> Expression:
    """All of the tree by Polars, from the columns that it reads."""
    schema = {each: given[each] for each in columns_in(tree) if each in given}
    args = [column(each, engine_type(schema[each])) for each in schema]
    if not schema and _reads_rows(tree):  # It needs only their number.
        schema, args = {"row": pl.UInt32()}, [RowNumber().bind([])]
    meta = (expression := expression_of(tree)).meta
    is_scalar = meta.is_scalar(schema=schema)
    if is_scalar and not args:
        return _call(delegated.DelegatedRows, name, tree, {}, dtype, [literal(0)])
    if args and _goes_row_by_row(expression, schema):
        return _call(delegated.DelegatedRows, name, tree, schema, dtype, args)
    if grouped:
        raise Unsupported(name)  # Whatever makes the groups goes to Polars too.
    if is_scalar:
        return _call(delegated.DelegatedScalar, name, tree, schema, dtype, args)
    keeps_length = bool(args) and meta.is_length_preserving(schema=schema)
    return _call(delegated.DelegatedColumn, name, tree, schema, dtype, args, keeps_length=keeps_length)


def python_function(callback: bytes | list[int]) -> tuple[bool, str]:
    """Whether a callback of Polars' is that of `map_elements`, and the name of the user's function in it."""
    target = target_in(callback)
    layers = layers_of(getattr(target, "function", target))
    return is_map_elements(layers), name_and_place(layers[-1])["name"]


_NULL = {"Literal": {"Scalar": {"Null": "Null"}}}


def _reads_rows(tree: Tree) -> bool:
    return mentions(tree, "Column", "Len")


def _goes_row_by_row(expression: pl.Expr, schema: PolarsSchema) -> bool:
    meta = expression.meta
    keeps_rows = meta.is_length_preserving(schema=schema) and not meta.is_scalar(schema=schema)
    return keeps_rows and meta.is_row_separable(schema=schema)


def _call(
    kind: type[delegated.Delegated],
    name: str,
    tree: Tree,
    schema: PolarsSchema,
    dtype: pl.DataType,
    args: Sequence[Expression],
    **options: Any,
) -> Expression:
    compute = _computing(name, expression_of(tree), schema, dtype, kind is delegated.DelegatedRows)
    digest = blake2b(msgpack.packb(tree), digest_size=12).hexdigest()
    if draws(tree):  # Two draws are not the same, though they read alike.
        digest += f"-{next(_draws)}"
    functions = [contents["function"] for part, contents in parts_of(tree) if part == "AnonymousFunction"]
    if functions:
        is_by_element, label = python_function(functions[0])
        method = "map_elements" if is_by_element else "map_batches"
        kind, name = _WITH_A_FUNCTION[kind], method if name == "map_batches" else name
        options |= {"method": method, "label": label, "function": compute, "identity": 0}
    op = kind(delegate=DELEGATE, call_name=name, compute=compute, digest=digest, **options)
    return Expression(op, args, engine_type(dtype))


def _computing(
    name: str, expression: pl.Expr, schema: PolarsSchema, dtype: pl.DataType, is_by_row: bool
) -> Callable[[Sequence[Array]], Array]:
    def compute(args: Sequence[Array]) -> Array:
        rows = from_arrays(args, schema, len(args[0])) if schema else pl.DataFrame()
        result = evaluated(expression, rows, "in-memory" if is_by_row else "streaming")
        if result.dtype != dtype:
            raise SchemaError(f"Polars planned {dtype} for {name}, and then gave {result.dtype}")
        return buffers.plain(to_array(result))

    return compute
