"""What a function of the translation table is given, and how it declines."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import polars as pl

from morselflow import Expr, types
from morselflow.api import datatypes
from morselflow.compute import buffers
from morselflow.compute.buffers import Array
from morselflow.compute.frame import Frame
from morselflow.expressions.ops.positions import Values
from morselflow.expressions.program import Program
from morselflow.expressions.tree import Expression
from planscope.capture.written import Tree

T = TypeVar("T")


class Unsupported(Exception):
    """morselflow lacks this, or would not give Polars' answer. Its text, if any, names the call at fault."""


def require(condition: object) -> None:
    """Leave the call to Polars, unless the condition holds."""
    if not condition:
        raise Unsupported


def chosen(option: Tree, known: dict[Any, T]) -> T:
    """What an option stands for, if it is one of those that are understood."""
    require(isinstance(option, str | None) and option in known)
    return known[option]


class Scope(Protocol):
    """What an operand can ask of the translation that it belongs to."""

    def translate(self, tree: Tree, *, grouped: bool = False) -> "Operand":
        """An expression that an option of the call holds."""

    def name_of(self, tree: Tree) -> str:
        """The name that Polars gives the expression's column."""

    def type_named(self, dtype: Tree) -> types.Type:
        """The type that an option names."""

    def on_items(self, tree: Tree, dtype: pl.DataType) -> Expression:
        """An expression on the items of a list, which morselflow must be able to run by itself."""

    def is_written(self, operand: "Operand") -> bool:
        """Whether the user's code spells out all of a constant's values."""


class Operand(Expr):
    """An argument that has been translated. It has the methods of morselflow's `Expr`."""

    def __init__(self, node: Expression, dtype: pl.DataType, tree: Tree, scope: Scope) -> None:
        super().__init__(node)
        self.dtype, self.tree, self.scope = dtype, tree, scope

    @classmethod
    def _of(cls, node: Expression) -> Any:
        return Expr(node)

    def named(self) -> Expr:
        """The operand under the name that it has in Polars, for a call that uses its name."""
        return self.alias(self.scope.name_of(self.tree))

    def as_type(self, dtype: Tree) -> datatypes.DataType:
        """The type that an option of the call names."""
        return datatypes.from_arrow(self.scope.type_named(dtype))

    def value(self, *kinds: type) -> Any:
        """Its Python value, if it is a constant of one of these types."""
        require(self._node.constant)
        value = self._as_column()[0].as_py()
        require(type(value) in kinds)
        return value

    def items(self) -> Array:
        """Its values, if it is a constant list or a Series."""
        require(self._node.constant or isinstance(self._node.op, Values))
        require(not types.holds_enum(self._node.dtype))
        column = self._as_column()
        if types.is_list(column.type):
            require(len(column) == 1 and not column.null_count)
            column = column.flatten()
        return buffers.plain(column)

    def _as_column(self) -> Array:
        if isinstance(op := self._node.op, Values):
            return buffers.imported(op.values)
        return Program([self._node]).run(Frame({}, 1))[0]


Translation = Callable[..., Expr]
"""Takes a call's operands by position, and its options by name."""


@dataclass
class Table:
    """The calls that morselflow evaluates itself, by their names in Polars' API.

    A translation must name every option of its call. One that it does not take leaves the call to Polars.
    """

    translations: dict[str, Translation] = field(default_factory=dict)

    def __call__(self, *names: str) -> Callable[[Translation], Translation]:
        """A decorator that registers a function."""

        def register(translation: Translation) -> Translation:
            self.translations.update(dict.fromkeys(names, translation))
            return translation

        return register

    def alike(self, names: str, *options: str, prefix: str = "") -> None:
        """Register calls for which morselflow has a method with the same name, operands and `options`."""
        for name in names.split():
            self.translations[prefix + name] = _same_method(prefix + name, frozenset(options))


def _same_method(path: str, known: frozenset[str]) -> Translation:
    def translation(value: Operand, *others: Operand, **options: Tree) -> Expr:
        require(options.keys() == known)
        method: Any = value
        for name in path.split("."):
            method = getattr(method, name)
        result: Expr = method(*others, **options)
        return result

    return translation


native = Table()
