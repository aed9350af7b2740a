"""The function as an expression.

The same words, from string expressions that
work on a whole morsel at once.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

word = pl.col("o_orderpriority").str.slice(2).str.to_lowercase()

query = orders.group_by(word).len()
