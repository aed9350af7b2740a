"""Example queries, and the TPC-H data that they read.

Each query is a standalone file that leaves a LazyFrame named `query`. With its import line changed
to `import polars as pl`, it runs on Polars. Its docstring is narrow, to fit the page's editor.
"""

from planscope_gallery.catalog import names, source, title
from planscope_gallery.data import DEFAULT_SCALE, check_scale, dataset, tpch_path, tpch_scale
from planscope_gallery.generate import DataError

__all__ = [
    "DEFAULT_SCALE",
    "DataError",
    "check_scale",
    "dataset",
    "names",
    "source",
    "title",
    "tpch_path",
    "tpch_scale",
]
