"""A window.

Each order beside figures of its own customer.
The window node holds all rows, as a sort
does.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

price = pl.col("o_totalprice")

query = orders.select(
    "o_orderkey",
    customer_total=price.sum().over("o_custkey"),
    rank=price.rank("min", descending=True).over("o_custkey"),
).head(100)
