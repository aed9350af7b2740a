"""Which columns a Polars expression reads and makes, in a frame of a given schema."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import polars as pl

from planscope.capture.written import Tree, expression_of, tree_of
from planscope.data.written.polars_terms import PolarsTerm, by_name, variant, with_selectors


class Columns:
    """The columns of one input. A selector that does not name them leaves out the `hidden` ones."""

    def __init__(self, schema: pl.Schema, hidden: Collection[str] = ()) -> None:
        self._schema, self._hidden = schema, hidden

    def names(self, selector: Tree) -> list[str]:
        """Those that a selector stands for."""
        names = self._made_by({"Selector": selector})
        return names if variant(selector)[0] == "ByName" else [n for n in names if n not in self._hidden]

    def pinned(self, trees: Tree) -> Tree:
        """Expressions whose selectors name their columns, so that they ignore any that the frame gains."""
        return with_selectors(trees, lambda selector: {"Selector": by_name(self.names(selector))})

    def terms(self, trees: Sequence[Tree]) -> list[tuple[str, PolarsTerm]]:
        """A name and a term for each column that the pinned expressions make."""
        return [named for tree in trees for named in self._terms(tree)]

    def _terms(self, tree: Tree) -> list[tuple[str, PolarsTerm]]:
        kind, contents = variant(tree)
        if kind == "Column":
            return [(contents, PolarsTerm(tree))]
        if kind == "Selector":
            return [(name, PolarsTerm({"Column": name})) for name in contents["ByName"]["names"]]
        names = self._made_by(tree)
        return [(name, PolarsTerm(self._one_of(tree, names, index))) for index, name in enumerate(names)]

    def _one_of(self, tree: Tree, names: Sequence[str], index: int) -> Tree:
        """One output of an expression that may have several."""

        def one_column(selector: Tree) -> Tree:
            selected = selector["ByName"]["names"]
            return {"Column": selected[index]} if len(selected) == len(names) else {"Selector": selector}

        single = with_selectors(tree, one_column)
        if len(names) == 1 or self._made_by(single) == [names[index]]:
            return single
        return tree_of(pl.struct(expression_of(tree)).struct.field(names[index]))

    def _made_by(self, tree: Tree) -> list[str]:
        return pl.LazyFrame(schema=self._schema).select(expression_of(tree)).collect_schema().names()
