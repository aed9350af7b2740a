"""Building and opening lists and structs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morselflow import types
from morselflow.compute import buffers, lists as list_kernels
from morselflow.compute.aggregation.accumulators import picked
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing.grouping import Groups
from morselflow.compute.reshaping import exploded
from morselflow.compute.segments import Segments, offsets_of
from morselflow.compute.text import patterns
from morselflow.exceptions import StructFieldNotFoundError
from morselflow.expressions.binding import Expanding, NamesItsArguments, is_pattern
from morselflow.expressions.coercion import unified
from morselflow.expressions.ops.cast import converted, enums_as_text
from morselflow.expressions.ops.comparison import require_searchable
from morselflow.expressions.ops.positions import Gather
from morselflow.expressions.tree import Elementwise, Expression, Operation, Reduction, Resizing, column
from morselflow.types import Type
from plantext import did_you_mean, listing


@dataclass(frozen=True)
class Implode(Reduction):
    """A group's values as one list."""

    name = "implode"

    def bind(self, args: Sequence[Expression]) -> Expression:
        return Expression(self, args, pa.large_list(args[0].dtype))

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        lists = Segments.of_groups(args[0], groups)
        return lists.with_values(buffers.exported(lists.values, dtype.value_type)).as_lists()


@dataclass(frozen=True)
class MakeStruct(NamesItsArguments, Elementwise):
    """A struct with a field for each argument."""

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


def field_type(struct: Type, name: str) -> Type:
    """The type of a field, which must be there."""
    if name not in struct.names:
        fields, hint = (
            listing(f'"{each}"' for each in struct.names) or "none",
            did_you_mean(name, struct.names),
        )
        raise StructFieldNotFoundError(f'the struct has no field "{name}".{hint} Its fields are: {fields}')
    return struct.field(name).type


@dataclass(frozen=True)
class StructField(Elementwise):
    """One field of a struct."""

    name = "struct.field"
    field: str

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_struct)
        return Expression(self, args, field_type(args[0].dtype, self.field))

    def output_name(self, args: Sequence[str]) -> str:
        return self.field

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return buffers.plain(pc.struct_field(args[0], [args[0].type.get_field_index(self.field)]))


@dataclass(frozen=True)
class StructFields(Expanding):
    """Stands for a column for each of these fields of a struct, by name or by a pattern."""

    name = "struct.unnest"
    wanted: tuple[str, ...] = ("*",)

    def operations(self, args: Sequence[Expression]) -> list[Operation]:
        self.require(args[0], types.is_struct)
        names = (name for each in self.wanted for name in _fields_meant(each, args[0].dtype.names))
        return [StructField(name) for name in dict.fromkeys(names)]


@dataclass(frozen=True)
class FieldAt(Expanding):
    """Stands for the field at a position, which counts from 0, or back from -1."""

    name = "struct.field"
    index: int

    def operations(self, args: Sequence[Expression]) -> list[Operation]:
        self.require(args[0], types.is_struct)
        names = args[0].dtype.names
        if not -len(names) <= self.index < len(names):
            raise StructFieldNotFoundError(f"there is no field {self.index} in a struct of {len(names)}")
        return [StructField(names[self.index])]


def _fields_meant(wanted: str, names: list[str]) -> list[str]:
    if not is_pattern(wanted):
        return [wanted]
    return [name for name in names if wanted == "*" or patterns.found_in(name, wanted)]


@dataclass(frozen=True)
class Explode(Resizing):
    """A row for each item of each list."""

    name = "explode"
    empty_as_null: bool = False
    keep_nulls: bool = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        [arg] = args
        return Expression(self, args, arg.dtype.value_type) if types.is_list(arg.dtype) else arg

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        [lists] = args
        values, sizes = exploded(lists.values, empty_as_null=self.empty_as_null, keep_nulls=self.keep_nulls)
        return Segments(values, offsets_of(sizes)[lists.offsets])


@dataclass(frozen=True)
class ListLength(Elementwise):
    """How many items each list has."""

    name = "list.len"

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        return Expression(self, args, types.INDEX)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return args[0].value_lengths().cast(dtype)


@dataclass(frozen=True)
class ListItem(Elementwise):
    """The item at `index`, which counts from 0, or back from -1."""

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
class ListContains(Elementwise):
    """Whether each list holds its own row's value of the second argument."""

    name = "list.contains"
    nulls_equal: bool = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        lists, sought = map(enums_as_text, args)
        self.require(lists, types.is_list)
        self._require_comparable(sought, lists.dtype.value_type)
        _, sought = unified([column("", lists.dtype.value_type), sought], f"`{self.name}`")
        return Expression(self, [converted(lists, pa.large_list(sought.dtype)), sought], types.BOOLEAN)

    def _require_comparable(self, sought: Expression, item: Type) -> None:
        require_searchable(sought, item)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return list_kernels.contains(*args, null_is="found" if self.nulls_equal else "unknown")


@dataclass(frozen=True)
class ConcatList(Elementwise):
    """An argument that is not a list counts as a list of one. A null list makes the result null."""

    name = "concat_list"
    variadic = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        items = [column("", arg.dtype.value_type) if types.is_list(arg.dtype) else arg for arg in args]
        item = unified(items, "`concat_list`")[0].dtype
        dtype = pa.large_list(item)
        return Expression(
            self, [converted(arg, dtype if types.is_list(arg.dtype) else item) for arg in args], dtype
        )

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return list_kernels.concatenated(*args, item_type=dtype.value_type, null_as_empty=False)


@dataclass(frozen=True)
class ListToStruct(Operation):
    """Binds to a struct of the first items."""

    name = "list.to_struct"
    width: int

    def bind(self, args: Sequence[Expression]) -> Expression:
        items = [ListItem(index, null_on_oob=True).bind(args) for index in range(self.width)]
        return MakeStruct(tuple(f"field_{index}" for index in range(self.width))).bind(items)
