"""A file of large row groups.

The same query on the same rows, stored in a
few large row groups.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = orders.group_by("o_orderpriority").agg(pl.col("o_totalprice").sum())
