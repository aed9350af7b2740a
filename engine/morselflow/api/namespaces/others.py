"""`Expr.name` and `Expr.struct`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from morselflow import types
from morselflow.api.arguments import as_expressions, call, flattened, plain_names
from morselflow.api.namespaces.base import Namespace
from morselflow.compute.text import patterns
from morselflow.expressions import tree
from morselflow.expressions.binding import Alias, KeepName, MapName, is_pattern
from morselflow.expressions.ops import structs
from morselflow.expressions.ops.json_text import EncodeJson
from morselflow.expressions.ops.nested import FieldAt, StructField, StructFields

if TYPE_CHECKING:
    from morselflow.api.expr import Expr


class NameNamespace(Namespace):
    """The methods of `Expr.name`, which rename each column that an expression gives."""

    _polars_name = "name"

    def prefix(self, prefix: str) -> "Expr":
        """Put this text in front of each column's name."""
        return self._expr._apply(Alias(prefix=prefix))

    def suffix(self, suffix: str) -> "Expr":
        """Put this text after each column's name."""
        return self._expr._apply(Alias(suffix=suffix))

    def map(self, function: Callable[[str], str]) -> "Expr":
        """Rename each column to what `function` returns for its name."""
        return self._expr._apply(MapName(function=function))

    def to_lowercase(self) -> "Expr":
        """Write each column's name in small letters. The values stay as they are."""
        return self.map(str.lower)

    def to_uppercase(self) -> "Expr":
        """Write each column's name in capitals. The values stay as they are."""
        return self.map(str.upper)

    def keep(self) -> "Expr":
        """Name the result after the first column that it reads, whatever aliases came since."""
        return self._expr._apply(KeepName())

    def strip_prefix(self, prefix: str) -> "Expr":
        """Remove this text from the start of each column's name that has it."""
        return self.map(lambda name: name.removeprefix(prefix))

    def strip_suffix(self, suffix: str) -> "Expr":
        """Remove this text from the end of each column's name that has it."""
        return self.map(lambda name: name.removesuffix(suffix))

    def replace(self, pattern: str, value: str, *, literal: bool = False) -> "Expr":
        """Put `value` in the place of every match in each column's name. In it, `$1` is a group's text."""
        replace = patterns.replace_text if literal else patterns.replace
        return self.map(lambda name: replace(pa.array([name], types.STRING), pattern, value, -1)[0].as_py())

    def map_fields(self, function: Callable[[str], str]) -> "Expr":
        """Rename each field of a struct to what `function` returns for its name."""
        return self._expr._apply(structs.MapFieldNames(function))

    def prefix_fields(self, prefix: str) -> "Expr":
        """Put this text in front of the name of each field of a struct."""
        return self.map_fields(lambda name: prefix + name)

    def suffix_fields(self, suffix: str) -> "Expr":
        """Put this text after the name of each field of a struct."""
        return self.map_fields(lambda name: name + suffix)


class StructNamespace(Namespace):
    """The methods of `Expr.struct`, which take out and change the fields of a column of structs."""

    _polars_name = "struct"

    def __getitem__(self, item: str | int) -> "Expr":
        return self._expr._apply(FieldAt(item)) if isinstance(item, int) else self.field(item)

    def field(self, name: str | list[str], *more_names: str) -> "Expr":
        """Fields of the struct, as columns of their names. "*" gives them all, and `^...$` is a pattern."""
        names = plain_names("name", flattened([name, *more_names]))
        is_one = len(names) == 1 and not is_pattern(names[0])
        return self._expr._apply(StructField(names[0]) if is_one else StructFields(names))

    def unnest(self) -> "Expr":
        """A column for each field of the struct."""
        return self._expr._apply(StructFields())

    def rename_fields(self, names: Sequence[str]) -> "Expr":
        """Give the fields these names, in order. There must be one for each."""
        return self._expr._apply(structs.RenameFields(plain_names("names", names)))

    def drop(self, names: Sequence[str], *, strict: bool = True) -> "Expr":
        """The struct without these fields. Without `strict`, unknown names are passed over."""
        return self._expr._apply(structs.DropFields(plain_names("names", names), strict))

    def with_fields(self, *exprs: Any, **named_exprs: Any) -> "Expr":
        """The struct with these fields added or replaced. In them, `field(name)` is one of its own."""
        return self._with(structs.WithFields(), as_expressions(exprs, named_exprs))

    def eval(self, *exprs: Any, **named_exprs: Any) -> "Expr":
        """As `with_fields`, but the new struct has only these fields."""
        return self._with(structs.WithFields(keeps_others=False), as_expressions(exprs, named_exprs))

    def _with(self, op: structs.WithFields, fields: list[tree.Expression]) -> "Expr":
        def of_this_struct(node: tree.Expression) -> tree.Expression | None:
            if isinstance(node.op, structs.OwnField):
                return call(StructField(node.op.field), self._expr._node)
            return None

        return self._expr._apply(op, *tree.replace(fields, of_this_struct))

    def json_encode(self) -> "Expr":
        """Each struct as JSON text."""
        return self._expr._apply(EncodeJson())
