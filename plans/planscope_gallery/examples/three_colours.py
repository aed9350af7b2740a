"""Three colours.

The value of each customer's last listed
order, by market segment. The scans stream,
the join holds a table, and keeping the last
row of each customer in order falls back to
memory.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

query = (
    orders.unique(
        "o_custkey",
        keep="last",
        maintain_order=True,
    )
    .join(
        customer,
        left_on="o_custkey",
        right_on="c_custkey",
    )
    .group_by("c_mktsegment")
    .agg(value=pl.col("o_totalprice").sum())
)
