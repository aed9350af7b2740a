"""Q3: Shipping priority.

The ten most valuable orders from the building
segment that had not shipped by 15 March 1995.
"""

from datetime import date

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

day = date(1995, 3, 15)
builders = customer.filter(pl.col("c_mktsegment") == "BUILDING")
placed = orders.filter(pl.col("o_orderdate") < day)
unshipped = lineitem.filter(pl.col("l_shipdate") > day)

query = (
    builders.join(placed, left_on="c_custkey", right_on="o_custkey")
    .join(unshipped, left_on="o_orderkey", right_on="l_orderkey")
    .group_by("o_orderkey", "o_orderdate", "o_shippriority")
    .agg((pl.col("l_extendedprice") * (1 - pl.col("l_discount"))).sum().alias("revenue"))
    .select(pl.col("o_orderkey").alias("l_orderkey"), "revenue", "o_orderdate", "o_shippriority")
    .sort("revenue", "o_orderdate", "l_orderkey", descending=[True, False, False])
    .head(10)
)
