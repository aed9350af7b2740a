"""One step of a Polars frame."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from polars._plr import PyDataFrame

from planscope.capture.tap.tracing import TracedCall
from planscope.capture.written.encoding import Graft, Tree, Writer, untraced


@dataclass(frozen=True)
class Slot:
    """Where a step's serialized form has one of its inputs."""

    input: int
    is_inline: bool
    """Whether the input is written out there, and not referred to by its key."""


@dataclass(eq=False, repr=False)
class Written:
    """A node of a plan as Polars holds it before it resolves or optimizes anything."""

    kind: str
    """Polars' name for it, such as `Filter`, `HStack` or `Join`."""
    fields: Mapping[str, Tree]
    """Its arguments. A table among them is a `pl.DataFrame`."""
    inputs: tuple[Written, ...] = ()
    slots: Mapping[str, Any] = field(default_factory=dict)
    """The fields that hold its inputs, with a `Slot` for each."""
    call: TracedCall | None = None
    """The call that made it, if that was traced."""
    ends_call: bool = True
    """False if it is an inner part of a call that makes several nodes, as the sort of a `top_k` is."""

    def __repr__(self) -> str:
        return f"<Written {self.kind}>"

    @property
    def table(self) -> pl.DataFrame:
        """The rows of a `DataFrameScan`."""
        table: pl.DataFrame = self.fields["df"]
        return table

    @functools.cached_property
    def schema(self) -> pl.Schema:
        """Its columns. Raises Polars' error if the query is faulty up to here."""
        if not self.inputs:
            return self._source.collect_schema()
        for node in nodes_of(self.inputs, stop=lambda node: "schema" in vars(node)):
            _ = node.schema  # Inputs first, so that a long query does not recurse.
        return self.on(*(each._stand_in for each in self.inputs)).collect_schema()

    def frame(self) -> pl.LazyFrame:
        """The query up to and including this step."""
        writer = Writer()
        plans: dict[Written, Tree] = {}
        for node in nodes_of([self]):
            if node.inputs:
                plans[node] = node._plan(writer, [plans[each] for each in node.inputs], node.fields)
            else:
                plans[node] = writer.graft(Graft(node._source, origin=node))
        return writer.frame(plans[self])

    def on(self, *inputs: pl.LazyFrame, **changed: Tree) -> pl.LazyFrame:
        """The same step on other inputs, perhaps with some fields changed. No data is copied."""
        if len(inputs) != len(self.inputs) or not changed.keys() <= self.fields.keys():
            raise TypeError(f"{self.kind} takes {len(self.inputs)} inputs and the fields {[*self.fields]}")
        fields = {**self.fields, **changed}
        if self.kind == "DataFrameScan":
            table: pl.DataFrame = fields["df"]
            return table.lazy()
        writer = Writer()
        plans = [writer.graft(Graft(each)) for each in inputs]
        return writer.frame(self._plan(writer, plans, fields))

    @functools.cached_property
    def _stand_in(self) -> pl.LazyFrame:
        return without_rows(self.schema)

    @functools.cached_property
    def _source(self) -> pl.LazyFrame:
        """Of a step without inputs. It is made once, since it remembers what it finds out about its files."""
        return self.on()

    def _plan(self, writer: Writer, inputs: Sequence[Tree], fields: Mapping[str, Tree]) -> Tree:
        def filled(shape: Any) -> Tree:
            if isinstance(shape, Slot):
                return inputs[shape.input] if shape.is_inline else writer.add(inputs[shape.input])
            return [filled(each) for each in shape] if isinstance(shape, list) else shape

        contents = {
            name: writer.table(value) if isinstance(value, pl.DataFrame) else value
            for name, value in fields.items()
        }
        return {self.kind: contents | {name: filled(shape) for name, shape in self.slots.items()}}


def without_rows(schema: Mapping[str, pl.DataType]) -> pl.LazyFrame:
    """As `pl.LazyFrame(schema=schema)`, which takes longer than resolving a step on it does."""
    return untraced(PyDataFrame([_empty_column(name, dtype) for name, dtype in schema.items()]).lazy())


@functools.lru_cache(maxsize=4096)
def _empty_column(name: str, dtype: pl.DataType) -> Any:
    return pl.Series(name, dtype=dtype)._s


def nodes_of(roots: Iterable[Written], stop: Callable[[Written], bool] = lambda _: False) -> list[Written]:
    """Each node once, after its inputs. Those for which `stop` holds are left out, with their inputs."""
    ordered: dict[Written, None] = {}
    entered: set[Written] = set()
    stack = [root for root in reversed(list(roots)) if not stop(root)]
    while stack:
        node = stack[-1]
        if node in entered:
            ordered.setdefault(stack.pop())
        else:
            entered.add(node)
            stack += [each for each in reversed(node.inputs) if each not in entered and not stop(each)]
    return list(ordered)
