"""`pl.sql`: a LazyFrame from a query in SQL."""

import os
from collections.abc import Mapping, Sequence
from functools import cache, partial
from hashlib import blake2b
from typing import Any

import pyarrow as pa

from morselflow.api.dataframe import DataFrame
from morselflow.api.lazyframe import LazyFrame
from morselflow.api.recipe import Recipe, keeps_written_order, resolve
from morselflow.api.tables import TableFiles, table_scan
from morselflow.exceptions import InvalidOperationError, SQLInterfaceError
from morselflow.logical.node import LogicalNode
from morselflow.logical.plan import Sink, TableScan
from morselflow.sql.catalog import Catalog

_OPTIONS: dict[str, tuple[str, type]] = {
    "delim": ("separator", str),
    "sep": ("separator", str),
    "header": ("has_header", bool),
    "skip": ("skip_lines", int),
    "nullstr": ("null_values", str),
    "quote": ("quote_char", str),
    "hive_partitioning": ("hive_partitioning", bool),
    "sample_size": ("infer_schema_length", int),
    "comment": ("comment_prefix", str),
    "allow_quoted_nulls": ("quoted_empty_is_null", bool),
    "has_header": ("has_header", bool),
    "skip_rows_after_header": ("skip_rows_after_header", int),
    "separator": ("separator", str),
    "null_values": ("null_values", str),
    "quote_char": ("quote_char", str),
    "encoding": ("encoding", str),
    "day_first": ("day_first", bool),
    "skip_rows": ("skip_rows", int),
    "ignore_errors": ("ignore_errors", bool),
    "decimal_comma": ("decimal_comma", bool),
    "infer_schema": ("infer_schema", bool),
    "infer_schema_length": ("infer_schema_length", int),
    "truncate_ragged_lines": ("truncate_ragged_lines", bool),
}
"""What `read_csv` and its kin take: DuckDB's usual options, and those that the readers' messages name."""
_LEAST_SAMPLE_ROWS = 2048
"""DuckDB samples no fewer, whatever `sample_size` says."""
_KINDS = {str: "text in single quotes", bool: "true or false", int: "a whole number"}


def sql(query: str, tables: Mapping[str, Any] | None = None) -> LazyFrame:
    """A query in DuckDB's dialect. Each table is a path, a LazyFrame, a DataFrame or Arrow data.

    The text is parsed at once. Its names are looked up, and its files opened, when the plan is needed.
    """
    if not isinstance(query, str):
        raise TypeError(f"the query must be text, not {type(query).__name__}")
    digest = blake2b(query.encode(errors="replace"), digest_size=3).hexdigest()
    return sql_from(query, f"<sql {digest}>", tables or {})


def sql_from(query: str, file: str, tables: Mapping[str, Any]) -> LazyFrame:
    """As `sql`, for a text that has a name. Errors and nodes give that as their file."""
    # sqlglot takes a while to load, and most queries are not SQL.
    from morselflow.sql.syntax.parsing import parse
    from morselflow.sql.syntax.steps import mark_steps
    from morselflow.sql.syntax.tree import span
    from morselflow.sql.translation import translate

    if not isinstance(tables, Mapping) or not all(isinstance(name, str) for name in tables):
        raise TypeError('tables must map names to tables, as in {"orders": "orders.parquet"}')
    statement = parse(query, file)
    frames = {
        name.casefold(): each._recipe.step for name, each in tables.items() if isinstance(each, LazyFrame)
    }
    last_step = mark_steps(statement, frames)
    sources = {name: cache(partial(_source, name, table)) for name, table in tables.items()}

    def build(*_: object) -> LogicalNode:
        plans = {name: cache(lambda source=source: _plan(source())) for name, source in sources.items()}
        return translate(statement, Catalog(plans, _read), keeps_written_order=keeps_written_order())

    recipe = Recipe(build, step=last_step)
    recipe.source = span(statement)._replace(origin=last_step)
    return LazyFrame._of(recipe)


def _source(name: str, table: Any) -> LazyFrame | TableFiles | pa.Table:
    if isinstance(table, LazyFrame | TableFiles):
        return table
    if isinstance(table, DataFrame):
        return table.to_arrow()
    if isinstance(table, str | os.PathLike):
        return TableFiles(table, {})
    if hasattr(table, "__arrow_c_stream__"):
        return DataFrame(table).to_arrow()
    kind = f"{type(table).__module__.partition('.')[0]}.{type(table).__name__}"
    raise TypeError(f'the table "{name}" must be a path, a morselflow frame or Arrow data, not a {kind}')


def _plan(table: LazyFrame | TableFiles | pa.Table) -> LogicalNode:
    if isinstance(table, TableFiles):
        return table_scan([os.fspath(table.source)], None, table.options)
    if isinstance(table, pa.Table):
        return TableScan((), table, tuple(table.column_names), source=None)
    [node] = resolve([table._recipe])
    if isinstance(node, Sink):
        raise InvalidOperationError("a query that ends in a sink cannot be a table")
    return node


def _read(paths: Sequence[str], format: str | None, options: Mapping[str, Any]) -> LogicalNode:
    given: dict[str, Any] = {}
    for name, value in options.items():
        if name not in _OPTIONS:
            raise SQLInterfaceError(f"the option {name} is not supported. These are: {', '.join(_OPTIONS)}")
        option, kind = _OPTIONS[name]
        value = "" if option == "quote_char" and value is None else value
        if type(value) is not kind or (option.startswith("skip") and options[name] < 0):
            raise InvalidOperationError(f"the option {name} takes {_KINDS[kind]}, not {value!r}")
        if option in given:
            raise InvalidOperationError(f"the option {name} is given twice, under two names")
        given[option] = value
    if given.get("infer_schema_length", 0) < 0:  # SQL has no None, and -1 is DuckDB's way to say all rows.
        given["infer_schema_length"] = None
    elif "sample_size" in options:
        given["infer_schema_length"] = max(given["infer_schema_length"], _LEAST_SAMPLE_ROWS)
    if options.get("nullstr"):  # In DuckDB it takes the place of the empty string.
        given["empty_string_is_null"] = False
    if given.get("separator") == "\\t":
        given["separator"] = "\t"
    return table_scan(paths, format, given)
