"""From the expressions that a user wrote to typed ones, each with the name of its output column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from morselflow import types
from morselflow.compute.text import patterns
from morselflow.exceptions import InvalidOperationError, located
from morselflow.expressions.guards import guarded
from morselflow.expressions.ops.mapping import UserFunction
from morselflow.expressions.ops.sampling import has_draws, redrawn
from morselflow.expressions.tree import Column, Expression, Operation, arguments
from morselflow.traversal import fold
from morselflow.types import Schema, Type

Named = tuple[str, Expression]


@dataclass(frozen=True)
class Alias(Operation):
    """Names the result: `alias`, or else the name it had, with a prefix and a suffix."""

    name = "alias"
    alias: str | None = None
    prefix: str = ""
    suffix: str = ""

    def bind(self, args: Sequence[Expression]) -> Expression:
        return args[0]

    def output_name(self, args: Sequence[str]) -> str:
        return self.prefix + (args[0] if self.alias is None else self.alias) + self.suffix


@dataclass(frozen=True)
class MapName(Alias):
    """Names the result by a function of the name that it had."""

    function: Callable[[str], str] = str

    def output_name(self, args: Sequence[str]) -> str:
        return self.function(args[0])


@dataclass(frozen=True)
class Selector(Operation):
    """Several columns: by name, by a pattern in `^...$`, by type or its id, or all of them with `*`."""

    name = "cols"
    include: tuple[str | int | Type, ...]
    exclude: tuple[str | int | Type, ...] = ()

    def names(self, schema: Schema, hidden: frozenset[str]) -> list[str]:
        found = self.candidates(schema, hidden)
        return [name for name in found if not _matches(self.exclude, name, schema.get(name))]

    def candidates(self, schema: Schema, hidden: frozenset[str]) -> Iterable[str]:
        named = [item for item in self.include if isinstance(item, str) and not is_pattern(item)]
        if len(named) == len(self.include):
            return named
        return (name for name in schema if name not in hidden and _matches(self.include, name, schema[name]))


@dataclass(frozen=True)
class NamesItsArguments(Operation):
    """Mixed into an operation that needs its arguments' names. Binding fills them in."""

    field_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Expanding(Operation):
    """Stands for several operations on the same arguments, each of which gives a column."""

    def operations(self, args: Sequence[Expression]) -> Sequence[Operation]:
        raise NotImplementedError


@dataclass(frozen=True)
class KeepName(Expanding):
    """Names the result after the first column that it reads."""

    name = "name.keep"

    def operations(self, args: Sequence[Expression]) -> Sequence[Operation]:
        for part in args[0].walk():
            if part.column_name is not None:
                return [Alias(part.column_name)]
        raise InvalidOperationError(
            f"`{self.name}` needs a column to take the name of, and {args[0]} has none"
        )


def is_pattern(name: str) -> bool:
    return name == "*" or (name.startswith("^") and name.endswith("$"))


def _matches(items: Iterable[str | int | Type], name: str, dtype: Type) -> bool:
    def matches(item: str | int | Type) -> bool:
        if not isinstance(item, str):
            return dtype is not None and item == (dtype.id if isinstance(item, int) else dtype)
        return item in (name, "*") or (is_pattern(item) and patterns.found_in(name, item))

    return any(map(matches, items))


def bind(expressions: Sequence[Expression], schema: Schema, hidden: Iterable[str] = ()) -> list[Named]:
    """Bind to `schema`. A selector gives a result for each column that it finds and is not `hidden`."""
    hidden = frozenset(hidden)

    def bind_column(name: str) -> Named:
        return name, Expression(Column(name), dtype=types.column_type(schema, name))

    def bind_node(node: Expression, args: list[list[Named]]) -> list[Named]:
        with located(node.source):
            if isinstance(node.op, Column):
                return [bind_column(node.op.column)]
            if isinstance(node.op, Selector):
                return [bind_column(name) for name in node.op.names(schema, hidden)]
            if not node.args and node.dtype is not None:
                return [(node.op.output_name(()), node)]
            return [named for call in _calls(node.op, args) for named in bind_call(node, call)]

    bound = [named for results in fold(expressions, arguments, bind_node) for named in results]
    if has_draws(expressions):
        bound = [(name, redrawn([expression])[0]) for name, expression in bound]  # Each use draws for itself.
    return [(name, _with_guards(expression)) for name, expression in bound]


def _with_guards(expression: Expression) -> Expression:
    """As in Polars, a function of the user's is called on every row, whichever branch it is in."""
    if not expression.can_fail:
        return expression
    return guarded([expression], lambda op: op.can_fail and not isinstance(op, UserFunction))[0]


def bind_distinct(
    expressions: Sequence[Expression], schema: Schema, hidden: Iterable[str] = ()
) -> dict[str, Expression]:
    """As `bind`, for expressions that become the columns of one frame."""
    bound = bind(expressions, schema, hidden)
    types.require_distinct([name for name, _ in bound])
    return dict(bound)


def _calls(op: Operation, args: list[list[Named]]) -> list[list[Named]]:
    if op.has_subject and len(args[0]) != 1:
        raise InvalidOperationError(f"`{op.name}` works on one column at a time, not on {len(args[0])}")
    if op.variadic:
        flat = [named for arg in args for named in arg]
        if not flat:
            raise InvalidOperationError(f"`{op.name}` needs at least one column, and was given none")
        return [flat]
    counts = {len(arg) for arg in args} - {1}
    if len(counts) > 1:
        raise InvalidOperationError(f"the arguments of `{op.name}` select different numbers of columns")
    return [[arg[i % len(arg)] for arg in args] for i in range(max(counts, default=1))]


def bind_call(node: Expression, named_args: list[Named]) -> Iterator[Named]:
    """Bind one node, whose arguments have been bound already."""
    names, args, op = [name for name, _ in named_args], [arg for _, arg in named_args], node.op
    if isinstance(op, NamesItsArguments):
        op = replace(op, field_names=tuple(names))
    for each in op.operations(args) if isinstance(op, Expanding) else [op]:
        bound = each.bind(args)
        yield each.output_name(names), bound.at(node.source) if bound.args else bound
