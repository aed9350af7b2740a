"""Working an expression out on each list's items. The lists are the groups of an `Evaluator`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.frame import Frame
from morselflow.compute.reshaping import exploded
from morselflow.compute.segments import offsets_of, stretched
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.binding import bind
from morselflow.expressions.tree import Elementwise, Expression
from morselflow.in_memory.expressions import Evaluator
from morselflow.types import Type

ITEM = ""
"""The name of the column that holds the items."""


@dataclass(frozen=True, repr=False)
class OnItems(Elementwise):
    """Gives a list of the results, or with `reduces` the one result itself."""

    label: str
    inner: Expression
    reduces: bool = False

    def __repr__(self) -> str:
        return f"OnItems({self.label}, {self.inner.fingerprint.hex()}, {self.reduces})"

    @property
    def name(self) -> str:
        return self.label

    @property
    def can_fail(self) -> bool:
        return self.inner.can_fail

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        if self.inner.columns - {ITEM}:
            raise InvalidOperationError(f"`{self.name}` can use only element(), and no column of the frame")
        inner = self.inner
        if inner.dtype is None:
            [(_, inner)] = bind([inner], {ITEM: args[0].dtype.value_type})
        op = OnItems(self.label, inner, self.reduces and inner.scalar)
        return Expression(op, args, inner.dtype if op.reduces else pa.large_list(inner.dtype))

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [lists] = args
        items, sizes = exploded(lists, empty_as_null=False, keep_nulls=False)
        evaluator = Evaluator(Frame({ITEM: items}, len(items)), offsets_of(sizes))
        results = evaluator.evaluate(self.inner)
        if self.reduces:
            return pc.if_else(lists.is_valid(), buffers.plain(results.values), None)
        if self.inner.constant:
            results = stretched(results, sizes)
        values = buffers.exported(results.values, dtype.value_type)
        return pa.LargeListArray.from_arrays(results.offsets, values, mask=lists.is_null())

    def show(self, args: Sequence[str]) -> str:
        inner = repr(self.inner).replace(f'col("{ITEM}")', "element()")
        if not self.name.startswith("list."):
            return f"{self.name}({args[0]})"
        is_plain = inner == f"element().{self.name.removeprefix('list.')}()"
        return (
            f"{args[0]}.{self.name}()"
            if is_plain
            else f"{args[0]}.list.{'agg' if self.reduces else 'eval'}({inner})"
        )
