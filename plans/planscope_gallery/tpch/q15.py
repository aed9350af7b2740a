"""Q15: Top supplier.

The supplier, or suppliers, with the most
revenue in the first quarter of 1996.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

lineitem = pl.scan_parquet(tpch_path("lineitem"))
supplier = pl.scan_parquet(tpch_path("supplier"))

best = (
    lineitem.filter(pl.col("l_shipdate").is_between(date(1996, 1, 1), date(1996, 3, 31)))
    .group_by("l_suppkey")
    .agg((pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("total_revenue"))
    .filter(pl.col("total_revenue") == pl.col("total_revenue").max())
)

query = (
    supplier.join(best, left_on="s_suppkey", right_on="l_suppkey")
    .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
    .sort("s_suppkey")
)
