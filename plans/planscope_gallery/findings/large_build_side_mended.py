"""The join left to choose its side.

The join now holds the few customers, and a
sort of the small result restores their
order.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

in_debt = customer.filter(pl.col("c_acctbal") < -900).select("c_custkey", "c_name")

query = in_debt.join(
    orders.select("o_custkey", "o_orderkey", "o_comment"),
    left_on="c_custkey",
    right_on="o_custkey",
).sort("c_custkey")
