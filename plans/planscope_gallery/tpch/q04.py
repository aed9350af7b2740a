"""Q4: Order priority checking.

How many orders of the third quarter of 1993
had a line that arrived late, by priority.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

late = lineitem.filter(pl.col("l_commitdate") < pl.col("l_receiptdate"))

query = (
    orders.filter(pl.col("o_orderdate").is_between(date(1993, 7, 1), date(1993, 10, 1), closed="left"))
    .join(late, left_on="o_orderkey", right_on="l_orderkey", how="semi")
    .group_by("o_orderpriority")
    .agg(pl.len().alias("order_count"))
    .sort("o_orderpriority")
)
