"""Building and opening lists and structs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.frame import Frame
from morselflow.compute.grouping import Groups
from morselflow.compute.reshaping import exploded
from morselflow.compute.segments import Segments
from morselflow.expressions.binding import NamesItsArguments
from morselflow.expressions.ops.positions import Gather
from morselflow.expressions.ops.reductions import picked
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Elementwise, Expression, Reduction, Resizing, column
from morselflow.types import Type


@dataclass(frozen=True)
class Implode(Reduction):
    """A group's values as one list."""

    name = "implode"

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, args, pa.large_list(args[0].dtype))

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        rows, offsets = groups.arrange()
        values = buffers.take(args[0], buffers.as_indices(rows))
        return Segments(buffers.exported(values, dtype.value_type), offsets).as_lists()


@dataclass(frozen=True)
class MakeStruct(NamesItsArguments, Elementwise):
    name = "struct"
    variadic = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        types.require_distinct(list(self.field_names))
        return Expression(
            self, args, pa.struct(zip(self.field_names, (arg.dtype for arg in args), strict=True))
        )

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        columns = zip(buffers.aligned(*args), dtype, strict=True)
        return pa.StructArray.from_arrays(
            [buffers.exported(c, field.type) for c, field in columns], fields=dtype
        )

    def show(self, args: Sequence[str]) -> str:
        return f"struct({', '.join(args)})"


@dataclass(frozen=True)
class StructField(Elementwise):
    name = "struct.field"
    field: str

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_struct)
        fields = {field.name: field.type for field in args[0].dtype}
        return Expression(self, args, types.column_type(fields, self.field))

    def output_name(self, args: Sequence[str]) -> str:
        return self.field

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return buffers.plain(pc.struct_field(args[0], [args[0].type.get_field_index(self.field)]))


@dataclass(frozen=True)
class Explode(Resizing):
    name = "explode"
    empty_as_null: bool = False
    keep_nulls: bool = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        [arg] = args
        return Expression(self, args, arg.dtype.value_type) if types.is_list(arg.dtype) else arg

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        [lists] = args
        values, sizes = exploded(lists.values, empty_as_null=self.empty_as_null, keep_nulls=self.keep_nulls)
        return Segments(values, np.concatenate([[0], np.cumsum(sizes)])[lists.offsets])


@dataclass(frozen=True)
class ListLength(Elementwise):
    name = "list.len"

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        return Expression(self, args, types.INDEX)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return args[0].value_lengths().cast(dtype)


@dataclass(frozen=True)
class ListItem(Elementwise):
    name = "list.get"
    index: int
    null_on_oob: bool = False

    @property
    def can_fail(self) -> bool:
        return not self.null_on_oob

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        return Expression(self, args, args[0].dtype.value_type)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [lists] = args
        offsets = buffers.values_of(lists.offsets)
        positions = buffers.column_of(
            np.full(len(lists), self.index), types.INT64, buffers.validity_of(lists)
        )
        return picked(lists.values, Gather(self.null_on_oob).rows(positions, offsets[:-1], np.diff(offsets)))


@dataclass(frozen=True)
class ListReduction(Elementwise):
    """A reduction that takes each list for a group."""

    reduction: Reduction

    @property
    def name(self) -> str:
        return f"list.{self.reduction.name}"

    def _bound_to(self, item_type: Type) -> Expression:
        return self.reduction.bind([column("item", item_type)])

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        return Expression(self, args, self._bound_to(args[0].dtype.value_type).dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        [lists] = args
        items, sizes = exploded(lists, empty_as_null=False, keep_nulls=False)
        operands = Program(self._bound_to(lists.type.value_type).args).run(Frame({"item": items}, len(items)))
        results = self.reduction.reduce(Segments.of_sizes(items, sizes).groups, operands, dtype)
        return pc.if_else(lists.is_valid(), results, None)

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}()"
