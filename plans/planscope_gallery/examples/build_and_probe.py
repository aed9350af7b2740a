"""Build and probe.

The finished orders of customers in debt. The
join samples both inputs, builds a hash table
from the smaller, and streams the other past
it.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

in_debt = customer.filter(pl.col("c_acctbal") < 0)

query = (
    orders.filter(pl.col("o_orderstatus") == "F")
    .join(in_debt, left_on="o_custkey", right_on="c_custkey")
    .select("o_orderkey", "c_name", "o_totalprice")
)
