"""Comparisons and membership. Null compares as null, unless an option says otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, casting, comparison
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing import keys
from morselflow.compute.joins.join_table import JoinTable
from morselflow.compute.python_values import identity
from morselflow.compute.text import text_search
from morselflow.exceptions import ComputeError, InvalidOperationError
from morselflow.expressions.coercion import common_type
from morselflow.expressions.ops.arithmetic import Infix
from morselflow.expressions.ops.cast import Cast, converted, enums_as_text
from morselflow.expressions.ops.literal import counted, shown, value_of
from morselflow.expressions.ops.temporal import HalfDays, may_not_fit
from morselflow.expressions.tree import Elementwise, Expression
from morselflow.types import Type
from plantext import listing

_MOST_VALUES_HASHED_ANEW = 256
"""Arrow's `is_in` makes its set again for each morsel."""

MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
"""The symbol that says the same with its arguments exchanged."""


@dataclass(frozen=True)
class Compare(Infix):
    """One of == != < <= > >=, or `is` and `is not`, for which null equals null."""

    def bind(self, args: Sequence[Expression]) -> Expression:
        ordered = self.symbol in ("<", "<=", ">", ">=")
        args = _enum_beside_text(args, ordered)
        dtypes = [arg.dtype for arg in args if arg.dtype != types.NULL]
        if any(map(types.is_temporal, dtypes)) and any(map(types.is_numeric, dtypes)):
            args = [converted(arg, types.INT64) if types.is_temporal(arg.dtype) else arg for arg in args]
        if any(map(types.is_text, dtypes)) and not all(map(types.is_text, dtypes)):
            found = " with ".join(f"{arg} ({types.type_name(arg.dtype)})" for arg in args)
            if any(map(types.is_temporal, dtypes)):
                raise InvalidOperationError(f"cannot compare {found}. Write a date as date(1995, 3, 15)")
            raise ComputeError(f"cannot compare {found}. Convert one of them with cast()")
        dtype = common_type(args)
        if dtype is None or (types.is_nested(dtype) and (ordered or not keys.is_key_type(dtype))):
            raise self.mismatch(args)
        if any(may_not_fit(arg, dtype) for arg in args):
            return Expression(self, [HalfDays().bind([arg]) for arg in args], types.BOOLEAN)
        return Expression(self, [converted(arg, dtype) for arg in args], types.BOOLEAN)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        left, right = args
        if self.symbol in ("==", "!="):
            result = comparison.equal(left, right)
        elif self.symbol in ("is", "is not"):
            result = comparison.equal_or_both_null(left, right)
        else:
            result = (
                comparison.less(left, right) if self.symbol in ("<", ">=") else comparison.less(right, left)
            )
        return pc.invert(result) if self.symbol in ("!=", "is not", "<=", ">=") else result


def _enum_beside_text(args: Sequence[Expression], ordered: bool) -> Sequence[Expression]:
    """Only a category has a place in an Enum's order. Other text may still be tested for equality."""
    enum = next((arg.dtype for arg in args if types.is_enum(arg.dtype)), None)
    text = next((arg for arg in args if arg.dtype == types.STRING), None)
    if enum is None or text is None:
        return args
    value = value_of(text)
    if ordered or (value is not None and value.as_py() in enum.categories):
        return [Cast(enum).bind([arg]) for arg in args]
    return [enums_as_text(arg) for arg in args]


@dataclass(frozen=True, repr=False)
class IsIn(Elementwise):
    """Membership of a fixed list of values."""

    name = "is_in"
    values: Array
    nulls_equal: bool = False
    from_data: bool = False
    """If so, only the number of the values is shown."""

    def __repr__(self) -> str:
        return f"IsIn({identity(self.values)}, {self.nulls_equal})"

    def bind(self, args: Sequence[Expression]) -> Expression:
        arg = enums_as_text(args[0])
        require_searchable(arg, self.values.type)
        if arg.dtype == types.NULL:
            return Expression(self, [converted(arg, self.values.type)], types.BOOLEAN)
        values = casting.cast(self.values, arg.dtype)
        may_round = types.is_decimal(arg.dtype) or types.is_temporal(arg.dtype) or types.is_float(arg.dtype)
        if may_round and self.values.type != types.NULL:
            # A value that had to be rounded to fit the column's type equals no value in the column.
            unchanged = comparison.equal_or_both_null(casting.cast(values, self.values.type), self.values)
        else:
            unchanged = pc.equal(values.is_null(), self.values.is_null())
        return Expression(
            IsIn(one_spelling(values.filter(unchanged)), self.nulls_equal, self.from_data),
            [arg],
            types.BOOLEAN,
        )

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [column] = args
        if column.type == types.STRING and len(self.values) <= text_search.FEW_TEXTS and not self.nulls_equal:
            return text_search.equals_any(column, self.values.drop_null().to_pylist())
        if len(self.values) > _MOST_VALUES_HASHED_ANEW and column.type == self.values.type:
            valid = None if self.nulls_equal else buffers.validity_of(column)
            return buffers.column_of(self._table.contains([column]), dtype, valid)
        found = pc.is_in(one_spelling(column), self.values)
        if self.nulls_equal or not column.null_count:
            return found
        return buffers.column_of(buffers.values_of(found), dtype, buffers.validity_of(column))

    @cached_property
    def _table(self) -> JoinTable:
        table = JoinTable([self.values], nulls_equal=self.nulls_equal, for_pairs=False)
        table.link(0, 1)
        return table

    def show(self, args: Sequence[str]) -> str:
        values = counted(len(self.values)) if self.from_data else f"[{listing(map(shown, self.values))}]"
        return f"{args[0]}.is_in({values})"


def require_searchable(needle: Expression, haystack: Type) -> None:
    """Refuse to look for a value among values of another family of types."""

    def family(dtype: Type) -> object:
        exact = types.is_integer(dtype) or types.is_decimal(dtype)
        return "exact" if exact else "float" if types.is_float(dtype) else buffers.storage_type(dtype).id

    dtypes = (needle.dtype, haystack)
    differ = types.NULL not in dtypes and family(needle.dtype) != family(haystack)
    if differ or types.is_nested(needle.dtype):
        wanted, found = map(types.type_name, dtypes)
        raise InvalidOperationError(f"`is_in` cannot look for {needle} ({wanted}) among {found} values")


def one_spelling(column: Array) -> Array:
    """Arrow's sets compare floats by their bits, so give -0.0 and every NaN one spelling."""
    if not types.is_float(column.type):
        return column
    nan, zero = (pa.scalar(value, column.type) for value in (float("nan"), 0.0))
    return pc.if_else(pc.is_nan(column), nan, pc.add(column, zero))
