"""`over`: an expression worked out within groups of rows, and set back beside those rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from morselflow.compute.sorting import Direction
from morselflow.expressions.ops.nested import Implode
from morselflow.expressions.tree import Expression, Extent, Operation

Mapping = Literal["group_to_rows", "join", "explode"]


@dataclass(frozen=True)
class Over(Operation):
    """The arguments are the expression, the `Keys` to partition by and, if there are any, those to order by.

    The first is not evaluated before this operation but by it, so `in_memory.expressions` has the code.
    """

    name = "over"
    direction: Direction
    mapping: Mapping = "group_to_rows"

    def bind(self, args: Sequence[Expression]) -> Expression:
        inner, *keys = args
        if self.mapping == "join" and not inner.scalar:
            inner = Implode().bind([inner])
        return Expression(self, [inner, *keys], inner.dtype)

    def extent(self, args: Sequence[Expression]) -> Extent:
        return Extent.OTHER if self.mapping == "explode" else Extent.ROWS

    def show(self, args: Sequence[str]) -> str:
        options = [f"order_by={order}" for order in args[2:]]
        options += ["descending=True"] * self.direction.descending
        options += [f"mapping_strategy={self.mapping!r}"] * (self.mapping != "group_to_rows")
        return f"{args[0]}.over({', '.join([args[1], *options])})"
