"""Q18: Large volume customer.

The hundred most expensive orders of more than
300 items, and who placed them.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))
lineitem = pl.scan_parquet(tpch_path("lineitem"))

large = (
    lineitem.group_by("l_orderkey")
    .agg(pl.col("l_quantity").sum().alias("sum_quantity"))
    .filter(pl.col("sum_quantity") > 300)
)

# `large` has one row an order and already holds its total, so lineitem is read only once.
large_orders = orders.join(large, left_on="o_orderkey", right_on="l_orderkey")

query = (
    customer.join(large_orders, left_on="c_custkey", right_on="o_custkey")
    .select("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "sum_quantity")
    .sort("o_totalprice", "o_orderdate", "o_orderkey", descending=[True, False, False])
    .head(100)
)
