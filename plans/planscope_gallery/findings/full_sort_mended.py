"""A top-k for ten rows.

Sorted the other way, they are the first ten,
and only the best so far are held.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = orders.sort("o_totalprice", "o_orderkey", descending=True).head(10).reverse()
