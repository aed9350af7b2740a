"""A join that holds the wrong side.

The orders of the customers deepest in debt.
To keep the customers' order, the join must
stream them and hold every order.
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
    maintain_order="left",
)
