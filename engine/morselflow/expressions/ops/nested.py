"""Building and opening lists and structs."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.compute.grouping import Groups
from morselflow.compute.segments import Segments
from morselflow.expressions.binding import NamesItsArguments
from morselflow.expressions.tree import Elementwise, Expression, Reduction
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
