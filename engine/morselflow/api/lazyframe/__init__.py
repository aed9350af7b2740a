"""`LazyFrame`: a query that is being built. Each method adds a step, and `collect` runs them.

The methods are spread over five classes, each of which builds on the one before.
"""

from collections.abc import Mapping
from typing import Any

from morselflow.api.construction import IntoSchema
from morselflow.api.dataframe import DataFrame, Orient
from morselflow.api.datatypes import IntoType
from morselflow.api.lazyframe.base import collect_all, recipes_of
from morselflow.api.lazyframe.sinks import Sinks
from morselflow.api.missing import ExplainsMissingNames
from morselflow.api.recipe import Recipe
from morselflow.logical.plan import TableScan

__all__ = ["LazyFrame", "collect_all", "recipes_of"]


class LazyFrame(Sinks, ExplainsMissingNames):
    """A query that has not run yet. Each method adds a step, and `collect` or a sink runs them all.

    It is made by a `scan_*` function, or from data, with the arguments of `DataFrame`.
    """

    _polars_name = "LazyFrame"

    def __init__(
        self,
        data: Any = None,
        schema: IntoSchema | None = None,
        *,
        schema_overrides: Mapping[str, IntoType] | None = None,
        orient: Orient = None,
    ) -> None:
        table = DataFrame(data, schema, schema_overrides=schema_overrides, orient=orient).to_arrow()
        self._recipe = Recipe(lambda _, line: TableScan((), table, tuple(table.column_names), source=line))
