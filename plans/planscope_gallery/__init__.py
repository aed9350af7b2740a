"""Example queries, and the TPC-H data that they read.

Each query is a standalone file that leaves a LazyFrame named `query`. With its import line changed
to `import polars as pl`, it runs on Polars.
"""

from planscope_gallery.catalog import names, source, summary, title
from planscope_gallery.data import DEFAULT_SCALE, DataError, dataset, tpch_path, tpch_scale

__all__ = [
    "DEFAULT_SCALE",
    "DataError",
    "dataset",
    "names",
    "source",
    "summary",
    "title",
    "tpch_path",
    "tpch_scale",
]
