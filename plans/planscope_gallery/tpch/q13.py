"""Q13: Customer distribution.

How many customers have placed no order, one
order, two and so on, leaving out special
requests.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

ordinary = orders.filter(~pl.col("o_comment").str.contains("special.*requests"))

query = (
    customer.join(ordinary, left_on="c_custkey", right_on="o_custkey", how="left")
    .group_by("c_custkey")
    .agg(pl.col("o_orderkey").count().alias("c_count"))
    .group_by("c_count")
    .agg(pl.len().alias("custdist"))
    .sort("custdist", "c_count", descending=True)
)
