"""An inner join lets the filter through.

The filter drops the padded rows anyway, so
an inner join gives the same answer, and the
scan can do the filtering.
"""

import morselflow as pl
from planscope_gallery import tpch_path

customer = pl.scan_parquet(tpch_path("customer"))
orders = pl.scan_parquet(tpch_path("orders"))

query = (
    customer.join(orders, left_on="c_custkey", right_on="o_custkey")
    .filter(pl.col("o_clerk") == "Clerk#000000007")
    .group_by("c_mktsegment")
    .agg(pl.col("o_totalprice").sum())
)
