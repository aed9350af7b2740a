"""Example queries, and the TPC-H data that they read.

Each Python query is a standalone file that leaves a LazyFrame named `query`. With its import line changed
to `import polars as pl`, it runs on Polars. Its docstring is narrow, to fit the page's editor.
"""

from planscope_gallery.catalog import names, source, sql_names, title
from planscope_gallery.data import DEFAULT_SCALE, check_scale, dataset, tpch_path, tpch_scale, tpch_tables
from planscope_gallery.generate import DataError

__all__ = [
    "DEFAULT_SCALE",
    "DataError",
    "check_scale",
    "dataset",
    "names",
    "source",
    "sql_names",
    "title",
    "tpch_path",
    "tpch_scale",
    "tpch_tables",
]
