"""A filter stuck behind a join.

One clerk's orders by market segment. Below a
left join the filter would pad more rows, so
every order is joined first.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

query = (
    customer.join(orders, left_on="c_custkey", right_on="o_custkey", how="left")
    .filter(pl.col("o_clerk") == "Clerk#000000007")
    .group_by("c_mktsegment")
    .agg(pl.col("o_totalprice").sum())
)
