"""A breakpoint's condition that is one of Polars' expressions."""

import polars as pl

from morselflow.exceptions import ColumnNotFoundError, InvalidOperationError
from morselflow.expressions.binding import bind
from morselflow.expressions.tree import Expression
from morselflow.types import Schema
from planscope.adapter.columns import polars_schema
from planscope.adapter.expressions import Translator, as_argument
from planscope.adapter.operands import Unsupported
from planscope.adapter.versions import require_polars
from planscope.capture.written import tree_of


def bound_to(condition: pl.Expr, schema: Schema) -> list[Expression]:
    """An expression of morselflow's for each column that the condition gives on a pipe with this schema."""
    require_polars()
    translator, tree = Translator(polars_schema(schema), None), tree_of(condition)
    try:
        translator.columns.outputs([tree])
        operands = [translator.translate(each) for each in translator.expand([tree])]
    except pl.exceptions.ColumnNotFoundError as error:
        raise ColumnNotFoundError(str(error)) from None
    except pl.exceptions.PolarsError as error:
        raise InvalidOperationError(str(error).partition("\n")[0]) from None
    except Unsupported:
        raise InvalidOperationError(f"name the columns in {condition}, in place of a selector") from None
    return [expression for _, expression in bind([*map(as_argument, operands)], schema)]
