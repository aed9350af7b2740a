"""The expression node, and the three kinds of operation that it can hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import Field, dataclass, fields
from enum import IntEnum
from hashlib import blake2b
from typing import ClassVar

from morselflow import types
from morselflow.compute.buffers import Array, Value
from morselflow.compute.hashing.grouping import Groups
from morselflow.compute.segments import Segments
from morselflow.exceptions import InvalidOperationError
from morselflow.source import Source
from morselflow.traversal import fold, post_order
from morselflow.types import Type
from plantext import printable

MAX_DEPTH = 10_000
_MAX_SHOWN = 400


class Extent(IntEnum):
    """How many values an expression has."""

    SCALAR = 0
    """One, which is repeated to fit the columns beside it."""
    ROWS = 1
    """One for each row of the input."""
    OTHER = 2
    """A number that depends on the data."""


def is_shown(option: Field[object]) -> bool:
    """Whether a field of an operation is an option that users know of."""
    return option.repr and bool(option.metadata.get("shown", True))


@dataclass(frozen=True)
class Operation:
    """What a node computes. Its fields are its options, and its `repr` is its identity."""

    variadic: ClassVar[bool] = False
    """Whether an argument that selects several columns becomes several arguments, not several calls."""
    has_subject: ClassVar[bool] = False
    """Whether a variadic operation is a method of its first argument, which must then be one column."""

    @property
    def name(self) -> str:
        """What users call it. A subclass sets a constant, or works it out from its options."""
        raise NotImplementedError

    @property
    def can_fail(self) -> bool:
        """Whether some values make it raise. If so, it is never run on rows that the query had dropped."""
        return False

    def bind(self, args: Sequence["Expression"]) -> "Expression":
        """The type rule: check the bound arguments, convert them where needed, and return the bound call."""
        raise NotImplementedError

    def extent(self, args: Sequence["Expression"]) -> Extent:
        return max([arg.extent for arg in args], default=Extent.SCALAR)

    def output_name(self, args: Sequence[str]) -> str:
        return args[0]

    def show(self, args: Sequence[str]) -> str:
        """The call as a user would write it, with the options that differ from their defaults."""
        options = [(field, getattr(self, field.name)) for field in fields(self) if is_shown(field)]
        given = [f"{field.name}={value!r}" for field, value in options if value != field.default]
        if self.variadic or not args:
            return f"{self.name}({', '.join([*args, *given])})"
        return f"{args[0]}.{self.name}({', '.join([*args[1:], *given])})"

    def refuse(self, *dtypes: Type, hint: str = "") -> InvalidOperationError:
        found = " and ".join(map(types.type_name, dtypes))
        return InvalidOperationError(f"`{self.name}` is not defined for {found}" + (hint and f". {hint}"))

    def require(self, arg: "Expression", *tests: Callable[[Type], bool]) -> None:
        if not any(test(arg.dtype) for test in tests):
            raise self.refuse(arg.dtype, hint=f"That is the type of {arg}")


@dataclass(frozen=True)
class Elementwise(Operation):
    """A row of the result depends on that row of the arguments alone, so it runs morsel by morsel."""

    def evaluate(self, args: Sequence[Value], dtype: Type) -> Array:
        """Text arrives without dictionary encoding, and at least one argument is a column."""
        raise NotImplementedError


@dataclass(frozen=True)
class Reduction(Operation):
    """One value for each group of rows."""

    def extent(self, args: Sequence["Expression"]) -> Extent:
        return Extent.SCALAR

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class MergeableReduction(Reduction):
    """A reduction that streams: each morsel gives a *state* a group, and states are merged in row order."""

    def partial(self, groups: Groups, args: Sequence[Array]) -> list[Array]:
        raise NotImplementedError

    def merge(self, groups: Groups, states: Sequence[Array]) -> list[Array]:
        return self.partial(groups, states)

    def finish(self, states: Sequence[Array], dtype: Type) -> Array:
        return states[0]

    def reduce(self, groups: Groups, args: Sequence[Array], dtype: Type) -> Array:
        return self.finish(self.partial(groups, args), dtype)


@dataclass(frozen=True)
class WholeColumn(Operation):
    """Needs to see other rows of its arguments. Within a group-by or a window, a group is the column."""

    def evaluate(self, args: Sequence[Segments], dtype: Type) -> Segments:
        raise NotImplementedError


@dataclass(frozen=True)
class Resizing(WholeColumn):
    """One whose result has a length of its own."""

    def extent(self, args: Sequence["Expression"]) -> Extent:
        return Extent.OTHER


@dataclass(frozen=True)
class Column(Operation):
    name = "col"
    column: str

    def extent(self, args: Sequence["Expression"]) -> Extent:
        return Extent.ROWS

    def output_name(self, args: Sequence[str]) -> str:
        return self.column

    def show(self, args: Sequence[str]) -> str:
        return f'col("{self.column}")'


class Expression:
    """Immutable. Two expressions are equal if they compute the same thing, wherever they were written."""

    __slots__ = (
        "args",
        "can_fail",
        "columns",
        "depth",
        "dtype",
        "elementwise",
        "extent",
        "fingerprint",
        "op",
        "source",
        "untyped",
    )

    def __init__(
        self,
        op: Operation,
        args: Sequence["Expression"] = (),
        dtype: Type = None,
        source: Source | None = None,
        untyped: float | None = None,
    ) -> None:
        self.op, self.args, self.dtype, self.source = op, tuple(args), dtype, source
        self.untyped = untyped
        """For a Python number, which takes the type of the column that it meets: its value."""

        self.depth: int = 1
        self.columns: frozenset[str] = frozenset([op.column] if isinstance(op, Column) else ())
        self.can_fail: bool = op.can_fail
        self.elementwise: bool = isinstance(op, (Elementwise, Column))
        """Whether the whole tree can run morsel by morsel."""
        # Comparing digests keeps equality shallow, however deep the tree is.
        digest = blake2b(f"{op!r}{dtype}{untyped}".encode(errors="surrogatepass"), digest_size=16)
        for arg in args:
            self.depth = max(self.depth, arg.depth + 1)
            self.can_fail = self.can_fail or arg.can_fail
            self.elementwise = self.elementwise and arg.elementwise
            digest.update(arg.fingerprint)
        if self.depth > MAX_DEPTH:
            raise InvalidOperationError(f"an expression is nested more than {MAX_DEPTH:,} deep", source)
        if args:
            self.columns = self.columns.union(*[arg.columns for arg in args])
        self.fingerprint: bytes = digest.digest()
        self.extent: Extent = op.extent(args)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        [text] = fold([self], arguments, lambda node, args: printable(node.op.show(args), _MAX_SHOWN))
        return text

    @property
    def column_name(self) -> str | None:
        """The column's name, if the expression is a column and nothing more."""
        return self.op.column if isinstance(self.op, Column) else None

    @property
    def kernel_type(self) -> Type:
        """The type that its operation is asked to make. Kernels take an Enum for its codes."""
        return types.enums_as_codes(self.dtype)

    @property
    def scalar(self) -> bool:
        return self.extent is Extent.SCALAR

    @property
    def constant(self) -> bool:
        return self.elementwise and not self.columns

    def with_args(self, args: Sequence["Expression"]) -> "Expression":
        if all(new is old for new, old in zip(args, self.args, strict=True)):
            return self
        return Expression(self.op, args, self.dtype, self.source, self.untyped)

    def at(self, source: Source | None) -> "Expression":
        """The expression with a source line, unless it has one."""
        return self.with_source(self.source or source)

    def with_source(self, source: Source | None) -> "Expression":
        if source is self.source:
            return self
        moved = object.__new__(Expression)  # A copy need not work out its fingerprint again.
        for name in self.__slots__:
            setattr(moved, name, getattr(self, name))
        moved.source = source
        return moved

    def walk(self) -> Iterator["Expression"]:
        return post_order([self], arguments)


def arguments(expression: Expression) -> Sequence[Expression]:
    return expression.args


def columns_in(expressions: Iterable[Expression]) -> set[str]:
    """The columns that any of them reads."""
    return set[str]().union(*(expression.columns for expression in expressions))


def column(name: str, dtype: Type = None) -> Expression:
    return Expression(Column(name), dtype=dtype)


def replace(
    expressions: Sequence[Expression], replacement: Callable[[Expression], Expression | None]
) -> list[Expression]:
    """Swap each outermost subtree for which `replacement` has something."""
    swaps: dict[Expression, Expression | None] = {}

    def unswapped_arguments(node: Expression) -> Sequence[Expression]:
        if node not in swaps:
            swaps[node] = replacement(node)
        return () if swaps[node] else node.args

    return fold(expressions, unswapped_arguments, lambda node, args: swaps[node] or node.with_args(args))


def substitute(expression: Expression, definitions: Callable[[str], Expression | None]) -> Expression:
    """Swap columns for their definitions."""
    return replace(
        [expression], lambda node: None if node.column_name is None else definitions(node.column_name)
    )[0]
