"""Groups of sorted rows.

When the rows are in order, a group is
complete as soon as the next begins. Then even
a median streams.
"""

import morselflow as pl
from planscope_gallery import tpch_path

orders = pl.scan_parquet(tpch_path("orders"))

query = (
    orders.sort("o_orderdate")
    .group_by("o_orderdate", maintain_order=True)
    .agg(typical=pl.col("o_totalprice").median())
    .group_by_dynamic("o_orderdate", every="1q")
    .agg(pl.col("typical").mean())
)
