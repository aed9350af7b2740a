"""Asking Polars. These calls go to its native layer, so no engine affinity, tap or monitor takes them up."""

from collections.abc import Iterator, Sequence

import polars as pl
from polars._utils.wrap import wrap_df

from planscope.adapter.columns import PolarsSchema
from planscope.adapter.trees import mentions
from planscope.capture.written import Tree, UnreadableError, expression_of
from planscope.capture.written.node import without_rows

DELEGATE = "Polars"
_CALLBACKS = ("AnonymousFunction", "callback", "Map", "MapFieldNames")


def collected(frame: pl.LazyFrame) -> pl.DataFrame:
    """The frame's result, from Polars' default engine."""
    return wrap_df(frame._ldf.collect("streaming", None))


def batches_of(frame: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """The frame's result in order, a batch at a time."""
    batches = frame._ldf.collect_batches(engine="streaming", maintain_order=True, chunk_size=None, lazy=True)
    return map(wrap_df, batches)


def evaluated(expression: pl.Expr, rows: pl.DataFrame, engine: str = "in-memory") -> pl.Series:
    """The expression's one column, on rows that are at hand. The in-memory engine starts sooner."""
    return wrap_df(rows._df.lazy().select([expression._pyexpr]).collect(engine, None)).to_series()


class Columns:
    """The columns of a step's input, against which Polars resolves expressions."""

    def __init__(self, schema: PolarsSchema) -> None:
        self.schema = schema
        self._empty = without_rows(schema)._ldf

    def outputs(self, trees: Sequence[Tree]) -> PolarsSchema:
        """The names and types of the columns that the expressions give."""
        schema: PolarsSchema = self._empty.select(
            [expression_of(tree)._pyexpr for tree in trees]
        ).collect_schema()
        return schema

    def output(self, tree: Tree) -> tuple[str, pl.DataType]:
        """The name and the type of an expression that gives one column."""
        [only] = self.outputs([tree]).items()
        return only

    def require_as_planned(self, trees: Sequence[Tree]) -> None:
        """Polars plans the wrong type for some calls, such as `fill_null` of an Enum with text."""
        if mentions(list(trees), *_CALLBACKS):  # The user's function must not be tried out.
            return
        try:
            query = self._empty.select([expression_of(tree)._pyexpr for tree in trees])
            given = wrap_df(query.collect("in-memory", None)).schema
        except pl.exceptions.PolarsError:  # It needs rows.
            return
        if given != self.outputs(trees):
            raise UnreadableError("Polars plans another type for a column than it gives")

    def selected(self, selector: Tree) -> list[str]:
        """The names of the columns that a selector stands for."""
        return list(self.outputs([{"Selector": selector}]))
