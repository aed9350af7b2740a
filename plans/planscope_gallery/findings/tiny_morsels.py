"""A file of tiny row groups.

The value of orders by priority, from a copy
with 250 rows to a row group. Each becomes a
morsel, with its own fixed cost.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders", row_group_rows=250))

query = orders.group_by("o_orderpriority").agg(pl.col("o_totalprice").sum())
