"""Reading and writing JSON in columns of text."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from morselflow import types
from morselflow.compute.buffers import Array, Value
from morselflow.compute.calling import with_constants
from morselflow.compute.json_text import decoding, encoding, paths
from morselflow.compute.time import zones
from morselflow.exceptions import InvalidOperationError
from morselflow.expressions.ops.cast import Cast, converted, enums_as_text
from morselflow.expressions.ops.literal import value_of
from morselflow.expressions.tree import Elementwise, Expression
from morselflow.types import Type


@dataclass(frozen=True)
class DecodeJson(Elementwise):
    """Each text as a value of the type `dtype`."""

    name = "str.json_decode"
    dtype: Type

    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        self.require(args[0], types.STRING.equals, types.NULL.equals)
        if types.holds_enum(self.dtype):
            return Cast(self.dtype).bind([DecodeJson(types.enums_as_text(self.dtype)).bind(args)])
        if not decoding.can_decode(self.dtype):
            raise InvalidOperationError(f"`{self.name}` cannot make {types.type_name(self.dtype)}")
        zones.require_known(self.dtype)
        return Expression(self, [converted(args[0], types.STRING)], self.dtype)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return decoding.decoded(args[0], dtype)

    def show(self, args: Sequence[str]) -> str:
        return f"{args[0]}.{self.name}({types.type_name(self.dtype)})"


@dataclass(frozen=True)
class MatchJsonPath(Elementwise):
    """The first value that the second argument, a path, finds in each text."""

    name = "str.json_path_match"
    can_fail = True

    def bind(self, args: Sequence[Expression]) -> Expression:
        for arg in args:
            self.require(arg, types.STRING.equals, types.NULL.equals)
        if (path := value_of(args[1])) is not None and path.is_valid:
            paths.steps_of(path.as_py())  # Refuses a bad path now.
        return Expression(self, [converted(arg, types.STRING) for arg in args], types.STRING)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return with_constants(paths.first_matches, args, dtype)


@dataclass(frozen=True)
class EncodeJson(Elementwise):
    """Each value as JSON text. A null becomes the text `null`."""

    name = "struct.json_encode"

    def bind(self, args: Sequence[Expression]) -> Expression:
        arg = enums_as_text(args[0])
        encoding.as_json(pa.nulls(0, arg.dtype))  # Refuses a type that JSON cannot hold now.
        return Expression(self, [arg], types.STRING)

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        return encoding.as_json(args[0])
