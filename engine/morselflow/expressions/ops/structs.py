"""Making one struct of another, or of a list. A null stays null, whatever fields are added."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.buffers import Array, Value
from morselflow.exceptions import InvalidOperationError, SchemaError
from morselflow.expressions.binding import NamesItsArguments
from morselflow.expressions.ops.nested import ListItem, field_type
from morselflow.expressions.tree import Elementwise, Expression, Operation
from morselflow.types import Type


def _struct_like(original: Array, columns: Sequence[Array], dtype: Type) -> Array:
    children = [buffers.exported(each, own.type) for each, own in zip(columns, dtype, strict=True)]
    validity = buffers.bitmap_of(buffers.validity_of(original))
    return pa.Array.from_buffers(dtype, len(original), [validity], children=children)


@dataclass(frozen=True)
class RenameFields(Elementwise):
    """Gives the fields these names, in order."""

    name = "struct.rename_fields"
    names: tuple[str, ...]

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_struct)
        fields = args[0].dtype
        if len(self.names) != len(fields):
            raise SchemaError(f"`{self.name}` got {len(self.names)} names for {len(fields)} fields")
        types.require_distinct(list(self.names), "Each field needs a name of its own")
        return Expression(self, args, pa.struct(zip(self.names, (each.type for each in fields), strict=True)))

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return _struct_like(args[0], args[0].flatten(), dtype)


@dataclass(frozen=True)
class MapFieldNames(Operation):
    """Binds to a renaming, by a function of each field's name."""

    name = "name.map_fields"
    function: Callable[[str], str]

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_struct)
        return RenameFields(tuple(map(self.function, args[0].dtype.names))).bind(args)


@dataclass(frozen=True)
class DropFields(Elementwise):
    """Leaves out these fields. With `strict`, each must be there."""

    name = "struct.drop"
    names: tuple[str, ...]
    strict: bool = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_struct)
        for name in self.names if self.strict else ():
            field_type(args[0].dtype, name)
        return Expression(
            self, args, pa.struct(each for each in args[0].dtype if each.name not in self.names)
        )

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return _struct_like(args[0], [args[0].field(name) for name in dtype.names], dtype)


@dataclass(frozen=True)
class OwnField(Operation):
    """`field(name)`. The call that it is given to swaps it for a field of its struct, before binding."""

    name = "field"
    field: str

    def bind(self, args: Sequence[Expression]) -> Expression:
        raise InvalidOperationError("field() can only be used inside struct.with_fields() or struct.eval()")


@dataclass(frozen=True)
class WithFields(NamesItsArguments, Elementwise):
    """The first argument is the struct, and each other one is a field to add or to replace."""

    variadic = True
    has_subject = True
    keeps_others: bool = field(default=True, metadata={"shown": False})

    @property
    def name(self) -> str:
        return "struct.with_fields" if self.keeps_others else "struct.eval"

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_struct)
        types.require_distinct(list(self.field_names[1:]))
        kept = {each.name: each.type for each in args[0].dtype} if self.keeps_others else {}
        return Expression(
            self, args, pa.struct(kept | {name: arg.dtype for name, arg in self._new(args).items()})
        )

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        columns = buffers.aligned(*args)
        struct, new = columns[0], self._new(columns)
        return _struct_like(
            struct, [new[name] if name in new else struct.field(name) for name in dtype.names], dtype
        )

    def _new(self, args: Sequence[Value]) -> Mapping[str, Value]:
        return dict(zip(self.field_names[1:], args[1:], strict=True))

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}({', '.join(f'{name}={arg}' for name, arg in self._new(args).items())})"


@dataclass(frozen=True)
class ItemsAsFields(Elementwise):
    """A field for each of a list's first items. Where the list is too short, the field is null."""

    name = "list.to_struct"
    fields: tuple[str, ...]

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.is_list)
        types.require_distinct(list(self.fields), "Each field needs a name of its own")
        return Expression(self, args, pa.struct(dict.fromkeys(self.fields, args[0].dtype.value_type)))

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        items = [
            ListItem(place, null_on_oob=True).evaluate(args, own.type) for place, own in enumerate(dtype)
        ]
        return _struct_like(args[0], items, dtype)
